package dev.warpline.analysis;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.store.Database;
import dev.warpline.store.SqlFiles;
import dev.warpline.store.Values;
import dev.warpline.trace.Table;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How much of a run's GPU work was traced, and how its totals become estimates for the whole run. All scaling is done
 * here. Times are those of one process, and what is not known is NULL.
 *
 * @param isRandom whether the windows were placed at random, so that they can stand for the rest
 * @param scale what totals of traced work are multiplied by
 * @param bySteps whether that is a ratio of steps, which tracing does not change, or else of times
 * @param watchedNs the windows and the time between them; 0 for a run that was traced in full
 * @param mark of the clock's main loop: the one that takes the most time
 * @param steps traced or not, from {@code startNs} to {@code endNs}
 * @param stepNs the mean of those that were not traced
 * @param slowdown of a traced step, as measured against the others
 * @param costNs what tracing added to the run, by that measurement
 * @param callCostNs the same for each traced call
 */
public record Sampling(
        boolean isRandom,
        double scale,
        boolean bySteps,
        long windows,
        long tracedNs,
        long watchedNs,
        @Nullable String mark,
        long steps,
        long startNs,
        long endNs,
        long stepNs,
        double slowdown,
        long costNs,
        long callCostNs) {

    private static final Sampling IN_FULL =
            new Sampling(false, 1, false, 0, 0, 0, null, NULL, NULL, NULL, NULL, 1, NULL, NULL);

    private static final int MIN_TIMED_STEPS = 4;

    /** The derived tables that total traced work, with their columns that add up. Those made from them follow. */
    private static final Map<String, List<String>> TOTALS = Map.of(
            "op_kinds", List.of("count", "total_ns", "bytes", "sized_ns"),
            "call_kinds", List.of("count", "total_ns", "errors"),
            "stack_costs", List.of("gpu_ns", "backward_ns", "launches", "bytes"),
            "stack_work", List.of("count", "total_ns"),
            "range_work", List.of("count", "total_ns"),
            "operator_work", List.of("operations", "calls", "gpu_ns", "copied_bytes"),
            "kernel_occupancy", List.of("count", "total_ns"),
            "stream_time", List.of("busy_ns"),
            "overlap_time", List.of("total_ns", "overlap_ns", "doubtful_ns"),
            "findings", List.of("saving_ns", "least_saving_ns", "most_saving_ns"));

    /** {@link Scope#sampling} keeps it. */
    static Sampling of(Scope scope) {
        Database whole = scope.context().stored();
        if (!whole.stores(Table.TRACING_SPANS)) {
            return IN_FULL;
        }
        return of(whole.row(scope.span().fill(SqlFiles.read(Sampling.class, "sampling"))));
    }

    private static Sampling of(Values row) {
        long processes = Math.max(1, row.number("processes"));
        long tracedNs = row.number("traced_ns");
        long watchedNs = row.number("watched_ns");
        boolean isRandom = row.flag("is_random") && tracedNs > 0;
        boolean bySteps =
                isRandom && row.value("step_scale") != null && 2 * row.number("loop_calls") >= row.number("calls");
        boolean isTimed = bySteps && row.value("step_ns") != null;
        boolean isMeasured = isTimed && row.number("timed") >= MIN_TIMED_STEPS;
        double costNs = isMeasured ? costOf(row) : 0;
        return new Sampling(
                isRandom,
                bySteps ? row.real("step_scale") : isRandom ? (double) watchedNs / (double) tracedNs : 1,
                bySteps,
                Math.ceilDiv(row.number("windows"), processes),
                tracedNs / processes,
                watchedNs / processes,
                row.text("mark"),
                bySteps ? row.number("steps") : NULL,
                bySteps ? row.number("start_ns") : NULL,
                bySteps ? row.number("end_ns") : NULL,
                isTimed ? Math.round(row.real("step_ns")) : NULL,
                isMeasured ? row.real("usual_traced_ns") / row.real("usual_ns") : 1,
                isMeasured ? Math.round(costNs / (double) processes) : NULL,
                isMeasured ? Math.round(costNs / Math.max(1, row.real("calls"))) : NULL);
    }

    /** A window's first step also pays for switching on. */
    private static double costOf(Values row) {
        double later = (row.real("usual_traced_ns") - row.real("usual_ns")) * row.real("later_steps");
        double first = row.value("first_steps") == null
                ? 0
                : (row.real("usual_first_ns") - row.real("usual_ns")) * row.real("first_steps");
        return Math.max(0, later + first);
    }

    /** Whether some of the GPU's work may not have been traced. */
    public boolean hasGaps() {
        return tracedNs < watchedNs;
    }

    /** Whether no window opened, so that nothing is known of the GPU's work. */
    public boolean isUntraced() {
        return hasGaps() && windows == 0;
    }

    public boolean hasMeasuredCost() {
        return costNs != NULL;
    }

    /** An estimate for the whole run, from a total of traced work. */
    public long scaled(long traced) {
        return scale == 1 ? traced : Math.round((double) traced * scale);
    }

    public static boolean scales(String table) {
        return TOTALS.containsKey(table);
    }

    /** The same for the rows of a derived table that it {@link #scales}. */
    public String scaled(String table, String rows) {
        return scale == 1
                ? rows
                : TOTALS.getOrDefault(table, List.of()).stream()
                        .map(column -> "round(t.%1$s * %2$s::DOUBLE)::BIGINT AS %1$s".formatted(column, scale))
                        .collect(Collectors.joining(", ", "(SELECT * REPLACE (", ") FROM " + rows + " t)"));
    }
}
