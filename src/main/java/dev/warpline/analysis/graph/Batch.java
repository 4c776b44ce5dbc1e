package dev.warpline.analysis.graph;

import dev.warpline.analysis.Span;
import dev.warpline.store.Columns;
import dev.warpline.store.Database;
import java.util.List;

/**
 * The rows of a few chunks in a row, as they are stored. A part spans several chunks, the more so the more processes a
 * trace has, so a query for each chunk would decode it many times. Text travels as hashes.
 */
public final class Batch {
    /** The columns that calls and operations both have. */
    public static final int START = 0;

    public static final int END = 1;
    /** {@link Catalog#CALL_KIND} or {@link Catalog#OP_KIND}. */
    public static final int KIND = 2;

    public static final int STACK = 3;
    public static final int CALL = 4;
    /** Of operations alone. */
    static final int BYTES = 5;

    /** Where an observer's columns start. */
    public static final int MORE_OF_CALLS = 5;

    public static final int MORE_OF_OPS = 6;

    public final Columns calls = new Columns();
    public final Columns ops = new Columns();

    final Columns samples = new Columns();

    private final String callsQuery;
    private final String opsQuery;

    /** For graphs alone. */
    Batch() {
        this(List.of(), List.of());
    }

    Batch(List<String> moreOfCalls, List<String> moreOfOps) {
        callsQuery = query(Catalog.CALL_KIND + ", stack_id, call_id", moreOfCalls, "calls");
        opsQuery = query(Catalog.OP_KIND + ", stack_id, call_id, bytes", moreOfOps, "gpu_ops");
    }

    private static String query(String columns, List<String> more, String table) {
        return "SELECT start_ns, end_ns, " + columns + (more.isEmpty() ? "" : ", " + String.join(", ", more)) + " FROM "
                + table + " WHERE start_ns IS NOT NULL";
    }

    /** Takes the place of the rows that it held. */
    Batch read(Database rows) {
        read(rows, callsQuery, calls);
        read(rows, opsQuery, ops);
        rows.read(ThreadStates.SAMPLES, samples);
        return this;
    }

    private static void read(Database rows, String query, Columns columns) {
        if (columns.count() == 0) {
            long count = rows.number("SELECT count(*) FROM (" + query + ")");
            columns.reserve((int) (count + count / 8));
        }
        rows.read(query, columns);
    }

    /** Other operations, with the same columns, in order of start. */
    public Columns readOps(Database rows) {
        return rows.read(opsQuery + " ORDER BY start_ns", new Columns());
    }

    /** Whether it has finished, and a part of it lies between the cuts. */
    static boolean reaches(long start, long end, Span cuts) {
        return start < cuts.end() && end >= cuts.start() && (start >= cuts.start() || end > cuts.start());
    }
}
