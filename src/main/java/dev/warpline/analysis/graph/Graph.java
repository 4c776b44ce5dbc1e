package dev.warpline.analysis.graph;

import dev.warpline.analysis.Span;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A trace's calls and operations, and what each had to wait for. It takes about 60 bytes an event.
 *
 * <p>A call starts some time after the one before it on the host, takes its own time, and may then wait for operations.
 * An operation starts after its launch and after other operations. Of the things that an event waited for, the last
 * <em>binds</em> it: the delay seen after that one is real, and the others are taken to need only the usual delay.
 */
public final class Graph {

    private static final int MIN_BLOCKING_LAUNCHES = 20;
    private static final double BLOCKING_SHARE = 0.98;

    /**
     * The tables, in any order. Rows name calls by the order in which those were added.
     *
     * @param lastProcess for a chunk that others follow, the one that ends the trace; else any
     */
    public record Parts(
            Span span, Calls calls, Operations ops, Links links, Sites sites, long cutNs, long lastProcess) {
        public Parts(Span span, Calls calls, Operations ops, Links links, Sites sites) {
            this(span, calls, ops, links, sites, Long.MIN_VALUE, Catalog.ANY_PROCESS);
        }
    }

    public final Span span;
    public final Calls calls;
    public final Operations ops;
    public final Sites sites;
    public final Latencies usual;
    /** Whether each kernel had ended when its launch returned, as under CUDA_LAUNCH_BLOCKING. */
    public final boolean launchesBlock;
    /** Whether the source says what its waits were for. If not, that is inferred from the times. */
    public final boolean hasLinks;

    final Edges edges;
    final long lastProcess;
    private final long cutNs;
    private final Lanes lanes;
    private final BitSet blocked = new BitSet();
    private @Nullable Intervals busy;

    /**
     * Orders the tables in place, and works out the edges.
     *
     * @param known the usual delays, or null to measure them
     */
    public Graph(Parts parts, @Nullable Latencies known) {
        span = parts.span;
        cutNs = parts.cutNs;
        lastProcess = parts.lastProcess;
        calls = parts.calls;
        ops = parts.ops;
        sites = parts.sites;
        int[] callNumbers = calls.arrange();
        ops.arrange(calls, callNumbers);
        parts.links.arrange(callNumbers);
        hasLinks = parts.links.count > 0;
        launchesBlock = launchesBlock(calls, ops);
        lanes = new Lanes(calls, ops);
        edges = new Edges(calls, ops, parts.links, launchesBlock);
        usual = known != null ? known : Latencies.of(calls, ops, edges);
        for (int call = 0; call < calls.count; call++) {
            int last = latest(ops, edges.awaited, call);
            if (last >= 0
                    && ops.end[last] + usual.wake()
                            > calls.start[call] + Math.min(calls.duration(call), usual.call())) {
                blocked.set(call);
            }
        }
    }

    private static boolean launchesBlock(Calls calls, Operations ops) {
        long launches = 0;
        long inside = 0;
        for (int op = 0; op < ops.count; op++) {
            if (ops.call[op] >= 0 && ops.type(op).isKernel()) {
                launches++;
                inside += ops.end[op] <= calls.end[ops.call[op]] ? 1 : 0;
            }
        }
        return launches >= MIN_BLOCKING_LAUNCHES && inside >= BLOCKING_SHARE * launches;
    }

    /** The operation of a row's list that ends last, or -1. */
    static int latest(Operations ops, Edges.Lists lists, int row) {
        int last = -1;
        for (int i = lists.from[row]; i < lists.from[row + 1]; i++) {
            int op = lists.items.getInt(i);
            last = last < 0 || ops.end[op] > ops.end[last] ? op : last;
        }
        return last;
    }

    /** Whether it began in an earlier chunk, where it is counted. Each chunk has only its own part of it. */
    public boolean isCarried(int op) {
        return ops.start[op] < cutNs;
    }

    /** The call before this one on the host, or -1. */
    public int previous(int call) {
        return lanes.previous[call];
    }

    /** Whether its thread launches nothing, and works beside those that do. */
    public boolean isNonLaunching(int call) {
        return lanes.nonLaunchingCalls.get(call);
    }

    /** When the host came out of the call before. */
    public long gapStart(int call) {
        return previous(call) < 0 ? span.start() : calls.end[previous(call)];
    }

    /** The time that the host spent in its own code before the call. */
    public long gap(int call) {
        return calls.start[call] - gapStart(call);
    }

    /** The last to end of the operations that the call could not return without, or -1. */
    public int awaited(int call) {
        return latest(ops, edges.awaited, call);
    }

    /** Whether the call returned when it did because of {@link #awaited}. */
    public boolean isBlocked(int call) {
        return blocked.get(call);
    }

    /** The part of a call that is not waiting. */
    public long cost(int call) {
        return isBlocked(call) ? Math.min(calls.duration(call), usual.call()) : calls.duration(call);
    }

    /** When a call had handed its work over. Before the first call, this is the start of the trace. */
    long issued(int call) {
        return call < 0 ? span.start() : calls.start[call] + cost(call);
    }

    /** The operation before this one in its stream, or -1. */
    public int inStream(int op) {
        return edges.inStream[op];
    }

    /** The operation that binds this one, or -1 if its launch does. It follows the call {@code after}. */
    public int boundBy(int op, int after) {
        int last = latest(ops, edges.across, op);
        int before = edges.inStream[op];
        last = last < 0 || (before >= 0 && ops.end[before] >= ops.end[last]) ? before : last;
        return last >= 0 && ops.end[last] + usual.between() >= issued(after) + usual.launch() ? last : -1;
    }

    /** The call that launched the operation or, failing that, the last before it; -1 if there is none. */
    public int callBefore(int op) {
        return ops.call[op] >= 0 ? ops.call[op] : Order.firstAbove(ops::firstAfter, 0, calls.count, op) - 1;
    }

    /** When any device was working. */
    public synchronized Intervals busy() {
        if (busy == null) {
            busy = new Intervals();
            for (int op : ops.byStart) {
                busy.add(ops.start[op], ops.end[op]);
            }
        }
        return busy;
    }
}
