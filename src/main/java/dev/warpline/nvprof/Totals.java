package dev.warpline.nvprof;

import dev.warpline.nvprof.Layout.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One group of rows in a summary table: time by name. */
final class Totals {
    static final String GPU = "GPU activities";
    static final String API = "API calls";
    static final String RANGE = "Range:";

    private static final List<Column> COLUMNS = List.of(
            new Column("Type", 16),
            new Column(Layout.PERCENT, 7),
            Column.time("Time"),
            new Column("Calls", 8),
            Column.time("Avg"),
            Column.time("Min"),
            Column.time("Max"),
            Column.NAME);

    private final String label;
    private final Map<String, Total> byName = new HashMap<>();

    record Total(long count, long sumNs, long minNs, long maxNs) {
        Total plus(Total other) {
            return new Total(
                    count + other.count,
                    sumNs + other.sumNs,
                    Math.min(minNs, other.minNs),
                    Math.max(maxNs, other.maxNs));
        }

        /** Cut down, as nvprof does. */
        long averageNs() {
            return sumNs / count;
        }
    }

    Totals(String label) {
        this.label = label;
    }

    void add(String name, Total total) {
        byName.merge(name, total, Total::plus);
    }

    void add(String name, long ns) {
        add(name, new Total(1, ns, ns, ns));
    }

    boolean isEmpty() {
        return byName.isEmpty();
    }

    /**
     * Prints the groups that have rows as one table, and nothing if none has.
     *
     * @param deciding the group whose values choose each column's unit
     */
    static void print(Printer printer, Options options, Totals deciding, List<Totals> groups) {
        List<Totals> filled = groups.stream().filter(group -> !group.isEmpty()).toList();
        if (filled.isEmpty()) {
            return;
        }
        boolean csv = options.has(Flag.CSV);
        Layout layout = new Layout(printer, options, COLUMNS);
        deciding.rows(csv).forEach(layout::measure);
        layout.header();
        filled.forEach(group -> group.rows(csv).forEach(layout::row));
    }

    private List<List<@Nullable Object>> rows(boolean csv) {
        long allNs = byName.values().stream().mapToLong(Total::sumNs).sum();
        List<Map.Entry<String, Total>> sorted = new ArrayList<>(byName.entrySet());
        sorted.sort(Comparator.comparingLong(
                        (Map.Entry<String, Total> entry) -> -entry.getValue().sumNs())
                .thenComparing(Map.Entry::getKey));
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Map.Entry<String, Total> entry : sorted) {
            Total total = entry.getValue();
            String type = csv ? label : rows.isEmpty() ? label.replace(":", "") + ":" : "";
            rows.add(Arrays.asList(
                    type,
                    100.0 * total.sumNs() / Math.max(1, allNs),
                    (double) total.sumNs(),
                    total.count(),
                    (double) total.averageNs(),
                    (double) total.minNs(),
                    (double) total.maxNs(),
                    entry.getKey()));
        }
        return rows;
    }
}
