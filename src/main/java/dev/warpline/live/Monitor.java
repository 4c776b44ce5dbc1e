package dev.warpline.live;

import dev.warpline.analysis.RecentEvents;
import dev.warpline.session.Follower;
import dev.warpline.session.Follower.Status;
import dev.warpline.session.Session;
import dev.warpline.store.Database;
import dev.warpline.store.Snapshot;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.time.Duration;

/** Reads the {@link RecentState} of a recording again and again, within a share of one core. */
public final class Monitor {
    public static final Duration MAX_WINDOW = Duration.ofHours(1);

    private static final Duration USUAL_WINDOW = Duration.ofSeconds(30);
    /** Five of a duty cycle's longest windows. */
    private static final double MIN_TRACED_SECONDS = 2;

    /** Results come from the devices a little after their calls. */
    private static final Duration RESULT_DELAY = Duration.ofMillis(300);
    /** Memory that does not change is read less often than other things. */
    private static final Duration MARGIN = Duration.ofSeconds(15);

    private static final int MAX_FAILURES = 3;

    private final Follower follower;
    private final Duration window;

    /** Shows the states. */
    public interface Display {
        /** The shortest time between two. */
        Duration period();

        /** The most of a core that reading may take, which lengthens that time. */
        double cpuShare();

        void show(RecentState state) throws IOException;

        /** Called a few times a second between states. */
        default void idle() {}
    }

    public Monitor(TraceFolder trace, Duration window) throws IOException {
        this.window = window;
        follower = Follower.ofRecent(trace, window.plus(MARGIN));
    }

    /** Longer under a low duty cycle, so that it holds enough of the traced time. */
    public static Duration usualWindow(TraceFolder trace) {
        try (Database database = Database.open(trace)) {
            long seconds = database.number(
                    "SELECT try_cast(100 * " + MIN_TRACED_SECONDS
                            + " / nullif(try_cast(rtrim(value, '%') AS DOUBLE), 0) AS BIGINT) FROM settings WHERE name = 'duty'");
            return Duration.ofSeconds(Math.clamp(seconds, USUAL_WINDOW.toSeconds(), MAX_WINDOW.toSeconds()));
        }
    }

    /** Each has an engine of its own, so nothing piles up over days. */
    public RecentState read() throws IOException {
        try (Snapshot snapshot = follower.next();
                Session session = new Session(snapshot.trace()).withMemoryLimit("512MB")) {
            session.database().execute("SET threads = 1");
            long delayNs = follower.status() == Status.ENDED ? 0 : RESULT_DELAY.toNanos();
            return RecentState.of(
                    RecentEvents.of(session.database(), follower.host(), window.toNanos(), delayNs), follower.status());
        }
    }

    /** Returns once it has shown the end of the recording. */
    public void follow(Display display) throws IOException {
        int failures = 0;
        for (boolean isFirst = true; ; isFirst = false) {
            Duration before = Follower.cpuTime();
            try {
                RecentState state = read();
                display.show(state);
                if (state.status() == Status.ENDED) {
                    return;
                }
                failures = 0;
            } catch (Problem | IOException e) {
                // A part may have been trimmed away meanwhile, or a disk be full for a moment.
                if (++failures == MAX_FAILURES) {
                    throw e;
                }
            }
            // The first reading pays for starting Java.
            Duration pause =
                    isFirst ? display.period() : Follower.pauseAfter(before, display.cpuShare(), display.period());
            follower.await(pause, display::idle);
        }
    }
}
