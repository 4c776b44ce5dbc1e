package dev.warpline.record.watch;

import dev.warpline.record.StepClock.Mark;
import java.util.ArrayDeque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells when steps have slowed down, from readings of the clock. One slow step, such as a checkpoint's, is no spell. */
final class SlowSteps {
    private static final double SLOWDOWN = 1.5;
    private static final int MIN_SLOW_READINGS = 3;
    /** Longer than a window of the duty cycle, whose steps are slower too. */
    private static final long MIN_SPELL_NS = 1_000_000_000;

    private static final int MIN_READINGS = 10;
    private static final int MAX_READINGS = 600;

    /** The mean step between each two readings. */
    private final ArrayDeque<Long> recent = new ArrayDeque<>();

    private @Nullable Mark last;
    private long usualNs;
    private @Nullable Mark beforeSpell;
    private int slowReadings;

    record Spell(long startNs, long usualNs, long stepNs) {}

    /** The spell that is under way. One that lasts becomes the usual pace in time. */
    Optional<Spell> see(Mark mark) {
        Mark before = last;
        last = mark;
        if (before == null || before.id() != mark.id() || before.pid() != mark.pid()) {
            recent.clear();
            beforeSpell = null;
            return Optional.empty();
        }
        if (mark.hits() == before.hits()) {
            return Optional.empty();
        }
        long stepNs = stepBetween(before, mark);
        long medianNs =
                recent.stream().sorted().skip(recent.size() / 2).findFirst().orElse(0L);
        boolean isSlow = recent.size() >= MIN_READINGS && (double) stepNs > SLOWDOWN * (double) medianNs;
        recent.add(stepNs);
        if (recent.size() > MAX_READINGS) {
            recent.remove();
        }
        if (!isSlow) {
            beforeSpell = null;
            return Optional.empty();
        }
        if (beforeSpell == null) {
            beforeSpell = before;
            usualNs = medianNs;
            slowReadings = 0;
        }
        if (++slowReadings < MIN_SLOW_READINGS || mark.lastNs() - beforeSpell.lastNs() < MIN_SPELL_NS) {
            return Optional.empty();
        }
        return Optional.of(new Spell(beforeSpell.lastNs(), usualNs, stepBetween(beforeSpell, mark)));
    }

    private static long stepBetween(Mark earlier, Mark later) {
        return (later.lastNs() - earlier.lastNs()) / (later.hits() - earlier.hits());
    }
}
