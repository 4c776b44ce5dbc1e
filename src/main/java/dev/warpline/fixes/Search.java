package dev.warpline.fixes;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.advice.Candidate;
import dev.warpline.fixes.Trial.Failed;
import dev.warpline.fixes.Trial.Measured;
import dev.warpline.store.Database;
import dev.warpline.system.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Tries each candidate alone, judges it, and combines the winners. */
final class Search {
    /** A loss that moves by more than this share, and by far more than between equal runs, has diverged. */
    private static final double MAX_DIFFERENCE = 0.1;

    private static final int TIMES_THE_USUAL = 3;
    /** After such a gain something else is the bottleneck, so what did not help alone may help now. */
    private static final double NEW_BOTTLENECK = 1.3;

    private static final Comparator<Result> FASTEST_FIRST =
            Comparator.comparingDouble(result -> result.timing().stepNs());

    private final Trials trials;
    private final Facts recorded;
    private final Database engine;
    private final List<Result> results = new ArrayList<>();
    private final Measured first;
    private Result baseline;
    private Result best;

    /** @param best the baseline, if nothing beat it */
    record Findings(Result baseline, Result best, List<Result> tried) {
        /** Those that won alone and are not among the best, unless luck in an uneven baseline could explain it. */
        List<Candidate> otherWinners() {
            double clearNs = baseline.timing().stepNs() - 2 * baseline.timing().noiseNs();
            return tried.stream()
                    .filter(result -> result.verdict() == Verdict.FASTER
                            && result.changes().size() == 1
                            && result.timing().stepNs() < clearNs)
                    .map(result -> result.changes().getFirst())
                    .filter(winner -> !best.changes().contains(winner))
                    .toList();
        }
    }

    /** @param recorded the facts of the first recording */
    Search(Trials trials, Facts recorded, Database engine) {
        this.trials = trials;
        this.recorded = recorded;
        this.engine = engine;
        first = switch (trials.run(List.of())) {
            case Measured measured -> measured;
            case Failed failed ->
                throw new Problem(
                        "The program could not be timed as it is. " + failed.reason(),
                        failed.verdict() == Verdict.OUT_OF_TIME
                                ? "Give it a larger --budget, or fewer --steps."
                                : "It must take the same steps each time. See that it does not resume from its last run.");
        };
        baseline = new Result(List.of(), first, Double.NaN, Verdict.BASELINE, "");
        best = baseline;
    }

    /** Those of Warpline's own candidates that a recording supports. */
    static List<Candidate> supported(Facts recorded, Database engine) {
        return Candidate.BUILT_IN.stream()
                .filter(one -> recorded.evaluate(one.when(), recorded, engine) != 0)
                .map(one -> one.with("value", recorded.evaluate(one.value(), recorded, engine)))
                .toList();
    }

    Findings run(List<Candidate> candidates) {
        Map<Candidate, Trial> alone = new LinkedHashMap<>();
        // Once they are worth having, time is kept for the baseline's second run and for one combination.
        candidates.stream()
                .filter(one -> !one.isSlow())
                .forEach(one -> alone.put(
                        one, attemptSteadily(List.of(one), 1 + Math.min(2, alone.size()), candidates.size())));
        repeatBaseline();
        alone.forEach((candidate, trial) -> judge(List.of(candidate), trial));
        List<Result> singles = List.copyOf(results);
        combine(singles.stream()
                .filter(result -> result.verdict() == Verdict.FASTER)
                .sorted(FASTEST_FIRST)
                .map(result -> result.changes().getFirst())
                .toList());
        if (hasNewBottleneck()) {
            singles.stream()
                    .filter(result -> result.verdict() == Verdict.NO_GAIN)
                    .sorted(FASTEST_FIRST)
                    .forEach(result -> addToBest(result.changes().getFirst()));
        }
        candidates.stream().filter(Candidate::isSlow).forEach(this::trySlow);
        return new Findings(
                baseline,
                best,
                results.stream()
                        .sorted(Comparator.comparing(Result::verdict).thenComparing(FASTEST_FIRST))
                        .toList());
    }

    /** A loader that sets the pace hides every other gain, however little it is behind. */
    private boolean hasNewBottleneck() {
        return baseline.timing().stepNs() >= NEW_BOTTLENECK * best.timing().stepNs()
                || best.changes().stream().anyMatch(change -> change.key().equals("workers"));
    }

    private Trial attempt(List<Candidate> changes, int runsToLeaveTimeFor) {
        return trials.hasTimeFor(runsToLeaveTimeFor)
                ? trials.run(changes)
                : new Failed(Verdict.OUT_OF_TIME, "It was not tried. Give a larger --budget.");
    }

    /** A change that frees the GPU leaves the step to the host, whose speed drifts. If time allows, it runs twice. */
    private Trial attemptSteadily(List<Candidate> changes, int runsToLeaveTimeFor, int candidates) {
        Trial trial = attempt(changes, runsToLeaveTimeFor);
        return trial instanceof Measured once
                        && once.timing().isUneven()
                        && once.timing().beats(first.timing())
                        && attempt(changes, 2 * candidates) instanceof Measured again
                ? once.with(again)
                : trial;
    }

    /** Tells how much equal runs differ, in their time and in their loss. */
    private void repeatBaseline() {
        if (attempt(List.of(), 1) instanceof Measured again) {
            baseline = new Result(List.of(), first.with(again), difference(again), Verdict.BASELINE, "");
            best = baseline;
        }
    }

    /** All at once, and only if that does not work, one by one. */
    private void combine(List<Candidate> winners) {
        List<Candidate> all = new ArrayList<>();
        winners.stream().filter(winner -> fits(winner, all)).forEach(all::add);
        if (all.size() > 1) {
            Result together = judge(all, attempt(all, 1));
            if (together.verdict() != Verdict.FASTER || best.timing().beats(together.timing())) {
                all.forEach(this::addToBest);
            }
        }
    }

    private void trySlow(Candidate candidate) {
        Result before = best;
        Result result = judge(List.of(candidate), attempt(List.of(candidate), 1));
        if (result.verdict() == Verdict.FASTER || result.verdict() == Verdict.NO_GAIN) {
            add(
                    candidate,
                    before.changes().stream()
                            .filter(other -> fits(candidate, List.of(other)))
                            .toList());
        }
    }

    private void addToBest(Candidate candidate) {
        add(candidate, best.changes());
    }

    private void add(Candidate candidate, List<Candidate> others) {
        List<Candidate> changes =
                Stream.concat(others.stream(), Stream.of(candidate)).toList();
        boolean isNew = results.stream().noneMatch(result -> result.changes().equals(changes));
        if (isNew && fits(candidate, others) && trials.hasTimeFor(1)) {
            judge(changes, trials.run(changes));
        }
    }

    private static boolean fits(Candidate candidate, List<Candidate> others) {
        return others.stream().noneMatch(other -> other.group().equals(candidate.group()));
    }

    private Result judge(List<Candidate> changes, Trial trial) {
        Result result = switch (trial) {
            case Failed failed -> new Result(changes, trial, Double.NaN, failed.verdict(), failed.reason());
            case Measured measured ->
                judgeMeasured(
                        changes,
                        new Measured(measured.timing().beside(first.timing()), measured.startUpNs(), measured.facts()));
        };
        results.add(result);
        // More changes must earn their place.
        boolean isBetter = changes.size() > best.changes().size()
                ? result.timing().beats(best.timing())
                : FASTEST_FIRST.compare(result, best) < 0;
        best = result.verdict() == Verdict.FASTER && isBetter ? result : best;
        return result;
    }

    private Result judgeMeasured(List<Candidate> changes, Measured trial) {
        double difference = difference(trial);
        // A combination's parts have each been seen to apply, and may hide each other's signs.
        if (changes.size() == 1 && !isApplied(changes.getFirst(), trial.facts())) {
            return new Result(
                    changes, trial, difference, Verdict.NOT_APPLIED, "Its trace shows no sign of the change.");
        }
        double usual = Double.isFinite(baseline.resultDifference()) ? baseline.resultDifference() : 0;
        if (difference > Math.max(MAX_DIFFERENCE, TIMES_THE_USUAL * usual)) {
            String detail = Double.isInfinite(difference)
                    ? "The loss is no longer finite."
                    : "The loss moved by " + Figures.percent(100 * difference) + ".";
            return new Result(changes, trial, difference, Verdict.DIVERGED, detail);
        }
        Verdict verdict = trial.timing().beats(baseline.timing())
                ? Verdict.FASTER
                : baseline.timing().beats(trial.timing()) ? Verdict.SLOWER : Verdict.NO_GAIN;
        return new Result(changes, trial, difference, verdict, "");
    }

    private boolean isApplied(Candidate candidate, Facts facts) {
        return facts.kept(candidate.variables()) && facts.evaluate(candidate.applied(), recorded, engine) != 0;
    }

    private double difference(Measured trial) {
        double before = first.facts().get("loss");
        double after = trial.facts().get("loss");
        if (!Double.isFinite(before) || !trial.facts().numbers().containsKey("loss")) {
            return Double.NaN;
        }
        if (!Double.isFinite(after)) {
            return Double.POSITIVE_INFINITY;
        }
        return before == after ? 0 : Math.abs(after - before) / Math.abs(before == 0 ? after : before);
    }
}
