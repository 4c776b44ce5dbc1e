package dev.warpline.store;

import dev.warpline.system.Problem;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** The embedded query engine. Each query borrows a connection, so queries may nest, and run on any thread. */
final class DuckDb implements AutoCloseable {
    private static final AtomicInteger STARTED = new AtomicInteger();

    private final DuckDBConnection first;

    /** The last one used comes first, so that one thread's statements see each other's temporary tables. */
    private final Deque<Link> free = new ConcurrentLinkedDeque<>();

    /** A connection, and the queries that its views now stand for. */
    record Link(DuckDBConnection connection, Map<String, String> views) {
        void execute(String sql) throws SQLException {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }

        /** In one call, which costs as much as a view does. */
        void define(Map<String, String> wanted) throws SQLException {
            StringBuilder statements = new StringBuilder();
            wanted.forEach((name, query) -> {
                if (!query.equals(views.remove(name))) {
                    statements.append("CREATE OR REPLACE TEMP VIEW " + name + " AS FROM " + query + "\n;");
                }
            });
            if (!statements.isEmpty()) {
                execute(statements.toString());
            }
            views.putAll(wanted);
        }
    }

    @FunctionalInterface
    interface Work {
        void run(Link link) throws SQLException;
    }

    DuckDb() {
        Properties settings = new Properties();
        settings.setProperty("jdbc_stream_results", "true");
        // Extensions would be fetched from the network.
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("parquet_metadata_cache", "true");
        settings.setProperty("memory_limit", "2GB");
        String spill = "warpline-spill-" + ProcessHandle.current().pid() + "-" + STARTED.incrementAndGet();
        settings.setProperty(
                "temp_directory",
                Path.of(System.getProperty("java.io.tmpdir"), spill).toString());
        try {
            first = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
            new Link(first, Map.of()).execute(SqlFiles.read(DuckDb.class, "macros") + "CREATE SCHEMA scratch");
        } catch (SQLException e) {
            throw new Problem("The query engine did not start: " + e.getMessage(), "Install Warpline again.", e);
        }
    }

    void use(Work work) {
        try {
            Link link = free.poll();
            link = link != null ? link : connect();
            try {
                work.run(link);
            } finally {
                free.push(link);
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private Link connect() throws SQLException {
        Link link = new Link(first.duplicate(), new HashMap<>());
        // Rows are read a fifth faster while they are still in the processor's cache.
        link.execute("SET streaming_buffer_size = '256KB'");
        return link;
    }

    @Override
    public void close() {
        try {
            for (Link link : free) {
                link.connection.close();
            }
            first.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    static Problem failure(SQLException e) {
        String message = String.valueOf(e.getMessage())
                .replaceFirst("(?s)^Invalid Input Error: Attempting to execute an unsuccessful.*?\nError: ", "")
                .strip();
        if (message.contains(".parquet") && message.matches("(?s).*(No files found|No such file).*")) {
            return new Problem(
                    "A part of the trace was deleted while it was being read, as --keep-last does to old ones.",
                    "Run the command again. To study a trace at leisure while it is recorded, copy its folder.",
                    e);
        }
        boolean damaged = message.contains(".parquet") || message.contains("TProtocol") || message.contains("GZIP");
        return damaged
                ? new Problem(
                        "A part of the trace is damaged: "
                                + message.lines().findFirst().orElse(""),
                        "Copy the trace again, or remove that part to read the rest.",
                        e)
                : new Problem(
                        "The query failed: " + message,
                        "`warpline sql TRACE 'SHOW TABLES'` lists the tables, and 'DESCRIBE gpu_ops' their columns.",
                        e);
    }
}
