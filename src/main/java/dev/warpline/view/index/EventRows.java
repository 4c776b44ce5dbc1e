package dev.warpline.view.index;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Batch;
import dev.warpline.store.Columns;
import dev.warpline.store.Database;
import dev.warpline.trace.Row;
import java.util.List;

/** The calls, operations or ranges of a {@link Batch}. Two hashes tell each one's track and name. */
record EventRows(int count, long[] starts, long[] ends, long[] ids, long[] trackKeys, long[] nameKeys) {
    static final List<String> MORE_OF_CALLS = List.of("coalesce(error <> 0, false)::BIGINT");
    static final List<String> MORE_OF_OPS = List.of("op_id", "backward::BIGINT");
    /** In its place, for a trace that has operators. */
    static final List<String> MORE_OF_OPERATORS =
            List.of("op_id", "backward::BIGINT", "operator_id", "starts_operator::BIGINT");

    static final int OP_ID = Batch.MORE_OF_OPS;
    static final int BACKWARD = OP_ID + 1;
    static final int OPERATOR = OP_ID + 2;
    static final int STARTS_OPERATOR = OP_ID + 3;

    static final String TRACK_OF_RANGE = "(hash(process, thread, hash(source)) >> 1)::BIGINT";
    static final String NAME_OF_RANGE = "(hash(hash(source), hash(name)) >> 1)::BIGINT";

    static EventRows ofOps(Columns ops) {
        return of(ops, OP_ID, Batch.KIND, Batch.KIND);
    }

    /** A call that failed has another look, so its column for that becomes its name's key. */
    static EventRows ofCalls(Columns calls) {
        EventRows rows = of(calls, Batch.CALL, Batch.KIND, Batch.MORE_OF_CALLS);
        for (int row = 0; row < rows.count; row++) {
            rows.nameKeys[row] ^= rows.trackKeys[row];
        }
        return rows;
    }

    /** @param rows those that start between the cuts or reach in, which leaves out earlier ones that never ended */
    static EventRows readRanges(Database rows, Span cuts, Columns into) {
        String columns = String.join(", ", "SELECT start_ns, end_ns, range_id", TRACK_OF_RANGE, NAME_OF_RANGE);
        rows.read(
                columns + " FROM ranges WHERE start_ns IS NOT NULL UNION ALL " + columns
                        + " FROM unfinished_ranges WHERE start_ns < " + cuts.start(),
                into);
        return of(into, 2, 3, 4);
    }

    private static EventRows of(Columns rows, int id, int track, int name) {
        return new EventRows(
                rows.count(),
                rows.get(Batch.START),
                rows.get(Batch.END),
                rows.get(id),
                rows.get(track),
                rows.get(name));
    }

    /** One that never ended lasts for ever. */
    long until(int row) {
        return ends[row] == Row.NULL ? Long.MAX_VALUE : ends[row];
    }

    /** Of two that start together, the longer comes first. */
    int compareTied(int one, int other) {
        int byLength = Long.compare(until(other), until(one));
        return byLength != 0 ? byLength : Long.compare(ids[one], ids[other]);
    }
}
