package dev.warpline.record.watch;

import dev.warpline.capture.Capture;

/** A window of tracing that someone has asked for, from when it opens until its results are in. */
final class Window {
    /** The results of a graph's kernels come apart, and those behind a long kernel take two rounds. */
    private static final long SETTLING_NS = 300_000_000;

    private static final long MAX_WAIT_NS = 10_000_000_000L;

    final long startNs;
    final long endNs;

    private long closedNs;
    private long settledNs;

    Window(long startNs, long durationNs) {
        this.startNs = startNs;
        endNs = startNs + durationNs;
    }

    /** It closes with the step that is under way at its end, and the device may then still have its work queued. */
    boolean isComplete(long nowNs, Capture capture, long patienceNs) {
        if (nowNs > endNs && closedNs == 0 && capture.hasSettled(endNs)) {
            closedNs = nowNs;
        }
        if (closedNs != 0 && settledNs == 0 && capture.hasSettled(closedNs)) {
            settledNs = nowNs;
        }
        return (settledNs != 0 && nowNs > settledNs + SETTLING_NS) || nowNs > endNs + patienceNs + MAX_WAIT_NS;
    }
}
