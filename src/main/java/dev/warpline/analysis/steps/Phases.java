package dev.warpline.analysis.steps;

import dev.warpline.analysis.Scope;
import dev.warpline.store.SqlFiles;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A run as start-up, steps and exit.
 *
 * @param marked whether the program or its framework said where the steps are
 * @param stepNs the time of a step wherever one is given: the mean of the {@code countedSteps}
 * @param launches of the median step
 * @param startNs where start-up ends
 * @param steadyFromNs where the steps of warm-up end
 * @param endNs where exit begins
 */
public record Phases(
        String origin,
        boolean marked,
        boolean estimated,
        long steps,
        long countedSteps,
        long stepNs,
        long launches,
        long startNs,
        long steadyFromNs,
        long endNs,
        long steadyBusyNs) {

    private static final int MIN_STEPS = 3;

    /** Null unless a loop holds most of the GPU's work, and of the time while that lasts. */
    public static @Nullable Phases ofMainLoop(Scope scope) {
        Phases phases = of(scope);
        return phases == null
                        || (phases.countedSteps < MIN_STEPS && !phases.marked)
                        || scope.database()
                                        .number(SqlFiles.read(
                                                Phases.class, "is_main_loop", Map.of("start", phases.startNs)))
                                == 0
                ? null
                : phases;
    }

    /** Null for a run with no steps. */
    public static @Nullable Phases of(Scope scope) {
        List<Phases> rows = scope.database().records("FROM phases", Phases.class);
        return rows.isEmpty() ? null : rows.getFirst();
    }

    public long steadyNs() {
        return endNs - steadyFromNs;
    }
}
