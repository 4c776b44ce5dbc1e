package dev.warpline.report;

import static dev.warpline.report.Column.data;
import static dev.warpline.report.Column.optional;

/** Reports on what the program's threads did. */
final class HostReports {
    static final Report CALLS = Report.query(
            "calls",
            "Which CUDA and OpenCL calls take the CPU's time?",
            """
            SELECT sum(d), 100.0 * sum(d) / nullif(sum(sum(d)) OVER (), 0), count(*), avg(d), min(d), max(d),
                   count(*) FILTER (error <> 0), api, name
            FROM (SELECT *, end_ns - start_ns AS d FROM calls WHERE end_ns IS NOT NULL)
            GROUP BY api, name ORDER BY 1 DESC, name""",
            Column.of("total_ns", "Time", Unit.DURATION),
            Column.of("percent", "Share", Unit.PERCENT),
            Column.of("count", "Calls", Unit.COUNT),
            optional("mean_ns", "Mean", Unit.DURATION),
            optional("min_ns", "Min", Unit.DURATION),
            optional("max_ns", "Max", Unit.DURATION),
            optional("errors", "Errors", Unit.COUNT),
            data("api", Unit.TEXT),
            Column.of("name", "Call", Unit.TEXT));

    /**
     * A range's GPU time is the difference of its thread's running total between its two ends. Autograd launches from
     * threads of its own, so those launches go in a total for the whole process, under thread -1.
     */
    static final Report RANGES = Report.query(
            "ranges",
            "How long does each marked range take, and the GPU work that it launches?",
            """
            WITH totals AS (
              SELECT process, thread, time_ns, sum(gpu) OVER running AS gpu, sum(ops) OVER running AS ops FROM (
                SELECT c.process, CASE WHEN backward THEN -1 ELSE thread END AS thread, c.start_ns AS time_ns,
                       sum(o.end_ns - o.start_ns) AS gpu, count(*) AS ops
                FROM gpu_ops o JOIN calls c USING (call_id) WHERE o.end_ns IS NOT NULL GROUP BY ALL)
              WINDOW running AS (PARTITION BY process, thread ORDER BY time_ns)),
            marked AS (SELECT * FROM ranges WHERE end_ns IS NOT NULL AND source NOT IN ('compile', 'recording')),
            ends AS (
              SELECT source, name, process, unnest([thread, thread, -1, -1]) AS thread,
                     unnest([end_ns, start_ns - 1, end_ns, start_ns - 1]) AS time_ns, unnest([1, -1, 1, -1]) AS sign
              FROM marked),
            launched AS (
              SELECT source, name, sum(sign * gpu) AS gpu, sum(sign * ops) AS ops
              FROM ends ASOF JOIN totals USING (process, thread, time_ns) GROUP BY ALL)
            SELECT sum(end_ns - start_ns), count(*), avg(end_ns - start_ns), max(end_ns - start_ns),
                   coalesce(any_value(gpu), 0), coalesce(any_value(ops), 0), source, name
            FROM marked LEFT JOIN launched USING (source, name) GROUP BY source, name ORDER BY 1 DESC, name""",
            Column.of("total_ns", "Time", Unit.DURATION),
            Column.of("count", "Count", Unit.COUNT),
            optional("mean_ns", "Mean", Unit.DURATION),
            optional("max_ns", "Max", Unit.DURATION),
            Column.of("gpu_ns", "GPU time", Unit.DURATION),
            optional("gpu_ops", "GPU operations", Unit.COUNT),
            optional("source", "Source", Unit.TEXT),
            Column.of("name", "Range", Unit.TEXT));

    static final Report API_TRACE = Report.query(
            "api-trace",
            "Which calls did the program make, in order?",
            """
            SELECT c.start_ns - $origin, c.end_ns - c.start_ns, process, pid, thread, error, call_id, api, name, launched
            FROM calls c LEFT JOIN processes USING (process) LEFT JOIN (
              SELECT call_id, CASE WHEN count(*) = 1 THEN min(name) ELSE count(*) || ' operations' END AS launched
              FROM gpu_ops GROUP BY call_id) USING (call_id)
            ORDER BY c.start_ns, call_id""",
            Column.of("start_ns", "Start", Unit.TIME),
            Column.of("duration_ns", "Duration", Unit.DURATION),
            data("process", Unit.ID),
            data("pid", Unit.ID),
            Column.of("thread", "Thread", Unit.ID),
            optional("error", "Error", Unit.ID),
            data("call_id", Unit.ID),
            data("api", Unit.TEXT),
            Column.of("name", "Call", Unit.TEXT),
            optional("launched", "Launched", Unit.KERNEL));

    private HostReports() {}
}
