package dev.warpline.report;

import dev.warpline.store.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The end of {@code warpline model}'s output: the whole model, with a row for each size of input. */
final class ModelTotals {
    private ModelTotals() {}

    /** {@code models} is a query for the rows of the model itself. */
    static void print(Database database, String models, boolean macs, Terminal terminal) {
        String unit = macs ? "MACs" : "operations";
        database.forEach(models + " LIMIT 1", row -> heading(row, terminal));
        Output output = Output.Format.TABLE.open(
                List.of(
                        Column.of("", "Input", Unit.TEXT),
                        Column.of("", "Product " + unit, Unit.COUNT),
                        Column.of("", "All " + unit, Unit.COUNT),
                        Column.of("", "Latency", Unit.DURATION),
                        Column.optional("", "±", Unit.DURATION),
                        Column.of("", "Samples/s", Unit.COUNT),
                        Column.of("", "Peak memory", Unit.BYTES)),
                terminal);
        database.forEach(
                models,
                row -> output.row(Arrays.<@Nullable Object>asList(
                        row.getString("inputs"),
                        total(row, "counted_products"),
                        total(row, "counted_operations"),
                        row.getLong("latency_ns"),
                        row.getLong("latency_spread_ns"),
                        String.format(Locale.ROOT, "%,.1f", row.getDouble("samples_per_second")),
                        row.getObject("peak_memory_bytes"))));
        output.end();
        database.list(models, row -> row.getString("uncounted")).stream()
                .filter(Objects::nonNull)
                .distinct()
                .forEach(names -> terminal.say("", "Unknown, and so left out of the totals: " + names + "."));
        terminal.say(
                "",
                "Counts are of the forward pass, with a multiply-add as " + (macs ? "one operation" : "two operations")
                        + ". Times are medians after warm-up.");
    }

    private static void heading(ResultSet row, Terminal terminal) throws SQLException {
        terminal.out()
                .println(terminal.bold(Text.safe(row.getString("model")) + ": "
                        + Unit.COUNT.show(row.getLong("parameters")) + " parameters"));
        String peaks = row.getObject("peak_bytes_per_second") == null
                ? ", whose peaks could not be measured"
                : ", measured at " + ModelReport.amount(row.getObject("peak_operations_per_second"))
                        + " operations/s and " + Unit.BYTES_PER_SECOND.show(row.getObject("peak_bytes_per_second"));
        terminal.say("", row.getString("framework") + " on " + row.getString("device_name") + peaks);
    }

    private static String total(ResultSet row, String column) throws SQLException {
        return (row.getString("uncounted") == null ? "" : "≥ ") + Unit.COUNT.show(row.getLong(column));
    }
}
