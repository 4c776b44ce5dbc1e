package dev.warpline.analysis.advice;

import static dev.warpline.analysis.Figures.bytes;
import static dev.warpline.analysis.Figures.count;

import dev.warpline.analysis.advice.Finding.Saving;
import dev.warpline.analysis.graph.Calls;
import dev.warpline.analysis.graph.Change;
import dev.warpline.analysis.graph.IntList;
import dev.warpline.analysis.graph.Operations.Engine;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Small copies follow each other, with no kernel between them, where one large copy would do. */
final class SmallCopies {
    static final long SMALL_BYTES = 64 * 1024;

    private static final int SHORTEST_RUN = 4;
    private static final int FEWEST_COPIES = 50;
    /** What one copy of them all manages, packing included. */
    private static final long BYTES_PER_NS = 10;

    private final Trial trial;
    private final Tally tally;
    private final Change change = new Change();
    private final Map<Integer, Long> bytesByFirst = new HashMap<>();
    private final BitSet covered = new BitSet();
    private long bytes;

    private SmallCopies(Trial trial) {
        this.trial = trial;
        tally = new Tally(trial.graph);
    }

    static void check(Trial trial) {
        SmallCopies rule = new SmallCopies(trial);
        BitSet seen = new BitSet();
        IntList run = new IntList();
        for (int call = trial.calls.count - 1; call >= 0; call--) {
            if (!seen.get(call) && rule.smallCopyOf(call) >= 0) {
                int copies = rule.collect(call, run, seen);
                if (copies >= SHORTEST_RUN) {
                    rule.merge(run);
                }
            }
        }
        if (rule.tally.count() >= FEWEST_COPIES) {
            rule.advise();
        }
    }

    private int smallCopyOf(int call) {
        int op = trial.ops.launchedBy(call);
        boolean isSmall = op >= 0
                && trial.ops.type(op).isTransfer()
                && trial.ops.bytes[op] > 0
                && trial.ops.bytes[op] <= SMALL_BYTES
                && trial.calls.function(call).role() != Calls.Role.GRAPH;
        return isSmall ? op : -1;
    }

    /** Lists, last first, the copies that lead up to this one and the waits among them. */
    private int collect(int last, IntList run, BitSet seen) {
        Engine direction = trial.ops.type(smallCopyOf(last)).engine();
        run.clear();
        int copies = 0;
        for (int call = last; call >= 0; call = trial.graph.previous(call)) {
            int op = smallCopyOf(call);
            if (op >= 0 ? trial.ops.type(op).engine() != direction : !trial.isPlainWait(call)) {
                break;
            }
            run.add(call);
            seen.set(call);
            copies += op >= 0 ? 1 : 0;
            if (trial.graph.gap(call) > Trial.DISPATCH_NS) {
                break;
            }
        }
        return copies;
    }

    /** The first copy carries all the bytes. */
    private void merge(IntList run) {
        int first = -1;
        for (int i = run.size() - 1; i >= 0; i--) {
            int call = run.get(i);
            int op = smallCopyOf(call);
            change.droppedCalls.set(call, first >= 0);
            first = first < 0 ? op : first;
            covered.set(call);
            if (op >= 0) {
                bytes += trial.ops.bytes[op];
                bytesByFirst.merge(first, trial.ops.bytes[op], Long::sum);
                tally.add(trial.calls.site[call], trial.calls.start[call], trial.calls.end[call]);
            }
        }
    }

    private void advise() {
        change.gap = (call, gap) -> change.droppedCalls.get(call) ? 0 : gap;
        change.duration = (op, duration) -> trial.ops.type(op).isTransfer()
                ? duration + bytesByFirst.getOrDefault(op, 0L) / BYTES_PER_NS
                : duration;
        String fix = switch (trial.framework(tally.worst())) {
            case PYTORCH -> "torch.stack or torch.cat them first, and move the result with one .to() or .tolist().";
            case JAX, CUPY, TENSORFLOW, PYOPENCL -> "Stack them into one array, and copy that.";
            case OPENCL -> "Gather them into one buffer and copy that, or use clEnqueueWriteBufferRect for rows.";
            case CUDA -> "Gather them into one buffer and copy that, or use cudaMemcpy2D for rows.";
        };
        if (trial.advise(
                "small-copies",
                tally,
                Saving.of(trial.saving(change)),
                "makes many small copies",
                count(tally.count(), "copy") + " of " + bytes((double) bytes / (double) tally.count())
                        + " on average could be " + count(bytesByFirst.size()) + ".",
                fix)) {
            trial.explained.or(covered);
        }
    }
}
