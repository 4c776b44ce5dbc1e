package dev.warpline.importers;

import dev.warpline.system.Resources;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One of nvprof's metrics.
 *
 * @param ids what nvprof's files know it by
 * @param formula over Nsight Compute's metrics; empty where it has no equivalent
 */
public record NvprofMetric(String name, Kind kind, String label, List<Long> ids, String formula) {
    public static final List<NvprofMetric> ALL = Resources.lines(NvprofMetric.class, "nvprof-metrics.txt")
            .map(line -> parse(line.split("\\|", -1)))
            .toList();

    /** A throughput is in bytes a second, and a level from 0 to 10. */
    public enum Kind {
        RATIO,
        COUNT,
        PERCENT,
        THROUGHPUT,
        LEVEL
    }

    private static NvprofMetric parse(String[] cells) {
        List<Long> ids = Stream.of(cells[3].split(" "))
                .filter(id -> !id.isEmpty())
                .map(Long::valueOf)
                .toList();
        return new NvprofMetric(cells[0], Kind.valueOf(cells[1].toUpperCase(Locale.ROOT)), cells[2], ids, cells[4]);
    }

    public static Optional<NvprofMetric> named(String name) {
        return ALL.stream().filter(metric -> metric.name.equals(name)).findFirst();
    }

    public boolean hasEquivalent() {
        return !formula.isEmpty();
    }

    /** The metrics of Nsight Compute that it needs. */
    public List<String> inputs() {
        return Arrays.stream(formula.split(" [+/] "))
                .map(term -> term.substring(term.indexOf('*') + 1))
                .toList();
    }

    /** From one launch's metrics, of either tool. NaN where they don't tell it. */
    public double valueIn(Map<String, Double> metrics) {
        Double stored = metrics.get(name);
        // Nsight Compute has an inst_executed too, which means the same.
        if (stored != null || !hasEquivalent()) {
            return stored == null ? Double.NaN : stored;
        }
        String[] sums = formula.split(" / ");
        double divisor = sums.length > 1 ? sum(sums[1], metrics) : 1;
        double value = divisor == 0 ? 0 : sum(sums[0], metrics) / divisor;
        return kind == Kind.LEVEL && value > 0 ? Math.clamp(Math.round(value / 10), 1, 10) : value;
    }

    private static double sum(String terms, Map<String, Double> metrics) {
        double sum = 0;
        for (String term : terms.split(" \\+ ", -1)) {
            int star = term.indexOf('*');
            double factor = star < 0 ? 1 : Double.parseDouble(term.substring(0, star));
            sum += factor * metrics.getOrDefault(term.substring(star + 1), Double.NaN);
        }
        return sum;
    }
}
