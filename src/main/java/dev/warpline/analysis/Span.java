package dev.warpline.analysis;

import dev.warpline.store.Database;
import dev.warpline.trace.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stretch of a trace's clock. */
public record Span(long start, long end) {
    public long length() {
        return end - start;
    }

    /** From the first to the last thing that was recorded. */
    public static Span of(Database database) {
        Span recorded = extent(database, "ranges WHERE source = 'recording'");
        if (recorded != null) {
            return recorded;
        }
        Span work = extent(
                database,
                "(SELECT start_ns, end_ns FROM processes UNION ALL SELECT start_ns, end_ns FROM gpu_ops"
                        + " UNION ALL SELECT start_ns, end_ns FROM calls UNION ALL SELECT start_ns, end_ns FROM ranges)");
        return work == null ? new Span(0, 0) : work;
    }

    static @Nullable Span extent(Database database, String rows) {
        List<Long> ends = database.list(
                        "SELECT min(start_ns), max(coalesce(end_ns, start_ns)) FROM " + rows,
                        row -> List.of(Database.longOrNull(row, 1), Database.longOrNull(row, 2)))
                .getFirst();
        return ends.getFirst() == Row.NULL ? null : new Span(ends.getFirst(), ends.getLast());
    }
}
