package dev.warpline.analysis.ranks;

import dev.warpline.analysis.derive.Tables;
import dev.warpline.store.Engine;
import dev.warpline.store.Sql;
import java.util.Map;

/**
 * Where one rank's time went, from its first operation or collective to its last. Compute, exposed communication,
 * copying and idle time add up to the span; the overlap lies within the compute. Time that was not traced is no part of
 * the span.
 */
public final class RankTimes {

    /** In order of start, an interval adds to a union only what lies beyond the furthest end so far. */
    private static final String UNIONS = """
            WITH work AS (
              SELECT l.rank, o.start_ns AS s, o.end_ns AS e,
                     CAST(CASE WHEN o.kind <> 'kernel' THEN 2 WHEN $communicates THEN 1 ELSE 0 END AS TINYINT) AS k
              FROM $operations WHERE o.end_ns IS NOT NULL AND o.start_ns IS NOT NULL
              UNION ALL
              SELECT rank, start_ns, end_ns, CAST(1 AS TINYINT) FROM rank_parts
              WHERE library <> 'nccl' AND end_ns IS NOT NULL
              UNION ALL
              SELECT l.rank, t.start_ns, t.end_ns, CAST(3 AS TINYINT) FROM tracing_spans t JOIN rank_lanes l ON l.process = t.process
              WHERE NOT t.traced),
            reached AS (
              SELECT rank, s, e, k, max(CASE WHEN k = 0 THEN e END) OVER earlier AS computed,
                     max(CASE WHEN k = 1 THEN e END) OVER earlier AS sent,
                     max(CASE WHEN k = 2 THEN e END) OVER earlier AS copied, max(e) OVER earlier AS covered
              FROM work WINDOW earlier AS (PARTITION BY rank ORDER BY s ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)),
            unions AS (
              SELECT rank, max(e) - min(s) - CAST(sum(greatest(0, e - greatest(s, covered))) AS BIGINT) AS idle_ns,
                     CAST(sum(CASE WHEN k = 0 THEN greatest(0, e - greatest(s, computed)) ELSE 0 END) AS BIGINT) AS compute_ns,
                     CAST(sum(CASE WHEN k = 1 THEN greatest(0, e - greatest(s, sent)) ELSE 0 END) AS BIGINT) AS sending,
                     CAST(sum(CASE WHEN k < 2 THEN greatest(0, e - greatest(s, computed, sent)) ELSE 0 END) AS BIGINT) AS either,
                     CAST(sum(CASE WHEN k < 3 THEN greatest(0, e - greatest(s, computed, sent, copied)) ELSE 0 END) AS BIGINT) AS busy
              FROM reached GROUP BY rank)
            SELECT rank, busy + idle_ns AS span_ns, compute_ns, either - compute_ns AS exposed_ns, sending - (either - compute_ns) AS overlap_ns,
                   busy - either AS copy_ns, idle_ns
            FROM unions""";

    private RankTimes() {}

    public static void derive(Engine engine, Tables out) {
        out.addQuery(
                "rank_times",
                Sql.fill(
                        UNIONS,
                        Map.of("operations", Parts.of(engine).operations(), "communicates", Parts.COMMUNICATES)));
    }
}
