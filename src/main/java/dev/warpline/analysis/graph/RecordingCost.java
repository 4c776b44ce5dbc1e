package dev.warpline.analysis.graph;

import dev.warpline.analysis.Sampling;
import dev.warpline.analysis.Scope;
import dev.warpline.store.Database;
import dev.warpline.trace.Setting;

/** The host's time that Warpline took. The shares come from bench/recording, and hold on slow hosts as on fast ones. */
public final class RecordingCost {
    /** Of a recorded launch. */
    static final double LAUNCH_SHARE = 0.45;

    /** Of the time from call to call under PyTorch, which has deep stacks, operators and tensors to record too. */
    private static final double PYTORCH_SHARE = 0.25;

    /** A longer time between calls is the program's own work. */
    private static final long MAX_SPACING_NS = 60_000;

    /** What CUPTI adds to every step once it has been on, as a share of what a window adds to that. */
    private static final double STANDING_SHARE = 0.75;

    private static final String IN_FULL = """
            SELECT (coalesce(%s * spacing_ns, %s * launch_ns) * (SELECT count(*) FROM calls))::BIGINT
            FROM (SELECT median(ns) AS launch_ns
                  FROM (SELECT end_ns - start_ns AS ns FROM calls WHERE NOT waits
                        AND name IN (SELECT name FROM function_role WHERE role IN ('launch', 'graph_launch')) LIMIT 20000)
                  WHERE ns < %d),
                 (SELECT avg(least(ns, %d)) AS spacing_ns
                  FROM (SELECT start_ns - lag(start_ns) OVER (PARTITION BY process ORDER BY start_ns) AS ns
                        FROM (SELECT process, start_ns FROM calls WHERE api LIKE 'cuda%%' LIMIT 20000))
                  WHERE ns IS NOT NULL AND EXISTS (FROM settings WHERE name = 'torch'))""".formatted(PYTORCH_SHARE, LAUNCH_SHARE, Latencies.MAX_NS, MAX_SPACING_NS);

    private RecordingCost() {}

    /** 0 for an imported trace. */
    public static long of(Scope scope) {
        Database database = scope.database();
        Sampling sampling = scope.sampling();
        if (sampling.hasMeasuredCost()) {
            boolean usesCupti = database.number("SELECT count(*) FROM (FROM calls WHERE api LIKE 'cuda%' LIMIT 1)") > 0;
            double addedNs = Math.max(0, sampling.slowdown() - 1) * (double) (sampling.stepNs() * sampling.steps());
            return sampling.costNs() + (usesCupti ? Math.round(STANDING_SHARE * addedNs) : 0);
        }
        boolean isRecorded =
                database.number("SELECT count(*) FROM settings WHERE name = '" + Setting.RECORDER + "'") > 0;
        return isRecorded ? Math.max(0, database.number(IN_FULL)) : 0;
    }
}
