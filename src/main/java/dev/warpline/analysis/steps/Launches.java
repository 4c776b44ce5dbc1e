package dev.warpline.analysis.steps;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.Intervals;
import dev.warpline.analysis.graph.Numbering;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.graph.Order;
import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.stream.IntStream;

/** What one process launched in a chunk, in order. */
final class Launches {
    // The low bits of a symbol.
    /** The host had just waited. */
    static final long WAITED = 1;
    /** It is the first of its chunk, so it may have followed a wait. */
    static final long FIRST = 2;
    /** It is a copy to or from the host. */
    static final long TRANSFER = 4;

    final Span span;
    final Intervals busy;
    final int count;
    /** The same for launches of the same work and size from the same stack. */
    final long[] symbols;

    final long[] times;
    final long[] durations;
    /** When all before each was done. One more entry is for them all. */
    final long[] doneBefore;
    /** @param frames a hash of the frames of each of {@link Operations#stack}, since one stack may have several ids */
    Launches(Chunk chunk, long process, Int2LongMap frames) {
        Graph graph = chunk.graph();
        Operations ops = graph.ops;

        span = graph.span;
        busy = graph.busy();
        IntArrayList own = new IntArrayList();
        for (int op = 0; op < ops.count; op++) {
            if (ops.stream(op).process() == process && !ops.isPaging(op)) {
                own.add(op);
            }
        }
        symbols = new long[own.size()];
        times = new long[own.size()];
        durations = new long[own.size()];
        doneBefore = new long[own.size() + 1];
        doneBefore[0] = Long.MIN_VALUE;
        int next = 0;
        for (int place = 0; place < own.size(); place++) {
            int op = own.getInt(place);
            long done = Math.max(doneBefore[next], ops.end[op]);
            if (!graph.isCarried(op)) {
                symbols[next] = symbolOf(graph, op, frames.get(ops.stack[op]));
                times[next] = ops.call[op] < 0 ? ops.start[op] : graph.calls.start[ops.call[op]];
                durations[next] = ops.duration(op);
                next++;
            }
            doneBefore[next] = done;
        }
        count = next;
    }

    private static long symbolOf(Graph graph, int op, long stack) {
        Operations ops = graph.ops;
        int before = ops.call[op] < 0 ? -1 : graph.previous(ops.call[op]);
        boolean waited = before >= 0
                && ops.launchedBy(before) < 0
                && graph.calls.function(before).waits();
        boolean leads = op == 0 || ops.call[op] != ops.call[op - 1];
        long work = Numbering.pair(Numbering.pair(ops.type[op], stack), ops.bytes[op]);
        return work << 3
                | (ops.type(op).isTransfer() ? TRANSFER : 0)
                | (leads && waited ? WAITED : 0)
                | (op == 0 ? FIRST : 0);
    }

    /** Leaves out an autotuner's trials: what is launched only while the process compiles. */
    int[] withoutTrials(Intervals compiling) {
        LongOpenHashSet real = new LongOpenHashSet();
        for (int i = 0; i < count; i++) {
            if (compiling.within(times[i] - 1, times[i]) == 0) {
                real.add(symbols[i]);
            }
        }
        return IntStream.range(0, count).filter(i -> real.contains(symbols[i])).toArray();
    }

    /** Whether one call launched all that have the symbol, as a graph does its layers. */
    boolean comeAtOnce(long symbol) {
        return IntStream.range(0, count)
                        .filter(i -> symbols[i] == symbol)
                        .mapToLong(i -> times[i])
                        .distinct()
                        .limit(2)
                        .count()
                == 1;
    }

    /** How many came before the time. */
    int before(long time) {
        return Order.firstAbove(i -> times[i], 0, count, time - 1);
    }
}
