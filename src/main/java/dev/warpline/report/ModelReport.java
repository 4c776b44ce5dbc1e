package dev.warpline.report;

import static dev.warpline.report.output.Column.data;
import static dev.warpline.report.output.Column.optional;

import dev.warpline.analysis.Figures;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Unit;
import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.store.SqlFiles;
import dev.warpline.store.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code warpline model} found: each layer's counts and times, against the device's peaks. */
public final class ModelReport {
    private static final List<String> PREFIXES = List.of("", "k", "M", "G", "T", "P");

    /** A layer that never ran has no counts: whatever was done with its weights is in its parent's. */
    private static final String ROWS = """
            WITH l AS (
              SELECT *, uncounted IS NULL AND calls IS NOT NULL AS known, counted_products // $per AS products,
                     counted_operations - counted_products + products AS total, position = 0 AS top,
                     CASE WHEN known THEN 1e9 / nullif(time_ns, 0) END AS rate
              FROM model_layers JOIN model_runs USING (run))
            SELECT run, inputs, batch, name, parent, depth, type, calls, output_shape, parameters,
                   CASE WHEN known THEN products END AS product_operations, CASE WHEN known THEN total END AS operations,
                   products AS counted_products, total AS counted_operations, uncounted, activation_bytes,
                   CASE WHEN known THEN moved_bytes END AS moved_bytes, time_ns, spread_ns, backward_ns,
                   backward_spread_ns, l.counted_operations * rate AS operations_per_second,
                   l.moved_bytes * rate AS bytes_per_second,
                   100 * operations_per_second / peak_operations_per_second AS compute_percent,
                   100 * bytes_per_second / peak_bytes_per_second AS memory_percent, bound,
                   peak_operations_per_second, peak_bytes_per_second, CASE WHEN top THEN latency_ns END AS latency_ns,
                   CASE WHEN top THEN latency_spread_ns END AS latency_spread_ns,
                   CASE WHEN top THEN 1e9 * batch / latency_ns END AS samples_per_second,
                   CASE WHEN top THEN peak_memory_bytes END AS peak_memory_bytes, model, framework, device_name,
                   position
            FROM l""";

    private static final List<Column> DATA =
            Stream.of("""
                    run inputs batch name parent depth type calls output_shape parameters product_operations operations \
                    counted_products counted_operations uncounted activation_bytes moved_bytes time_ns spread_ns \
                    backward_ns backward_spread_ns operations_per_second bytes_per_second compute_percent \
                    memory_percent bound peak_operations_per_second peak_bytes_per_second latency_ns latency_spread_ns \
                    samples_per_second peak_memory_bytes model framework device_name""".split(" ")).map(name -> data(name, Unit.ID)).toList();

    static final Report REPORT = report(false);

    /** How much of the tree a table shows, by the names that e-lab's tool uses. */
    public enum Detail {
        DETAIL,
        MEDIUM,
        COMPACT
    }

    private ModelReport() {}

    /** Prints the layers and the totals. With {@code macs} a multiply-add counts as one operation, not two. */
    public static void print(Database database, boolean macs, Detail detail, Output.Format format, Terminal terminal) {
        Report report = report(macs);
        if (!format.isForPeople()) {
            Output output = format.open(report.columns(), terminal);
            database.forEach(sql(macs), row -> output.row(report.cells(withShown(row))));
            output.end();
            return;
        }
        for (long run : database.list("SELECT run FROM model_runs ORDER BY run", row -> row.numberOrZero(1))) {
            if (detail != Detail.COMPACT) {
                Output output = format.open(report.columns(), terminal);
                database.forEach(sql(macs), row -> {
                    boolean counts = row.numberOrZero("counted_operations") > 0 || row.text("uncounted") != null;
                    if (row.numberOrZero("run") == run && (counts || detail == Detail.DETAIL)) {
                        output.row(report.cells(withShown(row)));
                    }
                });
                output.end();
                terminal.out().println();
            }
        }
        ModelTotals.print(
                database,
                "SELECT * FROM (" + sql(macs) + ") WHERE parent IS NULL ORDER BY run",
                macs,
                format,
                terminal);
    }

    private static String sql(boolean macs) {
        return "WITH unlabelled AS (" + Sql.fill(ROWS, Map.of("per", macs ? 2 : 1)) + ")\n"
                + SqlFiles.read(ModelReport.class, "sql/shared/layer-label", Map.of("sorted", false))
                + " ORDER BY run, position";
    }

    private static Report report(boolean macs) {
        Stream<Column> shown = Stream.of(
                Column.of("label", "Layer", Unit.TEXT).sortedBy("name"),
                optional("output_shape", "Output", Unit.TEXT),
                Column.of("parameters", "Parameters", Unit.COUNT),
                Column.of("work", macs ? "MACs" : "Ops", Unit.COUNT).sortedBy("counted_operations"),
                Column.of("time_ns", "Time", Unit.DURATION),
                optional("spread", "±", Unit.COUNT).sortedBy("spread_percent"),
                optional("backward_ns", "Backward", Unit.DURATION),
                Column.of("bound", "Bound", Unit.TEXT),
                optional("speed", "Ops/s", Unit.COUNT).sortedBy("operations_per_second"),
                optional("of_compute_peak", "of peak", Unit.COUNT).sortedBy("compute_percent"),
                optional("bytes_per_second", "Bytes/s", Unit.BYTES_PER_SECOND),
                optional("of_memory_peak", "of peak", Unit.COUNT).sortedBy("memory_percent"),
                optional("activation_bytes", "Activations", Unit.BYTES),
                data("spread_percent", Unit.ID));
        return new Report(
                "model",
                "In a trace of `warpline model`: what does each layer compute, and what limits it?",
                110,
                Stream.concat(shown.map(Column::onlyInTables), DATA.stream()).toList(),
                (scope, options, rows) -> {
                    if (scope.database().number("SELECT count(*) FROM model_runs") == 0) {
                        options.notes().accept("The trace is not of `warpline model`. Its `-o` keeps one.");
                    }
                    scope.database().forEach(sql(macs), row -> rows.accept(withShown(row)));
                },
                null,
                Set.of());
    }

    /** Adds the figures that a table shows in a form of their own. */
    private static Values withShown(Values row) {
        long timeNs = row.numberOrZero("time_ns");
        Map<String, @Nullable Object> all = new LinkedHashMap<>();
        row.names().forEach(name -> all.put(name, row.value(name)));
        all.put("work", row.text("uncounted") == null ? amount(row.value("operations")) : partly(row));
        all.put("spread_percent", timeNs == 0 ? null : 100.0 * row.numberOrZero("spread_ns") / timeNs);
        all.put("spread", percent(all.get("spread_percent")));
        all.put("speed", amount(row.value("operations_per_second")));
        all.put("of_compute_peak", percent(row.value("compute_percent")));
        all.put("of_memory_peak", percent(row.value("memory_percent")));
        return Values.of(List.copyOf(all.keySet()), new ArrayList<@Nullable Object>(all.values()));
    }

    private static String partly(Values row) {
        long counted = row.numberOrZero("counted_operations");
        return counted == 0 ? "unknown" : "≥ " + amount(counted);
    }

    private static @Nullable String percent(@Nullable Object value) {
        return value instanceof Number number ? String.format(Locale.ROOT, "%.0f%%", number.doubleValue()) : null;
    }

    /** Such as {@code 1.47 G}. */
    static @Nullable String amount(@Nullable Object value) {
        return value instanceof Number number
                ? Figures.scaled(number.doubleValue(), PREFIXES).strip()
                : null;
    }
}
