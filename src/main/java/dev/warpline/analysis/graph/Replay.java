package dev.warpline.analysis.graph;

import dev.warpline.trace.Setting;
import java.util.Arrays;

/** Runs a graph again with a change, to tell how long the program would take. One thread at a time may use it. */
public final class Replay {
    private static final double MIN_SLOWDOWN = 1.02;

    private final Graph graph;
    private final Calls calls;
    private final Operations ops;
    private final Latencies usual;
    private final long overheadNs;
    /** What a call has no room for was spent before it, taking its stack. */
    private final long overheadBeforeNs;

    private final long[] callEnds;
    private final long[] opEnds;
    private final long[] engineFree;
    private final int[] bindings;
    private Change change = new Change();
    // The end of the last event so far: in the replay, and in the trace.
    private long last;
    private long lastSeen;

    /**
     * Prepares for any number of replays.
     *
     * @param overheadNs what the profiler added to each call, which is taken out
     */
    public Replay(Graph graph, long overheadNs) {
        this.graph = graph;
        this.overheadNs = overheadNs;
        calls = graph.calls;
        ops = graph.ops;
        usual = graph.usual;
        overheadBeforeNs = Math.max(0, overheadNs - usual.call() / 2);
        callEnds = new long[calls.count];
        opEnds = new long[ops.count];
        engineFree = new long[graph.edges.engineCount()];
        bindings = new int[ops.count];
        for (int call = -1; call < calls.count; call++) {
            for (int op = ops.firstAfter(call); op < ops.firstAfter(call + 1); op++) {
                bindings[op] = graph.boundBy(op, call);
            }
        }
    }

    /** Takes Warpline's own cost out. What another profiler cost is not known, and stays in. */
    public static Replay withoutProfiler(Graph graph, Catalog catalog) {
        // Where the host does not set the pace, tracing costs the run nothing, yet its calls are as much longer.
        if (catalog.sampling.hasMeasuredCost() && catalog.sampling.slowdown() > MIN_SLOWDOWN) {
            return new Replay(graph, catalog.sampling.callCostNs());
        }
        return new Replay(
                graph,
                catalog.settings.contains(Setting.RECORDER)
                        ? (long) (RecordingCost.LAUNCH_SHARE * (double) graph.usual.call())
                        : 0);
    }

    /** The length of the whole run. What followed the last call or operation takes as long as it did. */
    public long length(Change tried) {
        change = tried;
        long origin = graph.span.start();
        Arrays.fill(engineFree, origin);
        last = origin;
        lastSeen = origin;
        runOperations(-1, origin, origin);
        for (int call = 0; call < calls.count; call++) {
            make(call);
        }
        return graph.span.length() + last - lastSeen;
    }

    private void make(int call) {
        long cost = graph.cost(call);
        long issued = issue(call, cost);
        runOperations(call, issued, calls.start[call] + cost);
        callEnds[call] = finish(call, issued);
        if (!graph.isNonLaunching(call)) {
            last = Math.max(last, callEnds[call]);
            lastSeen = Math.max(lastSeen, calls.end[call]);
        }
    }

    private void runOperations(int call, long issued, long seenIssued) {
        for (int op = ops.firstAfter(call), end = ops.firstAfter(call + 1); op < end; op++) {
            if (!ops.isPaging(op)) {
                last = Math.max(last, run(op, call, issued, ops.start[op] - seenIssued));
                lastSeen = Math.max(lastSeen, ops.end[op]);
            }
        }
    }

    private long issue(int call, long seenCost) {
        int previous = graph.previous(call);
        long gap = graph.gap(call) - Math.clamp(graph.gap(call), 0, overheadBeforeNs);
        long start =
                (previous < 0 ? graph.span.start() : callEnds[previous]) + (gap > 0 ? change.gap.of(call, gap) : gap);
        if (change.droppedCalls.get(call)) {
            return start;
        }
        long cost = change.unblockedCalls.get(call) ? Math.min(seenCost, usual.call()) : seenCost;
        return start + change.cost.of(call, Math.max(cost - overheadNs, cost / 2));
    }

    private long finish(int call, long issued) {
        Edges.Lists awaited = graph.edges.awaited;
        if (awaited.from[call] == awaited.from[call + 1]
                || change.droppedCalls.get(call)
                || change.unblockedCalls.get(call)) {
            return issued;
        }
        int binding = graph.isBlocked(call) ? graph.awaited(call) : -1;
        long end = issued;
        for (int i = awaited.from[call]; i < awaited.from[call + 1]; i++) {
            int op = awaited.items.getInt(i);
            long seen = calls.end[call] - ops.end[op];
            end = Math.max(end, opEnds[op] + (op == binding ? seen : Math.min(seen, usual.wake())));
        }
        return end;
    }

    private long run(int op, int call, long issued, long seen) {
        int before = change.detachedOps.get(op) ? -1 : graph.inStream(op);
        if (ops.call[op] >= 0 && change.droppedCalls.get(call)) {
            opEnds[op] = before < 0 ? issued : opEnds[before];
            return opEnds[op];
        }
        boolean isFree = change.rescheduledOps.get(op);
        int binding = bindings[op];
        long pause = isFree ? Math.min(usual.between(), change.longestPauseNs) : usual.between();
        long start = issued + (binding < 0 && !isFree ? seen : Math.min(seen, usual.launch()));
        binding = isFree ? -1 : binding;
        if (before >= 0) {
            start = Math.max(start, after(before, op, binding, pause));
        }
        Edges.Lists across = graph.edges.across;
        for (int i = across.from[op]; i < across.from[op + 1]; i++) {
            start = Math.max(start, after(across.items.getInt(i), op, binding, pause));
        }
        int engine = graph.edges.engineOf(op);
        start = isFree ? Math.max(start, engineFree[engine]) : start;
        opEnds[op] = start + change.duration.of(op, ops.duration(op));
        engineFree[engine] = Math.max(engineFree[engine], opEnds[op]);
        return opEnds[op];
    }

    private long after(int earlier, int op, int binding, long pause) {
        long seen = ops.start[op] - ops.end[earlier];
        return opEnds[earlier] + (earlier == binding ? seen : Math.min(seen, pause));
    }
}
