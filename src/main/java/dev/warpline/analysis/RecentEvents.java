package dev.warpline.analysis;

import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import org.jspecify.annotations.Nullable;

/** The end of a trace as a trace of its own, of bounded size however long the run has been. */
public final class RecentEvents {
    /** A busier program gets a shorter window. */
    private static final int MAX_EVENTS = 300_000;

    private static final String BUSIEST_TABLES = """
            SELECT end_ns FROM gpu_ops UNION ALL SELECT end_ns FROM calls UNION ALL SELECT end_ns FROM ranges
            UNION ALL SELECT end_ns FROM tensors UNION ALL SELECT time_ns FROM samples
            UNION ALL SELECT end_ns FROM clock_steps""";

    private RecentEvents() {}

    /**
     * Its rows are scratch tables.
     *
     * @param host whose processes count, or null for all
     * @param delayNs how much of the very end to leave out
     */
    public static Scope of(Database trace, @Nullable String host, long lengthNs, long delayNs) {
        Database own = host == null
                        || trace.number("SELECT count(*) FROM processes WHERE host <> " + Sql.text(host)) == 0
                ? trace
                : Scope.keepProcesses(
                        trace, "FROM " + trace.scratch("SELECT process FROM processes WHERE host = " + Sql.text(host)));
        Span recorded = Span.of(own);
        // The program runs on after --duration.
        long end = Math.max(recorded.end(), own.number("SELECT max(end_ns) FROM processes")) - delayNs;
        long crowded = own.number("SELECT end_ns FROM (" + BUSIEST_TABLES + ") WHERE "
                + Sql.between("end_ns", end - lengthNs, end) + " ORDER BY 1 DESC LIMIT 1 OFFSET " + MAX_EVENTS);
        Span window = new Span(crowded == Row.NULL ? end - lengthNs : crowded, end).within(recorded);
        return Scope.uncached(keep(own, window), recorded.start(), window);
    }

    /** What reaches into the window is kept whole, as at the start of a trace that {@code --keep-last} has trimmed. */
    private static Database keep(Database trace, Span window) {
        Database kept = trace;
        for (Table table : Table.values()) {
            if (table.holdsEvents() && table != Table.PROCESS_MEMORY) {
                String rows =
                        "FROM " + table.sqlName() + " WHERE " + table.reaching(window.start(), window.end(), "calls");
                kept = kept.replacing(table, "FROM " + kept.scratch(rows));
            }
        }
        return kept;
    }
}
