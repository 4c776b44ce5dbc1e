package dev.warpline.analysis.advice;

import static dev.warpline.analysis.Figures.count;
import static dev.warpline.analysis.Figures.time;

import dev.warpline.analysis.advice.Finding.Saving;
import dev.warpline.analysis.graph.Calls;
import dev.warpline.analysis.graph.Change;
import dev.warpline.analysis.graph.IntList;
import dev.warpline.analysis.graph.Operations;
import java.util.Arrays;
import java.util.BitSet;

/** Stretches of kernels that each end before the host has launched the next. */
final class LaunchBound {
    private static final int SHORTEST_STRETCH = 10;
    private static final int FEWEST_LAUNCHES = 200;
    private static final double LEAST_IDLE_SHARE = 0.2;
    /** Between the kernels of a CUDA graph. */
    private static final long GRAPH_PAUSE_NS = 300;

    private final Trial trial;
    private final Calls calls;
    private final Operations ops;
    private final Tally tally;
    private final int[] launchesByType;
    /** The calls of the stretches, but for the first of each. */
    private final BitSet merged = new BitSet();

    private final Change change = new Change();
    private long kernelNs;
    private long hostNs;

    private LaunchBound(Trial trial) {
        this.trial = trial;
        calls = trial.calls;
        ops = trial.ops;
        tally = new Tally(trial.graph);
        launchesByType = new int[ops.types.size()];
        Arrays.stream(ops.type).forEach(type -> launchesByType[type]++);
    }

    static void check(Trial trial) {
        LaunchBound rule = new LaunchBound(trial);
        BitSet seen = new BitSet();
        IntList stretch = new IntList();
        for (int last = trial.calls.count - 1; last >= 0 && !trial.graph.launchesBlock; last--) {
            stretch.clear();
            for (int call = last; call >= 0 && !seen.get(call) && rule.fits(call); call = trial.graph.previous(call)) {
                seen.set(call);
                stretch.add(call);
                if (trial.graph.gap(call) > Trial.DISPATCH_NS) {
                    break;
                }
            }
            if (stretch.size() >= SHORTEST_STRETCH) {
                rule.add(stretch);
            }
        }
        if (rule.tally.count() >= FEWEST_LAUNCHES) {
            rule.advise();
        }
    }

    /** Whether a graph could hold the call. Only work that repeats is worth capturing. */
    private boolean fits(int call) {
        Calls.Function function = calls.function(call);
        int op = ops.launchedBy(call);
        return function.role() == Calls.Role.OTHER
                && !function.waits()
                && !trial.explained.get(call)
                && !trial.graph.isBystander(call)
                && (op < 0 || (!ops.type(op).isTransfer() && launchesByType[ops.type[op]] >= Trial.LOOP));
    }

    /** The stretch comes last call first. */
    private void add(IntList stretch) {
        long from = calls.start[stretch.get(stretch.size() - 1)];
        long to = calls.end[stretch.get(0)];
        if (trial.idleWithin(from, to) < LEAST_IDLE_SHARE * (double) (to - from)) {
            return;
        }
        hostNs += to - from;
        for (int i = 0; i < stretch.size() - 1; i++) {
            int call = stretch.get(i);
            int op = ops.launchedBy(call);
            merged.set(call);
            if (op >= 0) {
                change.rescheduledOps.set(op);
                kernelNs += ops.duration(op);
                tally.add(calls.site[call], trial.graph.gapStart(call), calls.end[call]);
            }
        }
    }

    /** The saving with one launch in {@code every} gone. */
    private long savingWithout(int every, Framework framework) {
        // Between a C program's launches there may be work of its own, which stays.
        long dispatch = framework.dispatches() ? Trial.DISPATCH_NS : trial.graph.usual.call();
        change.gap = (call, gap) -> merged.get(call) && call % every == 0 ? Math.max(0, gap - dispatch) : gap;
        change.cost = (call, cost) -> merged.get(call) && call % every == 0 ? 0 : cost;
        return trial.saving(change);
    }

    /** What is saved here is the host's time per launch, of which recording may take twice the share allowed for. */
    private long doubt() {
        Change cheaper = new Change();
        cheaper.gap = (call, gap) -> merged.get(call) ? gap - Math.min(gap, trial.graph.usual.call()) / 2 : gap;
        cheaper.cost = (call, cost) -> merged.get(call) ? cost - cost / 4 : cost;
        return trial.saving(cheaper);
    }

    private void advise() {
        Framework framework = trial.framework(tally.worst());
        change.longestPauseNs = GRAPH_PAUSE_NS;
        long most = savingWithout(1, framework);
        boolean hasGraphs =
                framework == Framework.PYTORCH || framework == Framework.CUPY || framework == Framework.CUDA;
        String fix = switch (framework) {
            case PYTORCH ->
                "Capture the step in a torch.cuda.CUDAGraph, or torch.compile(mode=\"reduce-overhead\") it.";
            case JAX -> "Put the whole loop under one jax.jit, with jax.lax.scan.";
            case TENSORFLOW -> "Put the step under tf.function(jit_compile=True).";
            case CUPY -> "Capture the step with Stream.begin_capture and launch the graph, or use cupy.fuse.";
            case OPENCL, PYOPENCL -> "Give each launch more work: fuse the kernels, or move the loop into one.";
            case CUDA -> "Capture the launches in a CUDA graph and replay it, or fuse the kernels.";
        };
        trial.advise(
                "launch-bound",
                tally,
                hasGraphs ? new Saving(most, most - doubt(), most) : Saving.between(savingWithout(2, framework), most),
                "launches kernels more slowly than the GPU runs them",
                count(tally.count(), "launch") + " took the host " + time((double) hostNs / (double) tally.count())
                        + " each, for " + time((double) kernelNs / (double) tally.count()) + " of work on the GPU.",
                fix);
    }
}
