package dev.warpline.report;

import static dev.warpline.analysis.Figures.count;
import static dev.warpline.analysis.Figures.percent;
import static dev.warpline.analysis.Figures.share;
import static dev.warpline.analysis.Figures.time;

import dev.warpline.analysis.Sampling;
import dev.warpline.analysis.Scope;
import dev.warpline.store.Values;
import java.util.Locale;
import java.util.Optional;

/** What the reader of a trace must know where its GPU work was traced only in windows. */
public final class Estimates {
    private static final String ERRORS = """
            SELECT max(error) FILTER (kind = 'all') AS of_all, max(error) AS of_each FROM (
              FROM sampling_errors
              QUALIFY row_number() OVER (PARTITION BY kind ORDER BY total_ns DESC, name) <= 10 AND 100 * total_ns >= max(total_ns) OVER ())""";

    /** However alike the windows are, a kernel's time differs by this much from that in a full trace. */
    private static final double MIN_ERROR = 0.01;

    private Estimates() {}

    public static Optional<String> note(Scope scope) {
        Sampling sampling = scope.sampling();
        // An attached window starts with the next step.
        if (!sampling.hasGaps()
                || (!sampling.isRandom() && sampling.tracedNs() > 0.99 * (double) sampling.watchedNs())) {
            return Optional.empty();
        }
        if (sampling.isUntraced()) {
            return Optional.of("The GPU was not traced: no window opened in this time.");
        }
        String traced = "traced for " + time(sampling.tracedNs()) + " of " + time(sampling.watchedNs()) + " ("
                + share(sampling.tracedNs(), sampling.watchedNs()) + "), in " + count(sampling.windows(), "window");
        if (!sampling.isRandom()) {
            return Optional.of("The GPU was " + traced + ". Its totals are of that time alone.");
        }
        return Optional.of("The GPU's totals are estimates: it was " + traced + ". " + exactness(scope));
    }

    private static String exactness(Scope scope) {
        Values errors = scope.database().row(ERRORS);
        if (errors.value("of_all") == null) {
            return "That is too little to tell how exact they are; run for longer, or raise --duty.";
        }
        return "With 95% confidence its time is within " + bound(errors.real("of_all"))
                + ", and each of the top ten kernels and lines with 1% of that or more within "
                + bound(errors.real("of_each")) + ".";
    }

    private static String bound(double error) {
        return "±" + percent(Math.ceil(1000 * Math.max(MIN_ERROR, error)) / 10);
    }

    /** For the summary's headline. What lies outside the windows is an estimate. */
    static String measuredCost(Sampling sampling, long costNs, long wallNs) {
        String inWindows = share(sampling.costNs(), wallNs - costNs);
        String slowdown = String.format(Locale.ROOT, "a traced step takes %.2f× as long", sampling.slowdown());
        return costNs == sampling.costNs()
                ? "tracing cost " + inWindows + " (measured: " + slowdown + ")"
                : "tracing cost about " + share(costNs, wallNs - costNs) + " (" + inWindows + " measured in windows: "
                        + slowdown + ")";
    }
}
