package dev.warpline.analysis.graph;

import dev.warpline.trace.CallRole;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * The usual delays of a trace. They stand in wherever a replay needs one that the run did not show.
 *
 * @param call how long a launch takes on the host
 * @param launch from a launch's return to the start of its work on an idle stream; it can be negative
 * @param between from one operation to the next, already queued, in a stream
 * @param wake from the end of work to the return of the call that waits for it
 */
public record Latencies(long call, long launch, long between, long wake) {
    private static final int MAX_READINGS = 20_000;
    private static final int MIN_READINGS = 3;
    private static final long NONE = Long.MIN_VALUE;

    /** What CUDA shows on a recent server, for a trace with too few readings. */
    private static final Latencies USUAL = new Latencies(6_000, 3_000, 1_500, 5_000);

    /** A reading far above these is of something else, such as a module being loaded. */
    static final long MAX_NS = 200_000;

    static Latencies of(Calls calls, Operations ops, Edges edges) {
        int[] someOps = sampleOf(ops.count);
        long call = median(
                someOps, USUAL.call, op -> isPlainLaunch(calls, ops, edges, op) ? calls.duration(ops.call[op]) : NONE);
        long launch = median(someOps, USUAL.launch, op -> {
            int before = edges.inStream[op];
            return isPlainLaunch(calls, ops, edges, op) && (before < 0 || ops.end[before] < calls.start[ops.call[op]])
                    ? ops.start[op] - calls.end[ops.call[op]]
                    : NONE;
        });
        long between = median(someOps, USUAL.between, op -> {
            int before = edges.inStream[op];
            return before >= 0 && ops.call[op] >= 0 && calls.end[ops.call[op]] + launch + call < ops.end[before]
                    ? Math.max(0, ops.start[op] - ops.end[before])
                    : NONE;
        });
        long wake = median(sampleOf(calls.count), USUAL.wake, waiter -> {
            int last = Graph.latest(ops, edges.awaited, waiter);
            boolean isPlain =
                    ops.launchedBy(waiter) < 0 && calls.function(waiter).isPlain();
            return isPlain && last >= 0 && ops.end[last] > calls.start[waiter] + call
                    ? Math.max(0, calls.end[waiter] - ops.end[last])
                    : NONE;
        });
        return new Latencies(call, launch, between, wake);
    }

    private static boolean isPlainLaunch(Calls calls, Operations ops, Edges edges, int op) {
        int call = ops.call[op];
        return call >= 0
                && edges.awaited.from[call] == edges.awaited.from[call + 1]
                && calls.function(call).role() != CallRole.GRAPH_LAUNCH;
    }

    /** In order, in which they are read several times faster. An even stride could fall in step with the program's loop. */
    private static int[] sampleOf(int rows) {
        int[] sample = new int[Math.min(rows, MAX_READINGS)];
        Arrays.setAll(sample, i -> rows == sample.length ? i : (int) (((i * 0x9e3779b97f4a7c15L) >>> 33) % rows));
        Arrays.sort(sample);
        return sample;
    }

    private static long median(int[] rows, long otherwise, IntToLongFunction reading) {
        int[] readings = new int[rows.length];
        int count = 0;
        for (int row : rows) {
            long value = reading.applyAsLong(row);
            if (value > -MAX_NS && value < MAX_NS) {
                readings[count++] = (int) value;
            }
        }
        Arrays.sort(readings, 0, count);
        return count < MIN_READINGS ? otherwise : readings[count / 2];
    }
}
