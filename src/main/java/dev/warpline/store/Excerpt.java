package dev.warpline.store;

import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What one writer has stored of the time from some moment on, with all that describes its run.
 *
 * @param whole tables of events that are wanted from the start all the same
 */
public record Excerpt(TraceFolder trace, String writer, long fromNs, List<Table> whole) {
    public void copyTo(TraceWriter target) throws IOException {
        PartList parts = PartList.found(trace, writer);
        try (Database engine = Database.open(trace)) {
            // Another writer stored it, and it changes how the trace is read.
            engine.forEach(
                    "SELECT DISTINCT name, value FROM settings WHERE name = 'mine'",
                    row -> target.setting(Row.NULL, row.textOrEmpty(1), row.textOrEmpty(2)));
            for (Table table : Table.values()) {
                if (!parts.of(table).isEmpty()) {
                    String rows = rows(parts, table);
                    target.addPart(
                            table,
                            part -> engine.execute("COPY (" + rows + ") TO " + Sql.text(part.toString())
                                    + " (FORMAT parquet, COMPRESSION zstd)"));
                }
            }
        }
    }

    private String rows(PartList parts, Table table) {
        String all = parts.of(table).stream()
                .map(number -> parts.part(trace, table, number))
                .map(Path::toAbsolutePath)
                .map(file -> Sql.literalPath(file.toString()))
                .collect(Collectors.joining(", ", "FROM read_parquet([", "], hive_partitioning = false)"));
        List<String> columns = table.columns().stream().map(Table.Column::name).toList();
        if (!table.holdsEvents() || whole.contains(table)) {
            return all;
        }
        if (columns.contains("end_ns")) {
            return all + " WHERE end_ns >= " + fromNs + " OR end_ns IS NULL";
        }
        if (columns.contains("time_ns")) {
            return all + " WHERE time_ns >= " + fromNs;
        }
        return parts.of(Table.CALLS).isEmpty()
                ? all
                : all + " WHERE call_id IN (SELECT call_id " + rows(parts, Table.CALLS) + ")";
    }
}
