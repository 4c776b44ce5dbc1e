package dev.warpline.analysis.advice.step;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.advice.Finding;
import dev.warpline.analysis.advice.Fix;
import dev.warpline.analysis.graph.Site;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** PyTorch's data loader as a producer, and the loop as its consumer: the slower of the two sets the step. */
final class Loader {
    /** Batches take uneven times, so the workers should be this much faster than the loop. */
    private static final double HEADROOM = 2;

    /** How many times workers must have started afresh for that to count as each epoch's. */
    private static final int RESTARTS = 3;

    /** The share of loading that goes to looking samples up and stacking them, where there is nothing else to it. */
    private static final double INDEXING = 0.6;

    private static final Pattern LOOK_UP = Pattern.compile("return( ?[\\w.]++\\[\\w++],?)++");

    private Loader() {}

    /** Returns whether the loader's workers set the pace. */
    static boolean check(Step step, Consumer<Proposal> out) {
        List<Activity> loading = Step.select(step.main, one -> one.isInside("torch/utils/data/"));
        // The loop may wait for other input too.
        double waitNs = Math.min(step.time(Cause.INPUT), 1.5 * Timed.total(loading));
        if (waitNs < Proposal.MIN_SHARE * step.ns) {
            return false;
        }
        List<Activity> pool = Step.select(step.activities, one -> one.isMain() && one.isInside("_worker_loop"));
        List<Span> lives = Timed.grouped(pool, Activity::process).stream()
                .map(Activity::spanOf)
                .toList();
        long ranks = step.period.processes();
        long workers = Math.ceilDiv(mostAtOnce(lives), ranks);
        List<Activity> making =
                workers == 0 ? loading : Step.select(pool, one -> one.isReady() || one.isInside("_utils/fetch"));
        double batchNs = Timed.total(making) / (double) (workers == 0 ? 1 : ranks);
        double loopNs = Math.max(1, step.ns - waitNs);
        double beforeNs =
                workers == 0 ? step.ns : Math.max(step.ns, step.period.facts().real("sustained_ns"));
        // A worker that sleeps or reads needs no core.
        double computing = Timed.total(Step.select(making, Activity::isReady)) / Math.max(1, Timed.total(making));
        long cores = step.count("cores");
        long room = cores == 0
                ? Long.MAX_VALUE
                : (long) ((double) Math.max(1, cores / ranks - 1) / Math.max(0.1, computing));
        long needed = Math.max(workers + 1, (long) Math.ceil(HEADROOM * batchNs / loopNs));
        long advised = Math.min(needed, room);
        Fix fix;
        double afterNs;
        // Workers that stay would only fetch.
        double keptNs = Math.max(
                loopNs + waitNs / 4,
                Timed.total(Step.select(pool, one -> one.isInside("_utils/fetch"))) / (double) (workers * ranks));
        if (workers == 0 && Timed.total(Step.select(loading, Loader::onlyIndexes)) > INDEXING * batchNs) {
            fix = Fix.SLICE_BATCHES;
            afterNs = loopNs + waitNs / 10;
        } else if (workers > 0 && lives.size() >= RESTARTS * workers * ranks && keptNs < loopNs + waitNs / 2) {
            fix = Fix.KEEP_WORKERS;
            afterNs = keptNs;
        } else if (advised > workers) {
            fix = Fix.PREFETCH_INPUT;
            afterNs = Math.max(loopNs, batchNs / (double) advised);
        } else {
            fix = Fix.CHEAPEN_SAMPLES;
            afterNs = Math.max(loopNs, beforeNs / 2);
        }
        Site slowest = Timed.line(making);
        List<Share> waits = step.shares(Cause.INPUT);
        Proposal proposal = new Proposal(step, fix, waits, beforeNs - afterNs)
                .outOf(beforeNs)
                .with("workers", workers)
                .with("value", advised)
                .with("cores", cores)
                .with("batch_ns", batchNs)
                .with("loop_ns", loopNs)
                .with(
                        "uses_device",
                        !step.work(one -> one.isInside("torch/utils/data/")).isEmpty())
                .with("slowest_line", slowest.isAt(Timed.line(waits)) ? "" : slowest.label())
                .explaining(Finding.Kind.INPUT, Finding.Kind.HOST_WORK);
        boolean setsPace = workers > 0 && fix != Fix.KEEP_WORKERS && batchNs / (double) workers > loopNs;
        if (setsPace) {
            // A faster loop would only wait longer for them.
            proposal.explaining(Finding.Kind.values());
        }
        out.accept(fix == Fix.CHEAPEN_SAMPLES ? proposal.at(slowest).rough() : proposal);
        return setsPace;
    }

    private static boolean onlyIndexes(Activity sampled) {
        return sampled.isReady()
                && (sampled.isInside("TensorDataset")
                        || sampled.isInside("_utils/collate")
                        || LOOK_UP.matcher(sampled.source()).matches());
    }

    private static long mostAtOnce(List<Span> lives) {
        return lives.stream()
                .mapToLong(one -> lives.stream()
                        .filter(other -> other.start() <= one.start() && one.start() <= other.end())
                        .count())
                .max()
                .orElse(0);
    }
}
