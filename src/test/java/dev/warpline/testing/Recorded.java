package dev.warpline.testing;

import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** A trace, and the outcome of the run that made it. */
public record Recorded(Path trace, Outcome outcome) {
    /** Starting one takes longer than most queries. */
    private static final Database ENGINE = new Database();

    static {
        // Tests change files under it.
        ENGINE.execute("SET GLOBAL enable_external_file_cache = false; SET GLOBAL parquet_metadata_cache = false");
    }

    /** One row of a report or a query. A NULL is an empty text. */
    public record Row(Map<String, String> cells) {
        public String text(String column) {
            if (!cells.containsKey(column)) {
                throw new AssertionError("No " + column + " in " + cells);
            }
            return cells.get(column);
        }

        public double number(String column) {
            return text(column).isEmpty() ? 0 : Double.parseDouble(text(column));
        }
    }

    public static Recorded at(Path trace) {
        return new Recorded(trace, new Outcome(0, "", ""));
    }

    public long number(String sql) {
        return database().number(sql);
    }

    /** The first column of every row. */
    public List<String> texts(String sql) {
        return database().list(sql, row -> row.text(1));
    }

    private Database database() {
        return ENGINE.showing(TraceFolder.open(trace), true);
    }

    public long finishedKernels() {
        return number("SELECT count(end_ns) FROM gpu_ops WHERE kind = 'kernel'");
    }

    public List<Row> report(String name, Object... options) {
        List<Object> arguments = new ArrayList<>(List.of("report", name, trace, "--format", "json"));
        arguments.addAll(List.of(options));
        return rows(Outcome.of(arguments.toArray()).succeeded().out());
    }

    /** Parses the output of {@code --format json}. */
    public static List<Row> rows(String json) {
        List<Row> rows = new ArrayList<>();
        try (JsonParser parser = new JsonFactory().createParser(ObjectReadContext.empty(), json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.START_OBJECT) {
                    rows.add(new Row(new LinkedHashMap<>()));
                } else if (token.isScalarValue()) {
                    rows.getLast()
                            .cells()
                            .put(parser.currentName(), token == JsonToken.VALUE_NULL ? "" : parser.getString());
                }
            }
        }
        return rows;
    }
}
