package dev.warpline.fixes;

import dev.warpline.analysis.steps.Phases;
import dev.warpline.record.StepClock;
import dev.warpline.record.StepClock.Kind;
import dev.warpline.record.StepClock.Mark;
import dev.warpline.record.StepClock.Orders;
import dev.warpline.symbols.Demangler;
import dev.warpline.symbols.ShortNames;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a step is, when the first run has shown enough of them, and which ones later runs time.
 *
 * @param wantedSteps how many to time, or 0 for as many as take a few seconds
 */
record StepPlan(int wantedSteps) {
    static final int MIN_STEPS = StepClock.MIN_STEPS;

    private static final int WARM_UP_STEPS = 3;
    private static final int TRACED_STEPS = 2;
    /** So long a mark must go on to be taken for the loop, where a surer one is still expected. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    /** How often a step launches a kernel is not known until the trace is, so a count alone is not enough. */
    private static final Duration SHORTEST_LAUNCHING = Duration.ofMillis(500);
    /** The host may have queued far more steps than are worth waiting for. */
    private static final Duration LONGEST_TIMING = Duration.ofSeconds(8);

    private static final int STEPS_WORTH_WAITING_FOR = 30;
    /** A mark may miss so many of the trace's steps, as at the start. */
    private static final double MIN_SHARE_OF_STEPS = 0.7;

    /** For a program with no loop: a mark that never comes keeps tracing out to its end. */
    static final Orders WHOLE_RUN = new Orders(new Mark(-1, Kind.NOTE, "", 0, 0, 0, 0), 1, 0, 1, 1);

    static final int WHOLE_RUNS = 3;

    private record Enough(long steps, Duration time) {}

    private static final List<Enough> ENOUGH = List.of(
            new Enough(100, Duration.ofSeconds(2)),
            new Enough(30, Duration.ofSeconds(6)),
            new Enough(10, Duration.ofSeconds(15)),
            new Enough(MIN_STEPS, Duration.ofSeconds(30)));
    /** Set-up can launch one kernel as often, but it does not step an optimizer or call a model. */
    private static final Enough ENOUGH_CALLS = new Enough(300, Duration.ofMillis(250));

    /** The mark at which to halt the first run, once that has shown enough. */
    Optional<Mark> enough(List<Mark> marks, LongFunction<Map<String, Double>> notesByPid) {
        return StepClock.recurring(marks).stream()
                .findFirst()
                .filter(mark -> mark.kind().compareTo(expected(notesByPid.apply(mark.pid()))) >= 0
                        || mark.spanNs() >= PATIENCE.toNanos())
                .filter(this::isEnough);
    }

    private static Kind expected(Map<String, Double> notes) {
        if (notes.containsKey("optimizer")) {
            return Kind.OPTIMIZER;
        }
        return notes.containsKey("torch") || notes.containsKey("jax") ? Kind.CALL : Kind.LAUNCH;
    }

    private boolean isEnough(Mark mark) {
        if (wantedSteps > 0) {
            Duration time = mark.kind() == Kind.LAUNCH ? SHORTEST_LAUNCHING : Duration.ZERO;
            return reaches(mark, new Enough(wantedSteps + warmUp(wantedSteps) + TRACED_STEPS, time));
        }
        return ENOUGH.stream().anyMatch(enough -> reaches(mark, enough))
                || (mark.kind() != Kind.LAUNCH && reaches(mark, ENOUGH_CALLS));
    }

    private static boolean reaches(Mark mark, Enough enough) {
        return mark.hits() >= enough.steps && mark.spanNs() >= enough.time.toNanos();
    }

    private static long warmUp(long steps) {
        return Math.max(WARM_UP_STEPS, steps / 8);
    }

    /**
     * Keeps within the steps that the first run took, since the program may have no more.
     *
     * @param phases the loop as its trace shows it, which tells a step from a turn of an inner or outer loop
     */
    Optional<Orders> orders(List<Mark> marks, @Nullable Phases phases) {
        List<Mark> found = StepClock.recurring(marks);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        boolean knowsLoop = phases != null && !phases.estimated() && phases.steps() >= MIN_STEPS;
        long loopSteps = phases != null && knowsLoop ? phases.steps() : 0;
        Mark mark = found.stream()
                .filter(one -> one.kind() == Kind.OPTIMIZER || one.hits() >= MIN_SHARE_OF_STEPS * loopSteps)
                .findFirst()
                .orElse(found.getLast());
        boolean isLaunch = mark.kind() == Kind.LAUNCH;
        long hitsPerStep = isLaunch && knowsLoop ? Math.max(1, Math.round((double) mark.hits() / loopSteps)) : 1;
        long steps = mark.hits() / hitsPerStep;
        // Where launches are the marks, the steps to trace have a run of their own.
        long traced = isLaunch ? 0 : steps < 2 * MIN_STEPS ? 1 : TRACED_STEPS;
        long start = Math.min(warmUp(wantedSteps > 0 ? wantedSteps : steps), steps / 3);
        long most = wantedSteps > 0
                ? wantedSteps
                : isLaunch && phases != null
                        ? Math.max(STEPS_WORTH_WAITING_FOR, LONGEST_TIMING.toNanos() / Math.max(1, phases.stepNs()))
                        : steps;
        long end = Math.min(steps - traced, start + Math.min(most, StepClock.MAX_TIMED_STEPS));
        return Optional.of(new Orders(mark, hitsPerStep, start, end, end + traced));
    }

    /** How steps were told, as a sentence. */
    static String describe(Orders orders) {
        if (orders.equals(WHOLE_RUN)) {
            return "No loop was found, so a step is the whole run. Each was timed " + WHOLE_RUNS + " times.";
        }
        String name = orders.mark().name().replaceFirst("#\\d+$", "");
        String step = switch (orders.mark().kind()) {
            case OPTIMIZER -> "A step ends with each step of " + name;
            case WAIT, CALL, NOTE -> "A step ends with each call of " + name;
            case LAUNCH ->
                "A step has " + (orders.hitsPerStep() == 1 ? "one launch" : orders.hitsPerStep() + " launches") + " of "
                        + ShortNames.of(Demangler.demangle(name));
        };
        return step + ". Steps " + (orders.start() + 1) + " to " + orders.end() + " were timed, with nothing traced.";
    }
}
