package dev.warpline.importers.audit;

import dev.warpline.trace.Row;

/**
 * A GPU operation, as the audit keeps it.
 *
 * @param stream an index among all of the audit's streams
 */
record Work(long callId, long opId, int stream, long startNs, long endNs, long correlation, boolean isKernel) {
    static Work unpack(long[] record) {
        return new Work(record[0], record[1], (int) record[2], record[4], record[5], record[6], record[3] != 0);
    }

    /** Times stand where a {@link Launch} has them, since a record is stored as its difference from the last. */
    long[] pack() {
        return new long[] {callId, opId, stream, isKernel ? 1 : 0, startNs, endNs, correlation};
    }

    /** 0 without an end. */
    long duration() {
        return endNs == Row.NULL ? 0 : endNs - startNs;
    }

    Work shifted(long ns) {
        return new Work(
                callId, opId, stream, startNs + ns, endNs == Row.NULL ? endNs : endNs + ns, correlation, isKernel);
    }
}
