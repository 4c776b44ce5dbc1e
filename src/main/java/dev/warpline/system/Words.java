package dev.warpline.system;

import java.util.Locale;
import java.util.regex.Pattern;

/** Words that more than one package spells. */
public final class Words {
    private static final Pattern FORMS = Pattern.compile("\\[([^|\\]]*)\\|([^\\]]*)]");

    private Words() {}

    /** A constant as tables, JSON and requests name it. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** Text with forms {@code [for one|for several]}, as it goes with a count. */
    public static String forCount(String forms, long count) {
        return FORMS.matcher(forms).replaceAll(count == 1 ? "$1" : "$2");
    }
}
