package dev.warpline.store;

import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBPreparedStatement;

/**
 * An immutable view of one trace, for SQL. Narrowing it gives another view. Views share the engine of the one that they
 * came from, any thread may use them, and closing one closes all.
 */
public final class Database implements Engine {
    private static final Pattern TEXT_OR_WORD = Pattern.compile("--[^\n]*+|'[^']*+'|\\w++");
    private static final Map<String, Table> TABLES =
            Set.of(Table.values()).stream().collect(Collectors.toMap(Table::sqlName, table -> table));
    private static final AtomicInteger SCRATCH_TABLES = new AtomicInteger();

    private final DuckDb engine;
    private final PartIndex index;
    private final Map<Table, String> narrowed = new HashMap<>();
    private final Map<Table, List<List<Bounds>>> bounds = new HashMap<>();
    private final Map<String, Supplier<String>> added = new HashMap<>();

    /** A column of a result. */
    public record Heading(String name, boolean isNumber) {}

    /** The rows with {@code from <= column < to}. */
    public record Bounds(String column, long from, long to) {
        /** The engine would test an end that is none on every row. */
        String condition() {
            return to == Long.MAX_VALUE ? column + " >= " + from : Sql.between(column, from, to);
        }
    }

    /** Starts an engine with no trace, so that its start can overlap other work. */
    public Database() {
        this(new DuckDb(), new PartIndex(null, false));
    }

    private Database(DuckDb engine, PartIndex index) {
        this.engine = engine;
        this.index = index;
    }

    private Database copy() {
        Database copy = new Database(engine, index);
        copy.narrowed.putAll(narrowed);
        copy.bounds.putAll(bounds);
        copy.added.putAll(added);
        return copy;
    }

    public static Database open(TraceFolder trace) {
        return new Database().showing(trace, true);
    }

    @Override
    public Database showing(TraceFolder trace, boolean corrected) {
        return new Database(engine, new PartIndex(trace, corrected && Clocks.move(trace)));
    }

    /** Changes with any part of the trace, with any narrowing, and with Warpline itself. */
    public String fingerprint() {
        return index.fingerprint()
                + (narrowed.isEmpty() && bounds.isEmpty()
                        ? ""
                        : Digest.of(new TreeMap<>(narrowed) + " " + new TreeMap<>(bounds)));
    }

    /** The same with no engine. */
    public static String fingerprint(TraceFolder trace) {
        return new PartIndex(trace, Clocks.move(trace)).fingerprint();
    }

    public Cache cache() throws IOException {
        return index.cache();
    }

    public long storedBytes() {
        return index.storedBytes();
    }

    /** Whether the trace has any rows of it, in this view or outside. It takes no query. */
    public boolean stores(Table table) {
        return index.hasParts(table);
    }

    /** Keeps the rows with {@code from <= column < to}, and opens only the parts that may hold them. */
    public Database between(Table table, String column, long from, long to) {
        return withinAny(table, List.of(new Bounds(column, from, to)));
    }

    /** The same for the rows that lie within any of some bounds. */
    public Database withinAny(Table table, List<Bounds> choices) {
        Database view = copy();
        List<List<Bounds>> all = new ArrayList<>(bounds.getOrDefault(table, List.of()));
        all.add(choices);
        view.bounds.put(table, all);
        return view;
    }

    public Database where(Table table, String condition) {
        return replacing(table, "SELECT * FROM " + rowsOf(table) + " WHERE " + condition);
    }

    /** Puts a query in a table's place. It reads tables through {@link #rowsOf}. */
    public Database replacing(Table table, String query) {
        Database view = copy();
        view.narrowed.put(table, "(" + query + ")");
        view.bounds.remove(table);
        return view;
    }

    /** Adds a table: a name, a subquery or a table function, which is asked for when a query names it. */
    public Database with(String name, Supplier<String> rows) {
        Database view = copy();
        view.added.put(name, rows);
        return view;
    }

    /** What this view shows of a table, as a subquery. */
    public String rowsOf(Table table) {
        List<List<Bounds>> kept = bounds.getOrDefault(table, List.of());
        String rows = narrowed.containsKey(table) ? narrowed.get(table) : index.rowsOf(table, kept, this);
        return kept.isEmpty()
                ? rows
                : kept.stream()
                        .map(Database::anyOf)
                        .collect(Collectors.joining(" AND ", "(FROM " + rows + " WHERE ", ")"));
    }

    private static String anyOf(List<Bounds> choices) {
        return choices.isEmpty()
                ? "false"
                : choices.stream().map(Bounds::condition).collect(Collectors.joining(" OR ", "(", ")"));
    }

    @Override
    public void forEach(String sql, Consumer<Values> handler) {
        run(viewsNamedIn(sql), sql, _ -> {}, handler);
    }

    /** For a user's SQL, which may list the tables. The headings come before the first row. */
    public void query(String sql, Consumer<List<Heading>> headings, Consumer<Values> handler) {
        run(viewsNamedIn(String.join(" ", TABLES.keySet())), sql, headings, handler);
    }

    private void run(Map<String, String> views, String sql, Consumer<List<Heading>> start, Consumer<Values> handler) {
        use(views, link -> {
            try (Statement statement = link.connection().createStatement();
                    ResultSet result = statement.executeQuery(sql)) {
                Results.forEach(result, start, handler);
            }
        });
    }

    /** For millions of rows whose columns are all BIGINT. The array is reused, and NULL is {@link Row#NULL}. */
    public void scan(String sql, Consumer<long[]> handler) {
        inBulk(sql, result -> new Columns().stream(result, handler));
    }

    /** The same, all at once, in place of what the columns held. */
    public Columns read(String sql, Columns into) {
        inBulk(sql, into::read);
        return into;
    }

    @FunctionalInterface
    private interface BulkReader {
        void read(DuckDBChunkedResult result) throws SQLException;
    }

    private void inBulk(String sql, BulkReader reader) {
        use(viewsNamedIn(sql), link -> {
            try (DuckDBPreparedStatement statement =
                            (DuckDBPreparedStatement) link.connection().prepareStatement(sql);
                    DuckDBChunkedResult result = statement.query()) {
                reader.read(result);
            }
        });
    }

    public void execute(String sql) {
        use(viewsNamedIn(sql), link -> link.execute(sql));
    }

    @Override
    public void keep(String name, String sql) {
        execute("CREATE OR REPLACE TABLE " + name + " AS " + sql);
    }

    @Override
    public String scratch(String sql) {
        return "scratch." + createScratch("AS " + sql);
    }

    @Override
    public String scratch(Class<? extends Record> type, List<? extends Record> rows) {
        RecordColumns columns = RecordColumns.of(type);
        String name = createScratch("(" + columns.definitions() + ")");
        engine.use(link -> {
            try (DuckDBAppender appender = link.connection().createAppender("scratch", name)) {
                for (Record row : rows) {
                    columns.append(row, appender);
                }
            }
        });
        return "scratch." + name;
    }

    private String createScratch(String definition) {
        String name = "t" + SCRATCH_TABLES.incrementAndGet();
        execute("CREATE TABLE scratch." + name + " " + definition);
        return name;
    }

    /** For an engine that lives long. No view that made such a table may be used afterwards. */
    public void dropScratch() {
        execute("DROP SCHEMA scratch CASCADE; CREATE SCHEMA scratch");
    }

    @Override
    public void close() {
        engine.close();
    }

    private void use(Map<String, String> views, DuckDb.Work work) {
        engine.use(link -> {
            link.define(views);
            work.run(link);
        });
    }

    /** Defining a view opens its parts, so only those that a query names are defined, each after those that it names. */
    private Map<String, String> viewsNamedIn(String sql) {
        Map<String, String> views = new LinkedHashMap<>();
        for (Matcher words = TEXT_OR_WORD.matcher(sql); words.find(); ) {
            String word = words.group().toLowerCase(Locale.ROOT);
            Table table = TABLES.get(word);
            Supplier<String> other = added.get(word);
            if (table != null && !views.containsKey(word)) {
                views.put(word, rowsOf(table));
            } else if (other != null && !views.containsKey(word)) {
                String rows = other.get();
                viewsNamedIn(rows).forEach(views::putIfAbsent);
                views.put(word, rows);
            }
        }
        return views;
    }
}
