package dev.warpline.record.watch;

import dev.warpline.record.StepClock;
import dev.warpline.record.StepClock.Mark;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the mark that steps are counted by, and chooses again when the program goes on to another loop. */
final class StepTracker {
    /** Set-up can repeat a wait or a launch often, but seldom for this long. */
    private static final long MIN_SPAN_NS = 200_000_000;
    /** Shorter steps are timed in groups. */
    private static final long MIN_STEP_NS = 200_000;

    private static final long MIN_PATIENCE_NS = 250_000_000;
    private static final long MAX_PAUSE_NS = 5_000_000_000L;

    private final StepClock clock;
    private final Set<Long> everChosen = new HashSet<>();
    private @Nullable Mark mark;
    private long hitsPerStep = 1;
    private List<Mark> all = List.of();

    StepTracker(StepClock clock) {
        this.clock = clock;
    }

    void poll(long nowNs) {
        all = clock.marks();
        Mark before = mark;
        if (before != null) {
            mark = all.stream()
                    .filter(one -> one.id() == before.id() && one.pid() == before.pid())
                    .findFirst()
                    .orElse(before);
        }
        List<Mark> going = all.stream()
                .filter(one -> nowNs - one.lastNs() < patienceFor(one))
                .toList();
        StepClock.recurring(going).stream()
                .findFirst()
                .filter(best -> best.spanNs() >= MIN_SPAN_NS && outdoesChosen(best, nowNs))
                .ifPresent(this::choose);
    }

    /** A loop that pauses, as for a checkpoint, keeps its mark for a while. */
    private boolean outdoesChosen(Mark other, long nowNs) {
        return mark == null
                || other.kind().compareTo(mark.kind()) > 0
                || nowNs - mark.lastNs() > patienceNs() + Math.min(mark.spanNs(), MAX_PAUSE_NS);
    }

    private void choose(Mark chosen) {
        mark = chosen;
        hitsPerStep = Math.max(1, Long.highestOneBit(2 * MIN_STEP_NS / chosen.periodNs()));
        clock.countStepsBy(chosen, hitsPerStep, everChosen.add(chosen.id()));
    }

    private static long patienceFor(Mark mark) {
        return Math.max(MIN_PATIENCE_NS, 4 * mark.periodNs());
    }

    /** As it was at the last poll, in one of the processes. */
    @Nullable
    Mark mark() {
        return mark;
    }

    long hitsPerStep() {
        return hitsPerStep;
    }

    /** After so long without a step, the loop has paused or ended. */
    long patienceNs() {
        return mark == null ? MIN_PATIENCE_NS : patienceFor(mark);
    }

    /** Of any mark in any process, or 0. */
    long lastHitNs() {
        return all.stream().mapToLong(Mark::lastNs).max().orElse(0);
    }

    /** Between windows, only OpenCL's launches are seen. */
    Optional<Mark> lastLaunch() {
        return all.stream()
                .filter(one -> one.kind() == StepClock.Kind.LAUNCH)
                .max(Comparator.comparingLong(Mark::lastNs));
    }
}
