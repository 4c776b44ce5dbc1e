package dev.warpline.report;

import static dev.warpline.report.Column.optional;

/** Start-up and compiling, by what was done. */
final class CompileReport {
    /**
     * A library that autotunes, such as cuDNN, shows by waiting on events between several different kernels, all
     * within one call of the user's and so under one stack.
     */
    private static final String SQL = """
            WITH timing AS (
              SELECT stack_id, min(start_ns) AS start_ns, max(end_ns) AS end_ns
              FROM calls WHERE name IN ('cudaEventSynchronize', 'cuEventSynchronize') AND stack_id IN (
                SELECT stack_id FROM gpu_ops WHERE kind = 'kernel' GROUP BY stack_id HAVING count(DISTINCT name) >= 3)
              GROUP BY stack_id),
            work AS (
              SELECT domain AS kind, name, r.start_ns, r.end_ns, detail,
                     CASE WHEN domain = 'compiler' THEN exit_status END AS status
              FROM ranges r LEFT JOIN processes USING (process) WHERE source = 'compile' AND r.end_ns IS NOT NULL
              UNION ALL BY NAME
              SELECT 'autotune' AS kind, 'timing kernels at a first call' AS name, start_ns, end_ns FROM timing),
            merged AS (
              SELECT *, max(end_ns) OVER (PARTITION BY kind, name, status, detail ORDER BY start_ns, end_ns
                                          ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS covered FROM work)
            SELECT sum(greatest(0, end_ns - greatest(start_ns, covered))) AS total, count(*), min(start_ns) - $origin,
                   kind, name, status, detail, CASE WHEN length(detail) > 60 THEN left(detail, 59) || '…' ELSE detail END
            FROM merged GROUP BY kind, name, status, detail ORDER BY total DESC, name""";

    static final Report REPORT = Report.query(
            "compile",
            "What does start-up consist of: imports, contexts, compilers, caches, autotuning?",
            SQL,
            Column.of("total_ns", "Time", Unit.DURATION),
            Column.of("count", "Count", Unit.COUNT),
            optional("first_ns", "First at", Unit.TIME),
            Column.of("kind", "Kind", Unit.TEXT),
            Column.of("name", "What", Unit.TEXT),
            optional("exit_status", "Exit", Unit.ID),
            Column.data("detail", Unit.TEXT),
            optional("", "Detail", Unit.TEXT));

    private CompileReport() {}
}
