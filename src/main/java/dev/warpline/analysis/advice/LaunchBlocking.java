package dev.warpline.analysis.advice;

import static dev.warpline.analysis.Figures.count;
import static dev.warpline.analysis.Figures.time;

import dev.warpline.analysis.advice.Finding.Saving;
import dev.warpline.analysis.graph.Change;
import dev.warpline.analysis.graph.Operations;

/** Every launch waits for its kernel. */
final class LaunchBlocking {
    private LaunchBlocking() {}

    static void check(Trial trial) {
        if (!trial.graph.launchesBlock) {
            return;
        }
        Operations ops = trial.ops;
        Tally tally = new Tally(trial.graph);
        Change change = new Change();
        for (int op = 0; op < ops.count; op++) {
            int call = ops.call[op];
            if (call >= 0 && ops.type(op).isKernel() && !ops.gpu(op).isHost()) {
                change.unblockedCalls.set(call, trial.graph.isBlocked(call));
                tally.add(ops.site[op], trial.calls.start[call], trial.calls.end[call]);
            }
        }
        boolean isSet = trial.database.number(
                        "SELECT count(*) FROM settings WHERE name = 'CUDA_LAUNCH_BLOCKING' AND value = '1'")
                > 0;
        trial.advise(
                "launch-blocking",
                tally,
                Saving.of(trial.saving(change)),
                "waits for each kernel as it launches it",
                (isSet ? "CUDA_LAUNCH_BLOCKING=1 is set, and " : "As under CUDA_LAUNCH_BLOCKING=1, ")
                        + count(tally.count(), "launch") + " held the host for " + time(tally.time()) + ".",
                "Unset CUDA_LAUNCH_BLOCKING, and Warpline's launch-blocking setting: they are for finding faults.");
    }
}
