package dev.warpline.analysis.graph;

import java.util.function.IntPredicate;

/** The chain of events that the run's length depends on: the last one, what bound that, and so on back to the start. */
public final class CriticalPath {
    /** What a stretch of the path is. */
    public enum Part {
        /** The host's own code, before the call that the segment names. */
        HOST,
        CALL,
        /** The delay before the operation that the segment names. */
        LATENCY,
        OPERATION,
        /** From the end of the awaited work to the return of the call that the segment names. */
        WAKING,
        /** What followed the last event. The segment names the last call, or -1. */
        ENDING;

        public boolean namesOperation() {
            return this == LATENCY || this == OPERATION;
        }
    }

    /** Takes the segments, last first. They tile the graph's span. */
    @FunctionalInterface
    public interface Visitor {
        /**
         * Takes one segment.
         *
         * @param row the number of a call or of an operation, as the part says
         */
        void accept(long start, long end, Part part, int row);
    }

    private final Graph graph;
    private final Visitor visitor;
    private long reached;

    private CriticalPath(Graph graph, Visitor visitor) {
        this.graph = graph;
        this.visitor = visitor;
        reached = graph.span.end();
    }

    public static void walk(Graph graph, Visitor visitor) {
        new CriticalPath(graph, visitor).walk();
    }

    private void walk() {
        Calls calls = graph.calls;
        Operations ops = graph.ops;
        // No edge joins two processes, so the path stays in the one that ends the trace wherever that has work.
        int call = lastCall(graph.lastProcess);
        int op = lastOperation(graph.lastProcess);
        if (call < 0 && op < 0) {
            call = lastCall(Catalog.ANY_PROCESS);
            op = lastOperation(Catalog.ANY_PROCESS);
        }
        if (op >= 0 && (call < 0 || ops.end[op] > calls.end[call])) {
            reach(ops.end[op], Part.ENDING, call);
            call = throughOperations(op);
        } else {
            reach(call < 0 ? graph.span.start() : calls.end[call], Part.ENDING, call);
            call = throughWait(call);
        }
        while (call >= 0) {
            reach(calls.start[call], Part.CALL, call);
            reach(graph.gapStart(call), Part.HOST, call);
            call = throughWait(graph.previous(call));
        }
    }

    private int lastCall(long process) {
        Calls calls = graph.calls;
        return lastToEnd(
                calls.end,
                calls.count,
                call -> !graph.isNonLaunching(call)
                        && (process == Catalog.ANY_PROCESS || calls.caller(call).process() == process));
    }

    private int lastOperation(long process) {
        Operations ops = graph.ops;
        return lastToEnd(
                ops.end,
                ops.count,
                op -> !ops.isPaging(op)
                        && (process == Catalog.ANY_PROCESS || ops.stream(op).process() == process));
    }

    /** -1 if none qualifies. It looks from the back, where few rows get as far as the test. */
    private static int lastToEnd(long[] ends, int count, IntPredicate qualifies) {
        int last = -1;
        for (int row = count - 1; row >= 0; row--) {
            if ((last < 0 || ends[row] > ends[last]) && qualifies.test(row)) {
                last = row;
            }
        }
        return last;
    }

    /** From a call's return to the call whose own time lies on the path. */
    private int throughWait(int call) {
        if (call < 0 || !graph.isBlocked(call)) {
            return call;
        }
        int awaited = graph.awaited(call);
        reach(graph.ops.end[awaited], Part.WAKING, call);
        return throughOperations(awaited);
    }

    private int throughOperations(int last) {
        for (int op = last; ; ) {
            int call = graph.callBefore(op);
            int binding = graph.boundBy(op, call);
            reach(graph.ops.start[op], Part.OPERATION, op);
            reach(binding < 0 ? graph.issued(call) : graph.ops.end[binding], Part.LATENCY, op);
            if (binding < 0) {
                return call;
            }
            op = binding;
        }
    }

    private void reach(long time, Part part, int row) {
        long start = Math.max(time, graph.span.start());
        if (start < reached) {
            visitor.accept(start, reached, part, row);
            reached = start;
        }
    }
}
