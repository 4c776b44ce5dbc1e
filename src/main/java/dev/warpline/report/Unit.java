package dev.warpline.report;

import dev.warpline.symbols.ShortNames;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a column holds. CSV and JSON show its values as they are; a table shows them for people. */
public enum Unit {
    /** A length of time in nanoseconds. */
    DURATION,
    /** Nanoseconds from the start of the trace. */
    TIME,
    BYTES,
    BYTES_PER_SECOND,
    PERCENT,
    COUNT,
    /** A number that is no amount. */
    ID,
    TEXT,
    /** A demangled name, which a table shortens. */
    KERNEL,
    /** {@code file:line}, of which a table shows the end. */
    PLACE;

    private static final List<String> TIME_UNITS = List.of("ns", "µs", "ms", "s");
    private static final List<String> SIZE_UNITS = List.of("B", "kB", "MB", "GB", "TB", "PB");

    boolean isText() {
        return this == TEXT || this == KERNEL || this == PLACE;
    }

    String show(@Nullable Object value) {
        if (value == null) {
            return "-";
        }
        if (isText() || this == ID || !(value instanceof Number number)) {
            return Text.safe(this == KERNEL ? ShortNames.of(value.toString()) : value.toString());
        }
        return switch (this) {
            case DURATION -> number.longValue() == 0 ? "0" : scaled(number.doubleValue(), TIME_UNITS);
            case TIME -> String.format(Locale.ROOT, "%.6f s", number.doubleValue() / 1e9);
            case BYTES -> number.longValue() == 0 ? "0" : scaled(number.doubleValue(), SIZE_UNITS);
            case BYTES_PER_SECOND -> scaled(number.doubleValue(), SIZE_UNITS) + "/s";
            case PERCENT -> String.format(Locale.ROOT, "%.1f%%", number.doubleValue());
            default -> String.format(Locale.ROOT, "%,d", number.longValue());
        };
    }

    /** Three digits, in steps of 1000. */
    static String scaled(double value, List<String> units) {
        double amount = value;
        int unit = 0;
        for (; Math.abs(amount) >= 999.5 && unit < units.size() - 1; unit++) {
            amount /= 1000;
        }
        int decimals = unit == 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
        return String.format(Locale.ROOT, "%,." + decimals + "f %s", amount, units.get(unit));
    }
}
