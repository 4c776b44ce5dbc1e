package dev.warpline.record.watch;

import dev.warpline.capture.Capture;
import dev.warpline.record.Job;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.StepClock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Watches a running program's steps, and decides when its GPU is traced: by the duty cycle, on request or at a trigger. */
public final class Watch {
    private static final long PERIOD_NS = 100_000_000;

    private final StepClock clock;
    private final StepTracker steps;
    private final DutyCycle duty;
    private final long seed;
    private final @Nullable Attachments attachments;
    private final Triggers triggers;
    private long nextPollNs = System.nanoTime();

    /**
     * Before the program starts.
     *
     * @param alerts takes what the user should be told at once
     */
    public Watch(RecordOptions options, Capture capture, Consumer<List<String>> alerts) throws IOException {
        clock = new StepClock(capture.folder().resolve("clock"));
        steps = new StepTracker(clock);
        duty = new DutyCycle(options.dutyPercent / 100);
        Job job = Job.of(System.getenv());
        // Ranks with recorders of their own still trace the same steps.
        seed = job == null ? ThreadLocalRandom.current().nextLong() : job.key().hashCode();
        attachments = options.tracesInWindows() ? new Attachments(capture) : null;
        triggers = new Triggers(options, capture, new Incidents(capture, job, alerts));
        poll();
    }

    public void poll() {
        long now = System.nanoTime();
        if (now < nextPollNs) {
            return;
        }
        nextPollNs = now + PERIOD_NS;
        steps.poll(now);
        clock.schedule(
                seed,
                duty.inHits(steps.mark(), steps.hitsPerStep()),
                duty.inTime(steps.mark(), now - steps.lastHitNs()),
                steps.patienceNs());
        triggers.poll(now, steps);
        if (attachments != null) {
            try {
                attachments.poll(now, steps.patienceNs());
            } catch (IOException | UncheckedIOException e) {
                // The capture folder was removed or is full, which the trace reports. Whoever asked gives up in time.
            }
            clock.traceUntil(Math.max(attachments.wantedUntilNs(), triggers.wantedUntilNs()));
        }
    }
}
