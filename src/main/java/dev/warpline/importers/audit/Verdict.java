package dev.warpline.importers.audit;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Losses;
import dev.warpline.trace.Row;
import dev.warpline.trace.TraceSink;
import java.util.Locale;

/** What an audit found: what to repair, and what can only be told. */
public final class Verdict {
    private final Repairs repairs = new Repairs();
    private final Losses doubts = new Losses();
    private long kernelsBeforeWindow;
    private long launchesAfterWindow;

    public Repairs repairs() {
        return repairs;
    }

    public void writeTo(TraceSink sink, long process) {
        doubts.writeTo(sink, process);
        if (kernelsBeforeWindow > 0) {
            sink.notice(
                    process,
                    "window_start",
                    counted(kernelsBeforeWindow, "kernel was", "kernels were")
                            + " launched before the profiler started, so from no known line or operator.");
        }
        if (launchesAfterWindow > 0) {
            sink.notice(
                    process,
                    "window_end",
                    "The profiler stopped before the work of " + counted(launchesAfterWindow, "launch", "launches")
                            + " had run.");
        }
    }

    /** The correlation id is what a user can search the file for. */
    void doubt(Damage kind, long correlation) {
        doubts.count(kind, () -> correlation == Row.NULL ? "" : "correlation id " + correlation);
    }

    void countKernelBeforeWindow() {
        kernelsBeforeWindow++;
    }

    void countLaunchAfterWindow() {
        launchesAfterWindow++;
    }

    private static String counted(long count, String one, String several) {
        return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? one : several);
    }
}
