package dev.warpline.view.endpoints;

import dev.warpline.report.Queries;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Text;
import dev.warpline.store.Database;
import dev.warpline.store.PartInventory;
import dev.warpline.store.Sql;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the page's SQL in an engine of its own, which can read this trace's parts and do nothing else. */
public final class SqlBox {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(20);
    private static final int MAX_CELL_LENGTH = 4_000;
    /** Others read files, run text as SQL, or change settings. */
    private static final Set<String> TABLE_FUNCTIONS = Set.of("range", "generate_series", "unnest");

    private static final String QUERY_NODES = "('SELECT_NODE', 'SET_OPERATION_NODE', 'CTE_NODE', 'RECURSIVE_CTE_NODE')";

    private static final String RESULT = "FROM \"The result\"";

    private static final String HINT = "SHOW TABLES lists the tables, and DESCRIBE gpu_ops their columns.";

    private SqlBox() {}

    public static ReportRows of(ViewedTrace trace, Request request) {
        return firstRows(trace.folder, request, TIME_LIMIT);
    }

    /** All of the rows. */
    public static void csv(ViewedTrace trace, Request request, Terminal file) {
        run(trace.folder, request, "", TIME_LIMIT, result -> Queries.print(result, RESULT, Output.Format.CSV, file));
    }

    static ReportRows firstRows(TraceFolder trace, Request request, Duration limit) {
        List<Column> columns = new ArrayList<>();
        List<List<? extends @Nullable Object>> rows = new ArrayList<>();
        run(
                trace,
                request,
                " LIMIT " + (ReportRows.MAX_ROWS + 1),
                limit,
                result -> result.query(RESULT, headings -> columns.addAll(Queries.columns(headings)), values -> {
                    List<@Nullable Object> row = values.all();
                    row.replaceAll(value -> value instanceof String text ? Text.cut(text, MAX_CELL_LENGTH) : value);
                    rows.add(row);
                }));
        return ReportRows.of(columns, rows, List.of(), Map.of());
    }

    private static void run(TraceFolder trace, Request request, String cut, Duration limit, Consumer<Database> reader) {
        String sql = request.text("query");
        String order = request.has("sort")
                ? " ORDER BY #" + (request.position("sort", Integer.MAX_VALUE) + 1)
                        + (request.has("descending") ? " DESC" : "") + " NULLS LAST"
                : "";
        try (Database database = Database.open(trace)) {
            confine(database, trace, limit);
            requireOneQuery(database, sql);
            // A table, since the time limit should cover all of the work and not just that for the first rows.
            database.execute("CREATE TEMP TABLE \"The result\" AS FROM query(" + Sql.text(sql) + ")" + order + cut);
            reader.accept(database);
        } catch (Problem problem) {
            throw explained(problem, limit);
        }
    }

    private static void confine(Database database, TraceFolder trace, Duration limit) {
        // The views are made while their parts may still be looked for.
        database.query("SELECT 1", _ -> {}, _ -> {});
        String files = PartInventory.of(trace).allParts().stream()
                .map(part -> part.toAbsolutePath().toString())
                .flatMap(part -> Stream.of(Sql.text(part), Sql.literalPath(part)))
                .collect(Collectors.joining(", "));
        database.execute("SET allowed_paths = [" + files + "]; SET temp_directory = ''; SET memory_limit = '1GB';"
                + " SET autoload_known_extensions = false; SET enable_external_access = false;"
                + " SET max_execution_time = " + limit.toMillis() + "; SET lock_configuration = true");
    }

    /** By the engine's own parser. A WITH clause may hold a statement that writes, so every node is looked at. */
    private static void requireOneQuery(Database database, String sql) {
        String tree = "json_serialize_sql(" + Sql.text(sql) + ")";
        database.forEach(
                "SELECT t ->> 'error_type', t ->> 'error_message', json_array_length(t -> 'statements'), EXISTS (FROM json_tree("
                        + tree + ")"
                        + " WHERE key = 'type' AND suffix(value ->> '$', '_NODE') AND (value ->> '$') NOT IN "
                        + QUERY_NODES + ") FROM (SELECT "
                        + tree + " AS t)",
                row -> {
                    if ("parser".equals(row.text(1))) {
                        throw new Problem("The query failed: " + row.text(2) + ".", HINT);
                    }
                    if (row.numberOrZero(3) != 1 || row.flag(4)) {
                        throw refused("This box runs one SELECT, SHOW or DESCRIBE at a time.");
                    }
                });
        database.forEach(
                "SELECT value ->> '$.function.function_name' FROM json_tree(" + tree + ")"
                        + " WHERE type = 'OBJECT' AND (value ->> 'type') = 'TABLE_FUNCTION'",
                row -> {
                    if (!TABLE_FUNCTIONS.contains(String.valueOf(row.text(1)).toLowerCase(Locale.ROOT))) {
                        throw refused(
                                "This box reads only the trace's tables, so it does not run " + row.text(1) + "().");
                    }
                });
    }

    private static Problem explained(Problem problem, Duration limit) {
        String message = String.valueOf(problem.getMessage());
        if (message.contains("maximum execution time")) {
            return refused("The query was stopped at its limit of " + limit.toSeconds() + " s.");
        }
        if (message.contains("Permission Error")) {
            return refused("This box reads only the trace's tables, and no other file.");
        }
        return problem.getCause() == null || !message.startsWith("The query failed")
                ? problem
                : new Problem(message.replaceFirst("(?s)\\s*LINE 1: .*", ""), HINT);
    }

    private static Problem refused(String fact) {
        return new Problem(fact, "`warpline sql TRACE QUERY` has no such limit.");
    }
}
