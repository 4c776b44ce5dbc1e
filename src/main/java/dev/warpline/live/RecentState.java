package dev.warpline.live;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Sampling;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.advice.step.Verdict;
import dev.warpline.report.Diagnostics;
import dev.warpline.report.Summary;
import dev.warpline.session.Follower.Status;
import dev.warpline.store.Database;
import dev.warpline.store.SqlFiles;
import dev.warpline.store.Values;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The last seconds of a recording: their summary, and what is held at their end. The live screen and the metrics file
 * only lay this out.
 *
 * @param elapsedNs from the start of the run to the end of the window
 * @param split the window's time by cause, with that between a duty cycle's windows shared out
 * @param devices rows of {@code devices.sql}
 */
public record RecentState(
        Status status,
        long elapsedNs,
        Summary summary,
        Verdict verdict,
        @Nullable RecentSteps steps,
        Map<Cause.Part, Long> split,
        List<Values> lines,
        List<Values> devices,
        List<Held> memory) {

    /** Memory of one kind. */
    public record Held(String kind, long bytes) {}

    public static RecentState of(Scope scope, Status status) {
        Database database = scope.database();
        Summary summary = Summary.of(scope);
        Verdict verdict = Verdict.of(scope);

        return new RecentState(
                status,
                scope.span().end() - scope.origin(),
                summary,
                verdict,
                RecentSteps.of(scope, verdict.isLoop() ? summary.phases() : null),
                summary.wall().estimated(scope),
                Summary.lines(scope),
                database.list(query("devices", scope), Values::copy),
                database.records(query("memory", scope), Held.class));
    }

    static String query(String name, Scope scope) {
        return scope.span().fill(SqlFiles.read(RecentState.class, name));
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
        return !summary.devices().isEmpty() || !devices.isEmpty() || summary.busyNs() > 0;
    }

    /** Whether the GPU's work was traced, in full or in windows that can stand for the rest. */
    boolean knowsWork() {
        return !summary.sampling().hasGaps() || summary.sampling().isRandom();
    }

    /** Under 1 where the GPU's figures are estimates. */
    double tracedShare() {
        Sampling sampling = summary.sampling();
        return sampling.hasGaps() ? (double) sampling.tracedNs() / (double) sampling.watchedNs() : 1;
    }

    double perSecond(long count) {
        return 1e9 * count / windowNs();
    }
}
