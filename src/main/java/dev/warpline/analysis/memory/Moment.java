package dev.warpline.analysis.memory;

import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.store.SqlFiles;
import dev.warpline.trace.Row;
import java.util.List;
import java.util.Map;

/**
 * One process's memory on one device, at one time.
 *
 * @param device {@link Row#NULL} for the host
 */
public record Moment(long process, long device, long timeNs) {
    /** The table {@code memory_blocks}. It is not stored. */
    public static final String BLOCKS = "(" + SqlFiles.read(Moment.class, "memory_blocks") + ")";

    private static final int MAX_PEAKS = 16;

    /** The peak of each device's tensors or, if it has none, of its allocations. The largest come first. */
    public static List<Moment> peaks(Database database) {
        return database.records("""
                SELECT process, device, arg_max(peak_at_ns, (is_tensors, peak_bytes)) AS time_ns FROM memory_use
                WHERE memory_kind IS DISTINCT FROM 'pinned' AND (is_tensors OR device IS NOT NULL) AND peak_bytes > 0
                GROUP BY process, device ORDER BY device IS NULL, max(peak_bytes) DESC, process, device LIMIT\s""" + MAX_PEAKS, Moment.class);
    }

    public Moment at(long time) {
        return new Moment(process, device, time);
    }

    /** SQL that keeps the rows of this process and device. */
    public String place() {
        return Sql.is("process", process) + " AND " + Sql.is("device", device);
    }

    /** SQL that keeps the blocks that were held then. */
    public String held() {
        return place() + " AND start_ns <= " + timeNs + " AND coalesce(end_ns > " + timeNs + ", true)";
    }

    /** The blocks of a query, with the columns {@code layer}, {@code operator} and {@code kernel} added. */
    static String described(String blocks) {
        return "(" + SqlFiles.read(Moment.class, "described_blocks", Map.of("blocks", "(" + blocks + ")")) + ")";
    }
}
