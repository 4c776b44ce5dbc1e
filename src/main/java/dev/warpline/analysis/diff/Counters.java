package dev.warpline.analysis.diff;

import dev.warpline.analysis.diff.Measures.Figure;
import dev.warpline.analysis.diff.Measures.Section;
import dev.warpline.store.Database;
import dev.warpline.store.Values;
import dev.warpline.trace.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The hardware counters of a kernel's heaviest shape on both sides, with the columns of {@link #FIELDS}. */
public record Counters(String kernel, Values a, Values b) {
    public static final List<String> FIELDS =
            List.of("bound", "sm_percent", "dram_percent", "tensor_percent", "occupancy_percent", "faults");

    private static final String HEAVIEST = """
            SELECT name, %s FROM kernel_counters LEFT JOIN kernel_faults USING (shape_id)
            QUALIFY row_number() OVER (PARTITION BY name ORDER BY total_ns DESC, shape_id) = 1
            ORDER BY total_ns DESC, name""".formatted(String.join(", ", FIELDS));

    /** The heaviest first. */
    static Map<Figure, Values> in(Database database) {
        Map<Figure, Values> kernels = new LinkedHashMap<>();
        if (database.stores(Table.KERNEL_PROFILES)) {
            database.forEach(HEAVIEST, row -> kernels.put(Figure.of(Section.KERNEL, row.textOrEmpty(1)), row.copy()));
        }
        return kernels;
    }

    /** Of the kernels that both sides have measured, under the names that they share. */
    static List<Counters> of(Measures a, Measures b, Map<Figure, Figure> shared) {
        Map<Figure, Values> after = renamed(b, shared);
        return renamed(a, shared).entrySet().stream()
                .filter(before -> after.containsKey(before.getKey()))
                .map(before -> new Counters(
                        before.getKey().name(), before.getValue(), Objects.requireNonNull(after.get(before.getKey()))))
                .toList();
    }

    private static Map<Figure, Values> renamed(Measures side, Map<Figure, Figure> shared) {
        Map<Figure, Values> renamed = new LinkedHashMap<>();
        side.counters().forEach((kernel, row) -> renamed.putIfAbsent(shared.getOrDefault(kernel, kernel), row));
        return renamed;
    }
}
