package dev.warpline.system;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes a command so that a shell would read it back as the same words. */
public final class CommandLines {
    private static final Pattern PLAIN = Pattern.compile("[\\p{L}\\p{N}_@%+=:,./-]+");

    private CommandLines() {}

    public static String quote(List<String> words) {
        return words.stream()
                .map(word -> PLAIN.matcher(Platform.slashed(word)).matches() ? word : quote(word))
                .collect(Collectors.joining(" "));
    }

    public static String quoteOne(Object word) {
        return quote(List.of(word.toString()));
    }

    private static String quote(String word) {
        return Platform.IS_WINDOWS
                ? '"' + word.replaceAll("(\\\\*)(\"|\\z)", "$1$1$2").replace("\"", "\\\"") + '"'
                : "'" + word.replace("'", "'\\''") + "'";
    }
}
