package dev.warpline.analysis.advice.step;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.store.SqlFiles;
import dev.warpline.store.Values;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The time that advice is about: some steady steps or, with no main loop, the whole run as one step.
 *
 * @param loop null for the whole run
 * @param steps how many lie in the span
 * @param facts the row of period.sql
 */
record Period(@Nullable Phases loop, Span span, long steps, Values facts) {
    static Period of(Scope scope) {
        Phases loop = Phases.ofMainLoop(scope);
        String query = SqlFiles.read(Period.class, "period", Map.of("is_loop", loop != null));
        Values row = scope.database().row(query);
        long steps = row.numberOrZero("steps");
        return steps == 0
                ? new Period(null, scope.span(), 1, row)
                : new Period(loop, new Span(row.number("from_ns"), row.number("to_ns")), steps, row);
    }

    /** The query of that name, over this time. */
    String query(String name) {
        return span.fill(SqlFiles.read(Period.class, name, Map.of("frames", SqlFiles.read(Period.class, "frames"))));
    }

    long processes() {
        return Math.max(1, facts.numberOrZero("processes"));
    }

    long devices() {
        return Math.max(1, facts.numberOrZero("devices"));
    }
}
