package dev.warpline.record.settings;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** What a setting holds. */
public enum Kind {
    /** A boolean, given as {@code --name} or {@code --no-name}. */
    SWITCH(""),
    /** A boolean whose flag takes a value. */
    ON_OFF("on|off"),
    /** An int. */
    COUNT("N"),
    /** A long of nanoseconds. */
    TIME("TIME"),
    /** A long of bytes. */
    SIZE("SIZE"),
    /** A double from 0 to 100. */
    PERCENT("N%"),
    PATH("PATH"),
    /** Texts with commas between them. Its flag may be repeated, and a file may give an array. */
    LIST("PATTERN");

    public final String label;

    Kind(String label) {
        this.label = label;
    }

    /** @throws IllegalArgumentException with words that follow the setting's name */
    Object parse(String text) {
        return switch (this) {
            case SWITCH, ON_OFF -> truth(text);
            case COUNT -> count(text);
            case TIME -> Amounts.nanoseconds(text);
            case SIZE -> Amounts.bytes(text);
            case PERCENT -> Amounts.percent(text);
            case PATH -> path(text);
            case LIST -> text;
        };
    }

    String show(Object value) {
        return switch (this) {
            case ON_OFF -> (Boolean) value ? "on" : "off";
            case TIME -> Amounts.showTime((Long) value);
            case SIZE -> Amounts.showSize((Long) value);
            case PERCENT ->
                BigDecimal.valueOf((Double) value).stripTrailingZeros().toPlainString() + "%";
            default -> value.toString();
        };
    }

    static boolean truth(String text) {
        String word = text.strip().toLowerCase(Locale.ROOT);
        boolean on = List.of("true", "on", "yes", "1").contains(word);
        if (!on && !List.of("false", "off", "no", "0").contains(word)) {
            throw new IllegalArgumentException("'" + text + "' is neither true nor false");
        }
        return on;
    }

    private static int count(String text) {
        if (!text.strip().matches("-?\\d{1,9}")) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number of up to nine digits");
        }
        return Integer.parseInt(text.strip());
    }

    private static Path path(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("the path is empty");
        }
        return Path.of(text);
    }
}
