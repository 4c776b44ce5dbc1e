package dev.warpline.analysis.ranks;

import dev.warpline.store.Engine;
import dev.warpline.store.Sql;
import java.util.Map;

/**
 * The ranks' parts, matched into whole collectives. The engine keeps those as {@code rank_rounds}, and each part with
 * how long it waited and how late it came as {@code rank_arrivals}.
 */
public record Rounds(Parts parts) {
    /** How far the times of one instant may differ between ranks, beyond the error of their clocks. */
    private static final long SLACK_NS = 100_000;

    /**
     * A rank that was recorded from earlier on than the rest has more collectives at the start. Its count is then tied to
     * theirs at the one that ends nearest to the latest of all the ranks' first ones.
     */
    private static final String SEQUENCE = """
            WITH counted AS (
              SELECT *, row_number() OVER (PARTITION BY series, rank ORDER BY start_ns NULLS LAST, id) AS n
              FROM rank_parts),
            firsts AS (
              SELECT series, rank, min(n) AS n, min(start_ns) AS start_ns, min(end_ns) AS end_ns
              FROM counted WHERE syncs GROUP BY series, rank),
            latest AS (SELECT series, max(start_ns) AS start_ns, max(end_ns) AS end_ns FROM firsts GROUP BY series),
            early AS (
              SELECT f.series, f.rank, f.n, t.end_ns FROM firsts f JOIN latest t ON t.series = f.series
              WHERE f.end_ns < t.start_ns - $slack),
            extras AS (
              SELECT series, rank, extra FROM (
                SELECT c.series, c.rank, c.n - e.n AS extra,
                       row_number() OVER (PARTITION BY c.series, c.rank ORDER BY abs(c.end_ns - e.end_ns), c.n) AS pick
                FROM counted c JOIN early e ON e.series = c.series AND e.rank = c.rank
                WHERE c.syncs AND c.end_ns IS NOT NULL)
              WHERE pick = 1),
            tied AS (
              SELECT c.*, CAST(c.n - coalesce(x.extra, 0) + coalesce(m.extra, 0) AS BIGINT) AS sequence
              FROM counted c LEFT JOIN extras x ON x.series = c.series AND x.rank = c.rank
                   LEFT JOIN (SELECT series, max(extra) AS extra FROM extras GROUP BY series) m ON m.series = c.series)
            SELECT *, row_number() OVER (PARTITION BY series, sequence ORDER BY start_ns NULLS LAST, rank) AS arrival,
                   count(*) OVER (PARTITION BY series, sequence) AS entered
            FROM tied""";

    /** The typical rank is the median one by arrival. */
    private static final String ROUNDS = """
            WITH rounds AS (
              SELECT series, sequence, min(library) AS library, min(communicator) AS communicator,
                     min(operation) AS operation, max(operation) AS other_operation, max(members) AS members,
                     max(bytes) AS bytes, count(*) AS entered, count(end_ns) AS finished, bool_and(syncs) AS syncs,
                     min(coalesce(start_ns, asked_ns)) AS first_start, max(start_ns) AS last_start,
                     min(end_ns) AS first_end, max(end_ns) AS last_end, min(stack_id) AS stack_id,
                     max(CASE WHEN arrival = entered THEN rank END) AS last_rank,
                     max(CASE WHEN arrival = entered THEN end_ns END) AS last_ranks_end,
                     max(CASE WHEN arrival = entered - 1 THEN start_ns END) AS second_last_start,
                     max(CASE WHEN 2 * arrival IN (entered, entered + 1) THEN start_ns END) AS typical_start,
                     max(CASE WHEN 2 * arrival IN (entered, entered + 1) THEN end_ns END) AS typical_end
              FROM rank_sequence GROUP BY series, sequence)
            SELECT r.*, s.seen,
                   CASE WHEN finished < entered THEN 'unfinished'
                        WHEN s.seen = 1 THEN 'alone'
                        WHEN entered < s.seen OR operation <> other_operation
                             OR (syncs AND last_start > first_end + $slack) THEN 'unmatched'
                        ELSE 'matched' END AS state
            FROM rounds r JOIN (SELECT series, count(DISTINCT rank) AS seen FROM rank_parts GROUP BY series) s
                 ON s.series = r.series""";

    /** Being late for a series' first collective is a matter of starting up, and is not held against a rank. */
    private static final String ARRIVALS = """
            SELECT p.rank, p.series, p.sequence, p.asked_ns, p.start_ns, p.end_ns,
                   greatest(0, least(p.end_ns, r.last_start) - p.start_ns) AS waiting_ns,
                   CASE WHEN p.sequence > 1 THEN greatest(0, least(p.start_ns, r.typical_end) - r.typical_start)
                        ELSE 0 END AS late_ns,
                   CASE WHEN p.sequence > 1 AND p.rank = r.last_rank
                        THEN greatest(0, least(p.start_ns, r.typical_end) - r.second_last_start) END AS lead_ns
            FROM rank_sequence p JOIN rank_rounds r ON r.series = p.series AND r.sequence = p.sequence
            WHERE r.state = 'matched'""";

    public static Rounds of(Engine engine) {
        Parts parts = Parts.of(engine);
        Map<String, Long> slack =
                Map.of("slack", SLACK_NS + 4 * engine.number("SELECT coalesce(max(error_ns), 0) FROM clocks"));
        engine.keep("rank_sequence", Sql.fill(SEQUENCE, slack));
        engine.keep("rank_rounds", Sql.fill(ROUNDS, slack));
        engine.keep("rank_arrivals", ARRIVALS);
        return new Rounds(parts);
    }

    /** Cheap, so that the summary of a lone program pays nothing for ranks. */
    public static boolean hasRanks(Engine engine) {
        return engine.number("SELECT count(DISTINCT rank) FROM processes") > 1;
    }

    public Engine engine() {
        return parts.engine();
    }
}
