package dev.warpline.doctor;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.tomlj.TomlTable;

/**
 * The stable part of something that programs print, as a regular expression that ignores case. A space in it also
 * matches the end of a line, and … matches up to 300 characters.
 *
 * @param keywords what every match holds. Hundreds of expressions can't each walk a long log, so they look near these.
 */
record Message(Pattern pattern, List<String> keywords) {
    private static final int REACH = 1000;
    private static final int MIN_KEYWORD_LETTERS = 3;

    private static final Pattern NOT_LITERAL = Pattern.compile("(?:\\\\.|\\[(?:\\\\.|[^]])*]|\\{[\\d,]*})[?*]?");
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[a-z][?*]|[^a-z]");
    private static final Pattern INNER_GROUP = Pattern.compile("\\([^()]*\\)");

    static List<Message> listOf(TomlTable table, String key) {
        return table.getArrayOrEmpty(key).toList().stream()
                .map(source -> of(source.toString()))
                .toList();
    }

    static Message of(String source) {
        // In JSON and in Python's repr, the end of a line is spelt out.
        String expression = source.replace(" ", "(?:(?:\\s|\\\\n){1,4})").replace("…", "(?s:.{0,300}?)");
        return new Message(Pattern.compile(expression, Pattern.CASE_INSENSITIVE | Pattern.MULTILINE), keywords(source));
    }

    /** The words outside all brackets. */
    private static List<String> keywords(String source) {
        String outer = NOT_LITERAL.matcher(source).replaceAll(" ");
        while (INNER_GROUP.matcher(outer).find()) {
            outer = INNER_GROUP.matcher(outer).replaceAll(" ");
        }
        List<String> words = Stream.of(BETWEEN_WORDS.split(outer.toLowerCase(Locale.ROOT)))
                .filter(word -> word.length() >= MIN_KEYWORD_LETTERS)
                .toList();
        if (outer.contains("|") || words.isEmpty()) {
            throw new IllegalArgumentException("No word is in every match of " + source);
        }
        return words;
    }

    /** The first match that starts in a line of the wanted kind. */
    Optional<MatchResult> find(Log log, Predicate<Log.Line> wanted) {
        for (int at = log.firstWithAll(keywords, 0); at >= 0; at = log.firstWithAll(keywords, at + REACH)) {
            Matcher matcher = pattern.matcher(log.text)
                    .useTransparentBounds(true)
                    .useAnchoringBounds(false)
                    .region(Math.max(0, at - REACH), Math.min(log.text.length(), at + 2 * REACH));
            // A match further on may have been cut short, and gets a turn of its own.
            while (matcher.find() && matcher.start() < at + REACH) {
                if (wanted.test(log.lineAt(matcher.start()))) {
                    return Optional.of(matcher.toMatchResult());
                }
            }
        }
        return Optional.empty();
    }
}
