package dev.warpline.cli;

import dev.warpline.report.Queries;
import dev.warpline.store.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "sql",
        description = "Run SQL over a trace's tables. 'SHOW TABLES' lists them.",
        customSynopsis = "warpline sql [OPTIONS] TRACE QUERY",
        sortOptions = false)
final class SqlCommand implements Callable<Integer> {
    private final Session session;

    @Mixin
    private final FormatOption output = new FormatOption();

    @Mixin
    private final EngineOption engine = new EngineOption();

    @Parameters(index = "0", paramLabel = "TRACE", description = "A trace, or another profiler's file.")
    private Path trace = Path.of("");

    @Parameters(index = "1", paramLabel = "QUERY", description = "In DuckDB's SQL.")
    private String query = "";

    SqlCommand(Session session) {
        this.session = session;
    }

    @Override
    public Integer call() throws IOException {
        if (engine.isSpark()) {
            return engine.sql(trace, query, output.format, session);
        }
        try (Database database = Traces.query(trace, session)) {
            Traces.warn(trace, database, session);
            session.progress.countSeconds("Running the query");
            Queries.print(database, query, output.format, session.out);
        }
        return 0;
    }
}
