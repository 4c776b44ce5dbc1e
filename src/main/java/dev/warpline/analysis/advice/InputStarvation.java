package dev.warpline.analysis.advice;

import static dev.warpline.analysis.Figures.count;
import static dev.warpline.analysis.Figures.time;

import dev.warpline.analysis.advice.Finding.Saving;
import dev.warpline.analysis.graph.Change;
import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.HostTime;
import dev.warpline.analysis.graph.Intervals;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The device runs dry while the loop's own thread reads, sleeps or sits in a data loader. */
final class InputStarvation {
    private InputStarvation() {}

    static void check(Trial trial) {
        Graph graph = trial.graph;
        Tally tally = new Tally(graph);
        Map<Integer, Long> cuts = new HashMap<>();
        BitSet starved = new BitSet();
        int[] turns = new int[graph.sites.count()];
        // The wait for the first batch stays, however the rest are fetched.
        int lastKernel = -1;
        int seenKernel = -1;
        for (int call = 0, op = 0; call < trial.calls.count; call++) {
            for (; op < trial.ops.firstAfter(call); op++) {
                lastKernel = trial.ops.type(op).isKernel() ? op : lastKernel;
            }
            long input = lastKernel < 0 ? 0 : inputBefore(trial, call, null);
            if (input == 0) {
                continue;
            }
            int site = trial.calls.site[call];
            turns[site] += lastKernel != seenKernel ? 1 : 0;
            seenKernel = lastKernel;
            // A thread that sleeps while the device works is polling it, or costs nothing.
            long cut = Math.min(input, trial.idleWithin(graph.gapStart(call), trial.calls.start[call]));
            if (turns[site] > 1 && cut > 0) {
                cuts.put(call, cut);
            }
        }
        cuts.keySet().stream()
                .filter(call -> turns[trial.calls.site[call]] >= Trial.LOOP)
                .forEach(starved::set);
        if (starved.isEmpty()) {
            return;
        }
        starved.stream().forEach(call -> inputBefore(trial, call, tally));
        Change change = new Change();
        change.gap = (call, gap) -> starved.get(call) ? gap - cuts.getOrDefault(call, 0L) : gap;
        String fix = switch (trial.framework(tally.worst())) {
            case PYTORCH -> "Load in the background: give DataLoader more num_workers, and persistent_workers=True.";
            case TENSORFLOW -> "End the tf.data pipeline with prefetch, and give its maps num_parallel_calls.";
            default -> "Fetch the next inputs on other threads while this one is being worked on.";
        };
        trial.advise(
                "input",
                tally,
                Saving.of(trial.saving(change)),
                "keeps the GPU waiting for input",
                "The loop read, slept or loaded data for " + time(tally.time()) + ", in "
                        + count(starved.cardinality(), "pause") + " that left the GPU idle.",
                fix);
    }

    private static long inputBefore(Trial trial, int call, @Nullable Tally tally) {
        if (trial.graph.gap(call) <= Trial.DISPATCH_NS || trial.explained.get(call) || trial.graph.isBystander(call)) {
            return 0;
        }
        Intervals startingUp = trial.host.startingUp(trial.calls.caller(call).process());
        long[] total = {0};
        trial.host.splitGap(call, (from, to, state, site) -> {
            if (state == HostTime.State.INPUT && startingUp.within(from, to) == 0) {
                total[0] += to - from;
                if (tally != null) {
                    tally.add(site, from, to);
                }
            }
        });
        return total[0];
    }
}
