package dev.warpline.importers.sqlite;

import dev.warpline.importers.Limits;
import dev.warpline.importers.Source;
import dev.warpline.system.Problem;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.sqlite.JDBC;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteLimits;

/** A profiler's SQLite file, read without changing it or its folder. Any table or column may be missing. */
public final class SqliteFile implements AutoCloseable {
    private static final int STEPS_A_CHECK = 10_000;

    private final Source source;
    private final SQLiteConnection connection;
    private final Set<String> tables = new HashSet<>();
    private final Map<String, PreparedStatement> lookups = new HashMap<>();

    private final Map<String, String> indexedTables = new HashMap<>();
    private boolean isEndless;

    @FunctionalInterface
    interface Handler {
        void accept(Cells row) throws SQLException;
    }

    /** The row that a query stands on. */
    static final class Cells {
        private final ResultSet result;
        private final Map<String, Integer> columns = new HashMap<>();

        private Cells(ResultSet result) throws SQLException {
            this.result = result;
            for (int i = result.getMetaData().getColumnCount(); i > 0; i--) {
                columns.put(result.getMetaData().getColumnLabel(i), i);
            }
        }

        /** {@link Row#NULL} where the cell or the column is missing, or holds no number. */
        long number(String column) throws SQLException {
            return cell(column) instanceof Number number ? number.longValue() : Row.NULL;
        }

        /** A 32-bit id, which the file may hold with a sign. All ones means none. */
        long id(String column) throws SQLException {
            long value = number(column);
            return value == Row.NULL || (int) value == -1 ? Row.NULL : value & 0xffffffffL;
        }

        @Nullable
        String text(String column) throws SQLException {
            Object value = cell(column);
            return value == null || value instanceof byte[] ? null : value.toString();
        }

        byte[] blob(String column) throws SQLException {
            return cell(column) instanceof byte[] bytes ? bytes : new byte[0];
        }

        private @Nullable Object cell(String column) throws SQLException {
            Integer index = columns.get(column);
            return index == null ? null : result.getObject(index);
        }
    }

    private SqliteFile(Source source, SQLiteConnection connection) {
        this.source = source;
        this.connection = connection;
    }

    public static boolean hasTable(Source source, Predicate<String> named) throws IOException {
        if (!source.head().startsWith("SQLite format 3\0")) {
            return false;
        }
        try (SqliteFile file = open(source)) {
            return file.tables.stream().anyMatch(named);
        }
    }

    static SqliteFile open(Source source) throws IOException {
        Path path = source.plainFile();
        String address = withJournal(source, path);
        if (address == null) {
            checkLength(source, Files.size(path));
            address = path.toAbsolutePath().toUri() + "?mode=ro&immutable=1";
        }
        SqliteFile file;
        try {
            file = new SqliteFile(source, JDBC.createConnection("jdbc:sqlite:" + address, new Properties()));
        } catch (SQLException e) {
            throw damaged(source, e.getMessage(), e);
        }
        try {
            // Only stored tables: a view or a virtual table could run without end.
            file.query("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0", file::addTable);
        } catch (Problem e) {
            file.close();
            throw e;
        }
        return file;
    }

    /** A damaged page can hide rows with no error from the query that passes over it. */
    void verify() {
        source.progress().update("Checking " + source.shortName(), Double.NaN);
        query("PRAGMA quick_check(1)", row -> {
            String verdict = row.text("quick_check");
            if (!"ok".equals(verdict)) {
                throw damaged(source, String.valueOf(verdict).replaceAll("\\*.*\\*\\s*", ""), null);
            }
        });
    }

    /** From here on views count as tables. They are the file's own code, so all their work is limited by its size. */
    void allowViews() throws IOException {
        long limit = Limits.VIEW_STEPS_A_BYTE * Files.size(source.plainFile());
        try {
            connection.setLimit(SQLiteLimits.SQLITE_LIMIT_LENGTH, Limits.TEXT_BYTES);
            ProgressHandler.setHandler(connection, STEPS_A_CHECK, new ProgressHandler() {
                private long steps;

                @Override
                protected int progress() {
                    steps += STEPS_A_CHECK;
                    isEndless = steps > limit;
                    return isEndless ? 1 : 0;
                }
            });
        } catch (SQLException e) {
            throw damaged(source, e.getMessage(), e);
        }
        query("SELECT name FROM sqlite_master WHERE type = 'view'", this::addTable);
    }

    /** What follows this in the names of tables. */
    List<String> endingsAfter(String start) {
        return tables.stream()
                .filter(name -> name.matches(start + "\\w+"))
                .map(name -> name.substring(start.length()))
                .sorted()
                .toList();
    }

    /** Makes each view named as a table is, less this ending, show that table alone. The views above them follow. */
    void narrowViews(String ending) {
        Map<String, String> views = new HashMap<>();
        query(
                "SELECT name, sql FROM main.sqlite_master WHERE type = 'view' AND name NOT GLOB '*[^A-Za-z0-9_]*'",
                row -> {
                    String name = String.valueOf(row.text("name"));
                    views.put(
                            name,
                            has(name + ending)
                                    ? "CREATE TEMP VIEW `" + name + "` AS SELECT * FROM " + name + ending
                                    : String.valueOf(row.text("sql")).replaceFirst("(?i)VIEW", "TEMP VIEW"));
                });
        try (Statement statement = connection.createStatement()) {
            for (Map.Entry<String, String> view : views.entrySet()) {
                statement.execute("DROP VIEW IF EXISTS temp.`" + view.getKey() + "`");
                statement.execute(view.getValue());
            }
        } catch (SQLException e) {
            throw damaged(source, e.getMessage(), e);
        }
    }

    private void addTable(Cells row) throws SQLException {
        tables.add(String.valueOf(row.text("name")));
    }

    boolean has(String table) {
        return tables.contains(table);
    }

    boolean has(String table, String column) {
        return has(table)
                && number("SELECT count(*) FROM pragma_table_info('%s') WHERE name = '%s'".formatted(table, column))
                        > 0;
    }

    long count(String table) {
        return has(table) ? number("SELECT count(*) FROM " + table) : 0;
    }

    /** The one value that a query gives, or {@link Row#NULL}. */
    long number(String sql) {
        long[] value = {Row.NULL};
        query("SELECT (" + sql + ") AS value", row -> value[0] = row.number("value"));
        return value[0];
    }

    /** Every row of a table, if there is one. */
    void each(String table, Handler handler) {
        each(table, "", handler);
    }

    void each(String table, String clauses, Handler handler) {
        long total = count(table);
        if (total > 0) {
            each(table, clauses, total, handler);
        }
    }

    /**
     * For a view that takes long to count.
     *
     * @return how many rows there were
     */
    long each(String table, String clauses, long expected, Handler handler) {
        long[] done = {0};
        if (has(table)) {
            String activity = "Reading " + table + " of " + source.shortName();
            query("SELECT * FROM " + table + " " + clauses, row -> {
                if (done[0]++ % 1024 == 0) {
                    source.progress().update(activity, Math.min(1, (double) done[0] / expected));
                }
                handler.accept(row);
            });
        }
        return done[0];
    }

    void query(String sql, Handler handler) {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            Cells row = new Cells(result);
            while (result.next()) {
                handler.accept(row);
            }
        } catch (SQLException e) {
            if (isEndless) {
                throw new Problem(
                        source.name() + " has views that take more than " + Limits.VIEW_STEPS_A_BYTE
                                + " of SQLite's steps for each byte of the file, which is the limit.",
                        "Use the file as the profiler wrote it.",
                        e);
            }
            throw damaged(source, e.getMessage(), e);
        }
    }

    /** The table, or a temporary copy of it, in which rows are found quickly by this column. */
    String indexed(String table, String column) throws SQLException {
        String name = indexedTables.get(table);
        if (name == null) {
            boolean[] quick = {false};
            query(
                    "EXPLAIN QUERY PLAN SELECT * FROM " + table + " WHERE " + column + " = 1",
                    row -> quick[0] |= String.valueOf(row.text("detail")).startsWith("SEARCH"));
            name = quick[0] ? table : "indexed_" + table;
            if (!quick[0]) {
                try (Statement statement = connection.createStatement()) {
                    statement.execute("CREATE TEMP TABLE " + name + " AS SELECT * FROM " + table);
                    statement.execute("CREATE INDEX temp.index_" + table + " ON " + name + " (" + column + ")");
                }
            }
            indexedTables.put(table, name);
        }
        return name;
    }

    /** The text that a query with one parameter finds. */
    @Nullable
    String lookUp(String sql, long key) throws SQLException {
        PreparedStatement statement = lookups.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            lookups.put(sql, statement);
        }
        statement.setLong(1, key);
        try (ResultSet result = statement.executeQuery()) {
            return result.next() ? result.getString(1) : null;
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw damaged(source, e.getMessage(), e);
        }
    }

    /** A writer that was killed leaves a journal, which SQLite must apply: to a copy. Null if there is none. */
    private static @Nullable String withJournal(Source source, Path path) throws IOException {
        for (String suffix : List.of("-wal", "-journal")) {
            Path journal = path.resolveSibling(path.getFileName() + suffix);
            if (journal.toFile().length() > 0) {
                Path folder = Files.createTempDirectory(source.scratch(), "journal");
                Files.copy(journal, folder.resolve("copy" + suffix)).toFile().setWritable(true);
                Path copy = Files.copy(path, folder.resolve("copy"));
                copy.toFile().setWritable(true);
                return copy.toUri().toString();
            }
        }
        return null;
    }

    private static void checkLength(Source source, long length) throws IOException {
        ByteBuffer header = ByteBuffer.wrap(source.head().getBytes(StandardCharsets.ISO_8859_1));
        long expected = 100;
        // The count of pages is valid only where the two change counters agree.
        if (length >= expected && header.getInt(24) == header.getInt(92)) {
            int pageSize = header.getChar(16) == 1 ? 1 << 16 : header.getChar(16);
            expected = pageSize * Integer.toUnsignedLong(header.getInt(28));
        }
        if (length < expected) {
            throw new Problem(
                    source.name() + " is cut short: it has " + length + " bytes of a database of " + expected + ".",
                    "Copy the file again. `sqlite3 FILE .recover | sqlite3 NEW` may save a part of it.");
        }
    }

    private static Problem damaged(Source source, @Nullable String reason, @Nullable Throwable cause) {
        return new Problem(
                source.name() + " is a damaged SQLite file: " + reason + ".",
                "Copy the file again. `sqlite3 FILE .recover | sqlite3 NEW` may save a part of it.",
                cause);
    }
}
