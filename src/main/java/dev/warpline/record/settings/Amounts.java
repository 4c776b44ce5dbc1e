package dev.warpline.record.settings;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes the times and sizes that options take. A wrong one is an IllegalArgumentException. */
public final class Amounts {
    private static final Pattern AMOUNT = Pattern.compile("(\\d{1,18}\\.?\\d{0,18}|\\.\\d{1,18}) ?(\\p{L}*)");
    private static final Pattern PERCENT = Pattern.compile("(\\d{1,3}(\\.\\d{1,3})?|\\.\\d{1,3}) ?%");
    private static final Map<String, Long> TIMES = Map.of(
            "ns", 1L,
            "us", 1_000L,
            "µs", 1_000L,
            "ms", 1_000_000L,
            "s", 1_000_000_000L,
            "", 1_000_000_000L,
            "m", 60_000_000_000L,
            "min", 60_000_000_000L,
            "h", 3_600_000_000_000L);
    private static final Map<String, Long> SIZES =
            Map.of("m", 1L << 20, "mb", 1L << 20, "mib", 1L << 20, "g", 1L << 30, "gb", 1L << 30, "gib", 1L << 30);
    /** Leaves room to add a clock's reading. */
    private static final BigDecimal MAX_AMOUNT = BigDecimal.valueOf(Long.MAX_VALUE / 4);

    private Amounts() {}

    /** A bare number is seconds. */
    public static long nanoseconds(String text) {
        return parse(text, TIMES, "2.5s, 300ms or 1m");
    }

    public static long bytes(String text) {
        return parse(text, SIZES, "256M or 1G");
    }

    /** The sign is needed, since 0.5 could mean either a half or a half of one percent. */
    static double percent(String text) {
        Matcher number = PERCENT.matcher(text.strip());
        if (!number.matches() || Double.parseDouble(number.group(1)) > 100) {
            throw new IllegalArgumentException("'" + text + "' is not a share like 5% or 0.5%, of at most 100%");
        }
        return Double.parseDouble(number.group(1));
    }

    static String showTime(long nanoseconds) {
        return BigDecimal.valueOf(nanoseconds, 9).stripTrailingZeros().toPlainString() + "s";
    }

    static String showSize(long bytes) {
        BigDecimal megabytes = BigDecimal.valueOf(bytes / (double) (1 << 20)).stripTrailingZeros();
        return bytes % (1 << 30) == 0 ? (bytes >> 30) + "G" : megabytes.toPlainString() + "M";
    }

    private static long parse(String text, Map<String, Long> units, String example) {
        Matcher parts = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
        Long unit = parts.matches() ? units.get(parts.group(2)) : null;
        if (unit == null) {
            throw new IllegalArgumentException("'" + text + "' is not like " + example);
        }
        BigDecimal amount = new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit));
        if (amount.compareTo(MAX_AMOUNT) > 0) {
            throw new IllegalArgumentException("'" + text + "' is too large");
        }
        return amount.longValue();
    }
}
