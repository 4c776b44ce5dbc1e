package dev.warpline.record.watch;

import dev.warpline.record.StepClock.Mark;
import dev.warpline.record.StepClock.Schedule;
import org.jspecify.annotations.Nullable;

/**
 * How long the windows of {@code --duty} are. Every step has the same chance of being in one, so one factor scales all.
 *
 * @param share of the time, from 0 for no windows to 1
 */
record DutyCycle(double share) {
    /** The first step of a window is not timed, since work from before it may still be running. */
    private static final long MIN_STEPS = 3;

    /** Windows start short, so that a short run has several, and grow to at most this. The property is for benchmarks. */
    private static final long MAX_WINDOW_NS = Long.getLong("warpline.maxWindowNs", 400_000_000);

    private static final long MIN_WINDOW_NS = Math.min(20_000_000, MAX_WINDOW_NS);
    private static final int EARLY_WINDOWS = 8;
    /** The agent's thread looks at the time every 50 ms. */
    private static final long TIMED_WINDOW_NS = 200_000_000;

    private static final long LOOP_EXPECTED_NS = 2_000_000_000;

    /** Lengths are powers of two, so that they seldom change, and ranks with their own recorders agree on them. */
    Schedule inHits(@Nullable Mark mark, long hitsPerStep) {
        if (mark == null || share == 0) {
            return Schedule.NONE;
        }
        long windowNs =
                Math.clamp((long) ((double) mark.spanNs() * share) / EARLY_WINDOWS, MIN_WINDOW_NS, MAX_WINDOW_NS);
        long steps = Math.max(MIN_STEPS, Long.highestOneBit(windowNs / (mark.periodNs() * hitsPerStep)));
        return new Schedule(steps * hitsPerStep, Math.round((double) steps / share) * hitsPerStep);
    }

    /** None while a loop seems to be starting: its steps will get windows of their own. */
    Schedule inTime(@Nullable Mark mark, long sinceLastHitNs) {
        return share == 0 || (mark == null && sinceLastHitNs < LOOP_EXPECTED_NS)
                ? Schedule.NONE
                : new Schedule(TIMED_WINDOW_NS, Math.round(TIMED_WINDOW_NS / share));
    }
}
