package dev.warpline.record.watch;

import dev.warpline.capture.Capture;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.StepClock.Mark;
import dev.warpline.report.Alerts;
import org.jspecify.annotations.Nullable;

/** Decides when {@code --trigger slow-step} and {@code --trigger stall} fire. */
final class Triggers {
    private static final long MIN_WINDOW_NS = 1_000_000_000;
    private static final int MIN_WINDOW_STEPS = 4;
    /** How much of the time before a trigger its trace keeps. */
    private static final long LEAD_NS = 10_000_000_000L;
    /** A job whose pace keeps changing must not be traced all the time. */
    private static final long PAUSE_NS = 30_000_000_000L;

    private final RecordOptions options;
    private final Capture capture;
    private final Incidents incidents;
    private final SlowSteps slowSteps = new SlowSteps();
    private final long startNs = System.nanoTime();
    private @Nullable Caught caught;
    private SlowSteps.@Nullable Spell lastSpell;
    private long armedNs;
    private long stalledSinceNs;

    private record Caught(SlowSteps.Spell spell, Window window) {}

    Triggers(RecordOptions options, Capture capture, Incidents incidents) {
        this.options = options;
        this.capture = capture;
        this.incidents = incidents;
    }

    void poll(long nowNs, StepTracker steps) {
        if (options.hasTrigger(RecordOptions.SLOW_STEP)) {
            checkPace(nowNs, steps);
        }
        if (options.hasTrigger(RecordOptions.STALL)) {
            checkProgress(nowNs, steps);
        }
        incidents.poll(nowNs);
    }

    /** 0 if no window is wanted. */
    long wantedUntilNs() {
        return caught == null ? 0 : caught.window.endNs;
    }

    private void checkPace(long nowNs, StepTracker steps) {
        Mark mark = steps.mark();
        SlowSteps.Spell found = mark == null ? null : slowSteps.see(mark).orElse(null);
        if (found != null && caught == null && isNews(found, nowNs)) {
            lastSpell = found;
            caught = new Caught(found, new Window(nowNs, Math.max(MIN_WINDOW_NS, MIN_WINDOW_STEPS * found.stepNs())));
        }
        if (caught != null && caught.window.isComplete(nowNs, capture, steps.patienceNs())) {
            SlowSteps.Spell spell = caught.spell;
            caught = null;
            armedNs = nowNs + PAUSE_NS;
            incidents.save(
                    RecordOptions.SLOW_STEP,
                    Math.max(startNs, spell.startNs() - LEAD_NS),
                    scope -> Alerts.slowSteps(scope, spell.startNs(), spell.usualNs(), spell.stepNs()));
        }
    }

    private boolean isNews(SlowSteps.Spell spell, long nowNs) {
        return lastSpell == null
                || spell.stepNs() > 2 * lastSpell.stepNs()
                || (nowNs >= armedNs && spell.startNs() != lastSpell.startNs());
    }

    private void checkProgress(long nowNs, StepTracker steps) {
        long lastNs = steps.lastHitNs();
        if (lastNs == 0 || lastNs == stalledSinceNs || nowNs - lastNs < options.stallAfterNs) {
            return;
        }
        stalledSinceNs = lastNs;
        String lastKernel = steps.lastLaunch().map(Mark::name).orElse(null);
        incidents.save(
                RecordOptions.STALL,
                Math.max(startNs, lastNs - LEAD_NS),
                scope -> Alerts.stall(scope, nowNs - lastNs, lastKernel));
    }
}
