package dev.warpline.record.settings;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Lets a Windows path stand between double quotes as it was pasted. TOML would refuse {@code "C:\data"}, and read
 * {@code "C:\new"} with a line break in it.
 */
final class WindowsPaths {
    private static final Pattern QUOTED_VALUE =
            Pattern.compile("(\\s*+([\\w.\"'-]++)\\s*+=\\s*+\")([^\"]*+)(\"\\s*+(?:#.*)?)");
    private static final Pattern DRIVE = Pattern.compile("(?<![A-Za-z0-9])[A-Za-z]:\\\\(?!\\\\)");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:[btnfr]|u\\p{XDigit}{4}|U\\p{XDigit}{8})");

    private WindowsPaths() {}

    static String protect(String toml) {
        return toml.indexOf('\\') < 0
                ? toml
                : toml.lines().map(WindowsPaths::protectLine).collect(Collectors.joining("\n", "", "\n"));
    }

    private static String protectLine(String line) {
        Matcher parts = QUOTED_VALUE.matcher(line);
        // What looks like a comment after \" may be the rest of the text.
        return parts.matches() && !line.matches(".*\\\\\".*\".*") && isPasted(parts.group(2), parts.group(3))
                ? parts.group(1) + parts.group(3).replace("\\", "\\\\") + parts.group(4)
                : line;
    }

    private static boolean isPasted(String name, String value) {
        String single = value.replace("\\\\", "");
        boolean isPath = Key.named(name.replace('_', '-'))
                .filter(key -> key.flag().kind() == Kind.PATH)
                .isPresent();
        return DRIVE.matcher(value).find()
                || (isPath ? single : ESCAPE.matcher(single).replaceAll("")).contains("\\");
    }
}
