package dev.warpline.importers.audit;

/**
 * A call that asks for GPU work, as the audit keeps it.
 *
 * @param expectsKernel a copy may be of no bytes or within the host, and a call that failed starts nothing
 * @param inOrder its work runs after that of earlier calls on its stream, as a graph's or an OpenCL queue's need not
 */
record Launch(
        long callId,
        long process,
        long thread,
        long startNs,
        long endNs,
        long correlation,
        boolean expectsKernel,
        boolean inOrder) {

    static boolean isOne(long[] record) {
        return record[1] == 0;
    }

    static Launch unpack(long[] record) {
        return new Launch(
                record[0], record[2], record[3], record[4], record[5], record[6], record[7] != 0, record[8] != 0);
    }

    /** It sorts just before its work. */
    long[] pack() {
        return new long[] {
            callId, 0, process, thread, startNs, endNs, correlation, expectsKernel ? 1 : 0, inOrder ? 1 : 0
        };
    }

    /** As a runtime's call and the driver's inside it do. Only one of them has the kernel. */
    boolean nestsWith(Launch other) {
        return process == other.process && thread == other.thread && startNs < other.endNs && other.startNs < endNs;
    }
}
