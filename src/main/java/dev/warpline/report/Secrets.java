package dev.warpline.report;

import java.util.regex.Pattern;

/** Keeps credentials out of what people pass on: traces and bug reports. */
public final class Secrets {
    public static final String HIDDEN = "(hidden)";

    private static final String WORDS = "token(?!izer)|secret|passw|passphrase|credential|cookie|auth(?!or)|webhook"
            + "|(?:api|access|private|license)[-_]?key|(?<![a-z])(?:key|pass|pwd|pat|dsn)(?![a-z])";
    private static final Pattern SECRET_NAME = Pattern.compile("(?i)" + WORDS);
    private static final Pattern ASSIGNMENT =
            Pattern.compile("(?i)((?:" + WORDS + ")[\\w.-]{0,40} ?= ?)(\"[^\"]*\"|'[^']*'|[^\\s,;&\"']+)");
    private static final Pattern URL_USER = Pattern.compile("(?<=://)[^/\\s@]{1,500}(?=@)");

    private Secrets() {}

    public static String hide(String name, String value) {
        return SECRET_NAME.matcher(name).find() ? HIDDEN : hideIn(value);
    }

    /** Hides what follows a name such as {@code API_TOKEN=}, and the user and password of a URL. */
    public static String hideIn(String text) {
        return ASSIGNMENT.matcher(URL_USER.matcher(text).replaceAll(HIDDEN)).replaceAll("$1" + HIDDEN);
    }
}
