package dev.warpline.analysis;

import dev.warpline.store.Database;
import dev.warpline.store.Engine;
import dev.warpline.store.Sql;
import dev.warpline.system.Problem;
import dev.warpline.trace.Range;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stretch of a trace's clock. */
public record Span(long start, long end) {
    private static final String IS_CUT = "name = '" + Range.KEPT_FROM + "'";

    public long length() {
        return end - start;
    }

    /** The part of it that lies in another, which may have no length. */
    public Span within(Span other) {
        long from = Math.max(start, other.start);
        return new Span(from, Math.max(from, Math.min(end, other.end)));
    }

    /** A query with this as its {@code $from} and {@code $to}. */
    public String fill(String sql) {
        return Sql.fill(sql, Map.of("from", start, "to", end));
    }

    /** From the first to the last thing that was recorded. */
    public static Span of(Engine database) {
        Span whole = untrimmed(database);
        long keptFrom = database.number("SELECT max(start_ns) FROM ranges WHERE source = 'recording' AND " + IS_CUT);
        return new Span(Math.clamp(keptFrom, whole.start, Math.max(whole.start, whole.end)), whole.end);
    }

    /** Whether the trace holds kernels' totals and no timeline. */
    public static boolean isUnknown(Database database) {
        return database.stores(Table.KERNEL_TOTALS)
                && database.number("SELECT count(*) FROM kernel_totals") > 0
                && database.number("SELECT count(start_ns) FROM processes") == 0;
    }

    /** @param what such as "A comparison" */
    public static void require(Database database, String what) {
        if (isUnknown(database)) {
            throw new Problem(
                    what + " needs a timeline, and this trace holds only totals.",
                    "`warpline report kernels TRACE` shows those, and `warpline PROGRAM` records a timeline.");
        }
    }

    private static Span untrimmed(Engine database) {
        Span recorded = extent(database, "ranges WHERE source = 'recording' AND NOT " + IS_CUT);
        if (recorded != null) {
            return recorded;
        }
        Span work = extent(
                database,
                "(SELECT start_ns, end_ns FROM processes UNION ALL SELECT start_ns, end_ns FROM gpu_ops"
                        + " UNION ALL SELECT start_ns, end_ns FROM calls UNION ALL SELECT start_ns, end_ns FROM ranges"
                        + " UNION ALL SELECT time_ns - weight_ns, time_ns FROM samples WHERE NOT EXISTS (FROM processes))");
        return work == null ? new Span(0, 0) : work;
    }

    static @Nullable Span extent(Engine database, String rows) {
        List<Long> ends = database.list(
                        "SELECT min(start_ns), greatest(max(start_ns), max(end_ns)) FROM " + rows,
                        row -> List.of(row.number(1), row.number(2)))
                .getFirst();
        return ends.getFirst() == Row.NULL ? null : new Span(ends.getFirst(), ends.getLast());
    }
}
