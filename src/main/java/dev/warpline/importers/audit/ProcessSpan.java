package dev.warpline.importers.audit;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * When a process was traced, by the host's records.
 *
 * @param active from the first true start to the last true end
 * @param bounds no true time of the host lies outside these
 * @param window the same for the GPU, where the profiler says when it ran
 */
record ProcessSpan(Interval active, Interval bounds, Interval window) {
    private static final int WINDOW_MARGIN_LENGTHS = 10;
    private static final long MIN_WINDOW_MARGIN = TimeUnit.SECONDS.toNanos(10);

    static ProcessSpan of(Times host, @Nullable Interval stated) {
        Interval starts = host.starts();
        Interval window = stated != null && stated.length() > 0 && stated.meets(starts)
                ? stated.widened(WINDOW_MARGIN_LENGTHS, MIN_WINDOW_MARGIN)
                : Interval.ALWAYS;
        Interval bounds = host.bounds().intersection(window);
        Interval active = bounds.holds(host.all().to())
                ? new Interval(starts.from(), host.all().to())
                : starts;
        return new ProcessSpan(active.intersection(bounds), bounds, window);
    }

    boolean holds(Interval times) {
        return bounds.holds(times.from()) && bounds.holds(times.to());
    }
}
