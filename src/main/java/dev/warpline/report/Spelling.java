package dev.warpline.report;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Finds the word that was probably meant. */
public final class Spelling {
    private static final int MAX_WORD_LENGTH = 200;

    private Spelling() {}

    /** The nearest word, if few enough edits away to be a slip. */
    public static Optional<String> nearest(String typed, Collection<String> words) {
        return words.stream()
                .filter(word -> distance(typed, word) <= Math.max(1, Math.min(typed.length(), word.length()) / 3))
                .min(Comparator.comparingInt((String word) -> distance(typed, word))
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** A question to put before the list of choices, or nothing. */
    public static String hint(String typed, Collection<String> words) {
        return nearest(typed, words).map(near -> "Did you mean " + near + "? ").orElse("");
    }

    /** What to tell a user who typed none of the words. */
    public static String choices(String typed, Collection<String> words) {
        return hint(typed, words) + "Choose from " + String.join(", ", words) + ".";
    }

    /** Insertions, deletions, changes and swaps of neighbours. Case does not count, nor _ for -. */
    public static int distance(String first, String second) {
        if (first.length() > MAX_WORD_LENGTH || second.length() > MAX_WORD_LENGTH) {
            return Integer.MAX_VALUE;
        }
        return new DamerauLevenshteinDistance().apply(plain(first), plain(second));
    }

    private static String plain(String word) {
        return word.toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
