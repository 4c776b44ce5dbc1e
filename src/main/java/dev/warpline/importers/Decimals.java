package dev.warpline.importers;

import dev.warpline.trace.Row;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decimal text as whole numbers, never by way of a double, which can't hold an epoch time in nanoseconds. */
public final class Decimals {
    private static final int MAX_LENGTH = 400;
    private static final int LONG_DIGITS = 19;
    private static final Pattern PLAIN = Pattern.compile("[-+]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d{1,3})?");

    private Decimals() {}

    /** Null unless the text is a number, with a point as its decimal mark if it has one. */
    public static @Nullable BigDecimal parse(String text) {
        if (text.length() < LONG_DIGITS && isDigits(text)) {
            return BigDecimal.valueOf(Long.parseLong(text));
        }
        return text.length() <= MAX_LENGTH && PLAIN.matcher(text).matches() ? new BigDecimal(text) : null;
    }

    public static boolean isDigits(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return false;
            }
        }
        return !text.isEmpty();
    }

    /** The nearest whole number to the value times ten to the power, or {@link Row#NULL} if no long holds it. */
    public static long scaled(@Nullable BigDecimal value, int power) {
        if (value == null) {
            return Row.NULL;
        }
        BigDecimal whole = value.scaleByPowerOfTen(power).setScale(0, RoundingMode.HALF_EVEN);
        return whole.toBigInteger().bitLength() < Long.SIZE ? whole.longValue() : Row.NULL;
    }

    public static long whole(@Nullable String text) {
        if (text != null && text.length() < LONG_DIGITS && isDigits(text)) {
            return Long.parseLong(text);
        }
        return text == null ? Row.NULL : scaled(parse(text), 0);
    }

    /** {@link Row#NULL} if either is, or if the sum overflows. */
    public static long sum(long a, long b) {
        long sum = a + b;
        return a == Row.NULL || b == Row.NULL || ((a ^ sum) & (b ^ sum)) < 0 ? Row.NULL : sum;
    }
}
