package dev.warpline.live;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.store.Sql;
import dev.warpline.trace.Row;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a window.
 *
 * @param stepNs the time of a step, as the summary gives it
 * @param timesNs of each whole one, in order
 * @param sinceLastNs from the end of the last to the end of the window
 */
public record RecentSteps(long stepNs, boolean estimated, long count, List<Long> timesNs, long sinceLastNs) {
    /** The window's start cuts the first. */
    private static final String TRACED =
            "SELECT end_ns, duration_ns, 1::BIGINT AS steps FROM step_times WHERE step > 1 ORDER BY step";

    /** Very short steps share one. */
    private record Timed(long endNs, long durationNs, long steps) {}

    /**
     * Null if there are none.
     *
     * @param loop null unless the summary speaks of steps
     */
    static @Nullable RecentSteps of(Scope scope, @Nullable Phases loop) {
        String mark = scope.sampling().mark();
        if (scope.sampling().hasGaps() && mark != null) {
            String query = Sql.fill(RecentState.query("clock-steps", scope), Map.of("mark", Sql.text(mark)));
            List<Timed> clocked = scope.database().records(query, Timed.class);
            long count = clocked.stream().mapToLong(Timed::steps).sum();
            long totalNs = clocked.stream()
                    .mapToLong(one -> one.durationNs * one.steps)
                    .sum();
            long untracedNs = scope.sampling().stepNs();
            return of(untracedNs == Row.NULL ? totalNs / count : untracedNs, false, count, clocked, scope);
        }
        // With gaps, the pause since the last traced step says nothing.
        if (loop == null || scope.sampling().hasGaps()) {
            return null;
        }
        List<Timed> traced = scope.database().records(TRACED, Timed.class);
        return traced.isEmpty() ? null : of(loop.stepNs(), loop.estimated(), loop.steps(), traced, scope);
    }

    private static RecentSteps of(long stepNs, boolean estimated, long count, List<Timed> steps, Scope scope) {
        List<Long> timesNs = steps.stream().map(Timed::durationNs).toList();
        return new RecentSteps(stepNs, estimated, count, timesNs, scope.span().end() - steps.getLast().endNs);
    }

    long slowestNs() {
        return Collections.max(timesNs);
    }
}
