package dev.warpline.importers.text;

import dev.warpline.system.Resources;
import java.math.BigDecimal;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The names and units of Nsight Compute's metrics. */
final class NcuMetrics {
    private static final Map<String, String> BY_LABEL = Resources.text(NcuMetrics.class, "ncu-labels.txt")
            .lines()
            .filter(line -> !line.startsWith(";"))
            .map(line -> line.split(" = "))
            .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));

    private static final Pattern TIME = Pattern.compile("([num]?)s(?:econd)?");
    private static final Pattern MULTIPLE = Pattern.compile("([KMGTP])(i?)(?:byte|hz).*");

    private NcuMetrics() {}

    /** A label that is not known stays as it is, and so does a name. */
    static String nameOf(String label, String unit) {
        return BY_LABEL.getOrDefault(label + " " + unit, BY_LABEL.getOrDefault(label, label));
    }

    /** In bytes, nanoseconds, or per second. */
    static double unscaled(BigDecimal value, String unit) {
        String[] parts = unit.split("/", 2);
        Matcher time = TIME.matcher(parts[0]);
        Matcher multiple = MULTIPLE.matcher(parts[0]);
        Matcher period = TIME.matcher(parts.length > 1 ? parts[1] : "");
        BigDecimal scaled = value;
        if (time.matches()) {
            scaled = value.scaleByPowerOfTen(9 - digitsBelowSecond(time));
        } else if (multiple.matches()) {
            BigDecimal step = BigDecimal.valueOf(multiple.group(2).isEmpty() ? 1000 : 1024);
            scaled = value.multiply(step.pow(1 + "KMGTP".indexOf(multiple.group(1))));
        }
        return scaled.scaleByPowerOfTen(period.matches() ? digitsBelowSecond(period) : 0)
                .doubleValue();
    }

    private static int digitsBelowSecond(Matcher time) {
        return time.group(1).isEmpty() ? 0 : 3 + 3 * "mun".indexOf(time.group(1));
    }
}
