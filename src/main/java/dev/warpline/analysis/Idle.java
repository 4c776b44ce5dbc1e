package dev.warpline.analysis;

import dev.warpline.analysis.graph.Calls;
import dev.warpline.analysis.graph.Catalog;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.HostTime;
import dev.warpline.analysis.graph.Operations;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/** Gives every moment at which a device did nothing a cause, by asking why its next operation had not started. */
public final class Idle {
    /** Takes the pieces of the gaps. Each device's come in order of time, and tile its idle time. */
    @FunctionalInterface
    public interface Visitor {
        /**
         * Takes one piece.
         *
         * @param gpu an index into {@link Operations#gpus}
         * @param site an index into {@link Graph#sites}
         * @param call the call that the host was in, on its way to, or had made last; -1 if none is known
         */
        void accept(int gpu, long start, long end, Cause cause, int site, int call);
    }

    private final Graph graph;
    private final Calls calls;
    private final Operations ops;
    private final HostTime host;
    private final Visitor visitor;
    private final Span clip;
    private final Cause.Visitor hostVisitor = (_, to, cause, site) -> reach(to, cause, site);
    private final Cause.Visitor emitter = this::emit;
    private final boolean asOne;
    private final boolean mayBeOutranked;
    private final IntArrayList chain = new IntArrayList();

    // The gap being explained.
    private int gpu;
    private long reached;
    private long gapEnd;
    /** After an untraced time, work launched in it may keep the device busy until the next traced operation. */
    private long tracedUntil;

    private long process;
    private int followed;

    private Idle(Chunk chunk, boolean asOne, Visitor visitor) {
        this.asOne = asOne;
        this.visitor = visitor;
        graph = chunk.graph();
        host = chunk.host();
        mayBeOutranked = host.mayOutrank();
        clip = chunk.clip();
        calls = graph.calls;
        ops = graph.ops;
    }

    public static void ofEachDevice(Chunk chunk, Visitor visitor) {
        new Idle(chunk, false, visitor).sweep();
    }

    /** The times at which all devices were idle, given as device 0's. */
    public static void ofAllDevices(Chunk chunk, Visitor visitor) {
        new Idle(chunk, true, visitor).sweep();
    }

    private void sweep() {
        int[] last = new int[asOne ? 1 : ops.gpus.size()];
        Arrays.fill(last, -1);
        for (int op : ops.byStart) {
            gpu = asOne ? 0 : ops.stream(op).gpu();
            long busyUntil = last[gpu] < 0 ? Long.MIN_VALUE : ops.end[last[gpu]];
            if (busyUntil < ops.start[op]
                    && open(last[gpu], ops.start[op], ops.stream(op).process())) {
                explainWaitFor(op);
            }
            last[gpu] = ops.end[op] > busyUntil ? op : last[gpu];
        }
        for (gpu = 0; gpu < last.length; gpu++) {
            long owner = last[gpu] >= 0
                    ? ops.stream(last[gpu]).process()
                    : asOne ? Catalog.ANY_PROCESS : ops.gpus.get(gpu).process();
            if (open(last[gpu], graph.span.end(), owner)) {
                explainEnding();
            }
        }
    }

    private boolean open(int lastToEnd, long until, long owner) {
        process = owner;
        followed = -1;
        reached = lastToEnd < 0 ? graph.span.start() : Math.max(graph.span.start(), ops.end[lastToEnd]);
        gapEnd = Math.min(until, graph.span.end());
        tracedUntil = mayBeOutranked ? host.tracedUntil(owner, reached, gapEnd) : gapEnd;
        return Math.max(reached, clip.start()) < Math.min(gapEnd, clip.end());
    }

    private void explainWaitFor(int op) {
        int call = ops.call[op];
        if (call < 0) {
            if (ops.isPaging(op)) {
                explainPaging(op);
            }
            reach(gapEnd, Cause.UNKNOWN, ops.site[op]);
            return;
        }
        followHost(call);
        followed = call;
        int binding = graph.boundBy(op, call);
        if (binding >= 0 && ops.stream[binding] != ops.stream[op]) {
            reach(ops.end[binding], Cause.STREAM, ops.site[op]);
        }
        reach(gapEnd, ops.type(op).isTransfer() ? Cause.COPY : Cause.LAUNCH, ops.site[op]);
    }

    /** Pages move because the host touched them, on its way to its next call. */
    private void explainPaging(int op) {
        int next = graph.callBefore(op) + 1;
        if (next < calls.count) {
            followHost(next);
        }
    }

    private void explainEnding() {
        int last = lastCall(false);
        last = last >= 0 ? last : lastCall(true);
        if (last >= 0) {
            followHost(last);
            followed = last;
            reach(calls.end[last], causeOf(last), calls.site[last]);
            host.splitAfter(last, gapEnd, hostVisitor);
        } else {
            host.splitWithoutCalls(process, reached, gapEnd, hostVisitor);
        }
    }

    private int lastCall(boolean ofAnyThread) {
        int last = calls.count - 1;
        while (last >= 0
                && ((!ofAnyThread && graph.isNonLaunching(last))
                        || (process != Catalog.ANY_PROCESS && calls.caller(last).process() != process))) {
            last--;
        }
        return last;
    }

    /** Explains the gap up to the start of a call, by what the host did on its way there. */
    private void followHost(int target) {
        chain.clear();
        for (int call = target; call >= 0 && calls.start[call] > reached; call = graph.previous(call)) {
            chain.add(call);
        }
        for (int i = chain.size() - 1; i >= 0 && reached < gapEnd; i--) {
            int previous = graph.previous(chain.getInt(i));
            if (previous >= 0) {
                followed = previous;
                reach(Math.min(calls.end[previous], calls.start[target]), causeOf(previous), calls.site[previous]);
            }
            followed = chain.getInt(i);
            host.splitGap(followed, hostVisitor);
        }
    }

    private Cause causeOf(int call) {
        Calls.Function function = calls.function(call);
        int launched = ops.launchedBy(call);
        if (function.managesMemory()) {
            return Cause.ALLOCATE;
        }
        if (launched >= 0 && ops.type(launched).isTransfer()) {
            return Cause.COPY;
        }
        return function.waits() || graph.isBlocked(call) ? Cause.WAIT : launched >= 0 ? Cause.LAUNCH : Cause.CALL;
    }

    private void reach(long time, Cause cause, int site) {
        advance(Math.min(time, tracedUntil), cause, site);
        if (time > tracedUntil) {
            advance(gapEnd, Cause.NOT_TRACED, 0);
        }
    }

    private void advance(long target, Cause cause, int site) {
        if (target <= reached) {
            return;
        }
        long from = Math.max(reached, clip.start());
        long to = Math.min(target, clip.end());
        if (mayBeOutranked) {
            host.outrank(process, asOne ? -1 : gpu, from, to, cause, site, emitter);
        } else if (from < to) {
            emit(from, to, cause, site);
        }
        reached = target;
    }

    private void emit(long from, long to, Cause cause, int site) {
        visitor.accept(gpu, from, to, cause, site, followed);
    }
}
