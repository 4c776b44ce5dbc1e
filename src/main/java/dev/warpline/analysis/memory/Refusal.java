package dev.warpline.analysis.memory;

import dev.warpline.store.Database;
import dev.warpline.trace.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The row of {@code memory_failures} that is worth explaining, of those of one process and device. Figures that are not
 * known are {@link Row#NULL}.
 *
 * @param failures how many there were
 */
public record Refusal(
        long process,
        long device,
        long timeNs,
        @Nullable String allocator,
        long bytes,
        long liveBytes,
        long reservedBytes,
        long limitBytes,
        long freeBytes,
        long totalBytes,
        long stackId,
        @Nullable String message,
        boolean retried,
        long failures) {
    private static final int MAX_PLACES = 16;

    /** The last that reached the program. Those of processes that ended badly come first, and then the earliest. */
    public static List<Refusal> all(Database database) {
        return database.records("""
                SELECT f.*, count(*) OVER place AS failures FROM memory_failures f LEFT JOIN processes p USING (process)
                WINDOW place AS (PARTITION BY process, device)
                QUALIFY row_number() OVER (place ORDER BY retried, message IS NULL, time_ns DESC) = 1
                ORDER BY exit_status IS NOT DISTINCT FROM 0, time_ns LIMIT\s""" + MAX_PLACES, Refusal.class);
    }

    public Moment moment() {
        return new Moment(process, device, timeNs);
    }
}
