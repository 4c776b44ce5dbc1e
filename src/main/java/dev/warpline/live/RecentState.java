package dev.warpline.live;

import dev.warpline.analysis.Sampling;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.advice.step.Verdict;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.report.Diagnostics;
import dev.warpline.report.Summary;
import dev.warpline.session.Follower.Status;
import dev.warpline.store.Database;
import dev.warpline.store.SqlFiles;
import dev.warpline.store.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The last seconds of a recording: their summary, and what is held at their end. The live screen and the metrics file
 * only lay this out.
 *
 * @param elapsedNs from the start of the run to the end of the window
 * @param loop null unless the summary would speak of steps
 * @param stepsNs the time of each whole step, in order
 * @param devices rows of {@code devices.sql}
 */
public record RecentState(
        Status status,
        long elapsedNs,
        Summary summary,
        Verdict verdict,
        @Nullable Phases loop,
        List<Long> stepsNs,
        List<Values> lines,
        List<Values> devices,
        List<Held> memory) {

    /** Memory of one kind. */
    public record Held(String kind, long bytes) {}

    public static RecentState of(Scope scope, Status status) {
        Database database = scope.database();
        Summary summary = Summary.of(scope);
        Verdict verdict = Verdict.of(scope);
        long endNs = scope.span().end();
        Phases loop = verdict.isLoop() ? summary.phases() : null;
        // The window's start cuts the first.
        List<Long> stepsNs =
                database.list("SELECT duration_ns FROM step_times WHERE step > 1 ORDER BY step", row -> row.number(1));
        if (summary.sampling().hasGaps()) {
            List<Values> clocked = database.list(
                    SqlFiles.read(RecentState.class, "clock").replace("$end", "(" + endNs + ")"), Values::copy);
            if (!clocked.isEmpty()) {
                loop = clocked.getFirst().as(Phases.class);
                stepsNs = clocked.stream().map(row -> row.number("each_ns")).toList();
            }
        }
        return new RecentState(
                status,
                endNs - scope.origin(),
                summary,
                verdict,
                loop,
                stepsNs,
                Summary.lines(scope),
                database.list(SqlFiles.read(RecentState.class, "devices"), Values::copy),
                database.records(
                        SqlFiles.read(RecentState.class, "memory").replace("$end", "(" + endNs + ")"), Held.class));
    }

    public long windowNs() {
        return summary.span().length();
    }

    /** Of the whole run. That it is unfinished is no loss here. */
    List<Diagnostics.Loss> losses() {
        return summary.diagnostics().losses().stream()
                .filter(loss -> status == Status.ENDED || !loss.cause().equals("unfinished"))
                .toList();
    }

    /** A program that has made no use of a GPU is not an idle one. */
    boolean usesGpu() {
        return !summary.devices().isEmpty()
                || !devices.isEmpty()
                || summary.wall().busyNs() > 0;
    }

    /** The time that totals of GPU work stand for. It is 0 if none of the window was traced. */
    long gpuWindowNs() {
        Sampling sampling = summary.sampling();
        return sampling.hasGaps() && !sampling.isRandom() ? sampling.tracedNs() : windowNs();
    }

    double perSecond(long count) {
        return 1e9 * count / gpuWindowNs();
    }
}
