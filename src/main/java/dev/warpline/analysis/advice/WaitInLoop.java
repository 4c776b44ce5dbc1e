package dev.warpline.analysis.advice;

import static dev.warpline.analysis.Figures.count;
import static dev.warpline.analysis.Figures.time;

import dev.warpline.analysis.advice.Finding.Saving;
import dev.warpline.analysis.graph.Calls;
import dev.warpline.analysis.graph.Change;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.graph.Operations.Engine;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/** The host waits for the device in every turn of a loop, so the two take turns instead of working side by side. */
final class WaitInLoop {
    /** If the worst line alone gives this much of what all lines give, the others are not worth the trouble. */
    private static final double NEARLY_ALL = 0.8;

    private static final double ALTERNATING_SHARE = 0.4;

    private WaitInLoop() {}

    static void check(Trial trial) {
        Calls calls = trial.calls;
        int[] counts = new int[trial.graph.sites.count()];
        int[] last = new int[counts.length];
        Arrays.fill(last, -1);
        BitSet waits = new BitSet();
        for (int call = 0; call < calls.count; call++) {
            int site = calls.site[call];
            if (isWait(trial, call)) {
                // A line's last wait stays: the result is needed in the end.
                if (last[site] >= 0) {
                    waits.set(last[site]);
                }
                counts[site] += last[site] < 0 || launchesBetween(trial.ops, last[site], call) ? 1 : 0;
                last[site] = call;
            }
        }
        Change all = new Change();
        waits.stream().filter(call -> counts[calls.site[call]] >= Trial.LOOP).forEach(all.unblockedCalls::set);
        long saving = all.unblockedCalls.isEmpty() ? 0 : trial.saving(all);
        if (!trial.matters(saving)) {
            return;
        }
        // Waits hide each other: with one gone, the next holds the host instead.
        int worst = tallyOf(trial, all).worst();
        Change one = new Change();
        all.unblockedCalls.stream().filter(call -> calls.site[call] == worst).forEach(one.unblockedCalls::set);
        long alone = one.unblockedCalls.equals(all.unblockedCalls) ? saving : trial.saving(one);
        boolean isEnough = alone >= NEARLY_ALL * (double) saving && trial.matters(alone);
        advise(trial, isEnough ? one : all, isEnough ? alone : saving, counts[worst]);
    }

    private static boolean isWait(Trial trial, int call) {
        if (trial.graph.awaited(call) < 0 || trial.explained.get(call) || trial.graph.isBystander(call)) {
            return false;
        }
        int own = trial.ops.launchedBy(call);
        if (own < 0) {
            return trial.isPlainWait(call);
        }
        // A long call during which the device does nothing is at work itself, as a first map is.
        long idle = trial.idleWithin(trial.calls.start[call], trial.calls.end[call]);
        return trial.graph.awaited(call) == own
                && !trial.ops.type(own).isKernel()
                && idle <= Math.max(Trial.DISPATCH_NS, trial.calls.duration(call) / 2);
    }

    private static boolean launchesBetween(Operations ops, int earlier, int later) {
        for (int op = ops.firstAfter(earlier + 1); op < ops.firstAfter(later); op++) {
            if (ops.type(op).isKernel()) {
                return true;
            }
        }
        return false;
    }

    private static Tally tallyOf(Trial trial, Change change) {
        Calls calls = trial.calls;
        Tally tally = new Tally(trial.graph);
        change.unblockedCalls.stream().forEach(call -> tally.add(calls.site[call], calls.start[call], calls.end[call]));
        return tally;
    }

    private static void advise(Trial trial, Change change, long saving, int turns) {
        Tally tally = tallyOf(trial, change);
        int site = tally.worst();
        int[] waits = change.unblockedCalls.stream()
                .filter(call -> trial.calls.site[call] == site)
                .toArray();
        int[] streams = Arrays.stream(waits)
                .map(call -> trial.ops.stream[trial.graph.awaited(call)])
                .toArray();
        long switches = IntStream.range(1, streams.length)
                .filter(i -> streams[i] != streams[i - 1])
                .count();
        int longest = Arrays.stream(waits)
                .reduce((one, other) -> trial.calls.duration(other) > trial.calls.duration(one) ? other : one)
                .orElseThrow();
        String evidence = trial.calls.function(longest).name() + " held the host for " + time(tally.time())
                + ", and the GPU had nothing queued after each.";
        Framework framework = trial.framework(site);
        if (switches >= ALTERNATING_SHARE * streams.length) {
            String noun = framework.isOpenCl() ? "queue" : "stream";
            trial.advise(
                    OneStream.KIND,
                    tally,
                    Saving.of(saving),
                    "makes " + count(Arrays.stream(streams).distinct().count(), noun) + " take turns",
                    evidence,
                    "Give every " + noun + " its work first, and wait for them all at the end.");
        } else {
            trial.advise(
                    "wait-in-loop",
                    tally,
                    Saving.of(saving),
                    "waits for the GPU " + Trial.TIMES,
                    turns,
                    evidence,
                    fix(framework, copyAt(trial, longest)));
        }
    }

    /** The direction of the copy that the wait is for, or COMPUTE if it is for none. */
    private static Engine copyAt(Trial trial, int wait) {
        int op = trial.graph.awaited(wait);
        return trial.ops.site[op] == trial.calls.site[wait] ? trial.ops.type(op).engine() : Engine.COMPUTE;
    }

    private static String fix(Framework framework, Engine copy) {
        if (copy == Engine.UPLOAD) {
            return switch (framework) {
                case PYTORCH -> "Make the tensor on the device, or copy it from pinned memory with non_blocking=True.";
                case OPENCL, PYOPENCL -> "Make the write non-blocking, and keep its source until its event completes.";
                default -> "Copy asynchronously from pinned memory, or keep the value on the device.";
            };
        }
        if (copy == Engine.COMPUTE) {
            return "Wait once, after the loop: a " + (framework.isOpenCl() ? "queue" : "stream")
                    + " keeps its work in order by itself.";
        }
        return switch (framework) {
            case PYTORCH ->
                "Keep the value on the GPU (total += loss.detach()), and call .item() once or every N steps.";
            case JAX, CUPY, TENSORFLOW -> "Keep the value as a device array, and convert it once or every N steps.";
            case OPENCL, PYOPENCL ->
                "Keep the result on the device, or read it without blocking and use it a turn later.";
            case CUDA ->
                "Keep the result on the device, or cudaMemcpyAsync it to pinned memory and use it a turn later.";
        };
    }
}
