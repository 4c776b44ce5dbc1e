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
        if (!table.holdsEvents() || whole.contains(table)) {
            return all;
        }
        String calls = table == Table.CALLS || parts.of(Table.CALLS).isEmpty() ? all : rows(parts, Table.CALLS);
        return all + " WHERE " + table.reaching(fromNs, Long.MAX_VALUE, "(" + calls + ")");
    }
}
