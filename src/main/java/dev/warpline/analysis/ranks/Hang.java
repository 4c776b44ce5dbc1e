package dev.warpline.analysis.ranks;

import dev.warpline.analysis.stacks.Stacks;
import dev.warpline.store.Engine;
import dev.warpline.store.Sql;
import dev.warpline.store.Values;
import dev.warpline.trace.Notice;
import dev.warpline.trace.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The first collective of a series that never ended.
 *
 * @param missing its members that never entered it
 * @param sentences all that is known of it, for people
 */
public record Hang(String series, long sequence, List<Long> missing, String sentences) {
    private static final int MAX_HANGS = 16;
    private static final int MAX_TRACED = 3;

    private static final String STUCK = """
            SELECT series, sequence, operation, other_operation, communicator, members, seen, s.file, s.line, s.text
            FROM (SELECT *, row_number() OVER (PARTITION BY series ORDER BY sequence) AS pick
                  FROM rank_rounds WHERE state = 'unfinished') r LEFT JOIN $lines s ON s.stack_id = r.stack_id
            WHERE pick = 1 ORDER BY first_start NULLS LAST, series LIMIT $most""";

    /** For all series at once, since a text has no spelling that both engines read alike. */
    private static final String MEMBERS = """
            SELECT p.series, p.rank, max(CASE WHEN p.sequence = r.sequence THEN p.operation END)
            FROM rank_sequence p JOIN (SELECT series, min(sequence) AS sequence FROM rank_rounds
                                       WHERE state = 'unfinished' GROUP BY series) r ON r.series = p.series
            GROUP BY p.series, p.rank""";

    /** The main thread's id is the pid. */
    private static final String LAST_SEEN = """
            SELECT s.file, s.line, s.text
            FROM samples a JOIN rank_lanes l ON l.process = a.process JOIN $lines s ON s.stack_id = a.stack_id
            WHERE l.rank = $rank ORDER BY a.thread = $pid DESC, a.time_ns DESC, a.thread LIMIT 1""";

    /** Earliest first: the later ones may only follow from it. */
    public static List<Hang> all(Rounds rounds, List<Rank> ranks) {
        Engine engine = rounds.engine();
        if (engine.number("SELECT count(*) FROM notices WHERE code = '" + Notice.RUNNING + "'") > 0) {
            return List.of();
        }
        List<Values> stuck =
                engine.list(Sql.fill(STUCK, Map.of("lines", Stacks.LINES, "most", MAX_HANGS)), Values::copy);
        Map<String, TreeMap<Long, String>> operations = new HashMap<>();
        if (!stuck.isEmpty()) {
            engine.forEach(
                    MEMBERS,
                    row -> operations
                            .computeIfAbsent(String.valueOf(row.text(1)), _ -> new TreeMap<>())
                            .put(row.number(2), Objects.requireNonNullElse(row.text(3), "")));
        }
        return stuck.stream()
                .map(row -> of(engine, row, operations.getOrDefault(row.text(1), new TreeMap<>()), ranks))
                .toList();
    }

    /** @param operations what each member called, or nothing */
    private static Hang of(Engine engine, Values row, TreeMap<Long, String> operations, List<Rank> ranks) {
        long members = row.number(6);
        // A rank that was in none of its collectives is known to be a member only where all ranks are.
        if (members > ranks.getLast().number() || members == ranks.size()) {
            ranks.forEach(rank -> operations.putIfAbsent(rank.number(), ""));
        }
        Map<String, List<Long>> callers = new TreeMap<>();
        operations.forEach((rank, operation) ->
                callers.computeIfAbsent(operation, _ -> new ArrayList<>()).add(rank));
        List<Long> missing = Objects.requireNonNullElse(callers.remove(""), List.of());
        String label = Excess.siteIn(row, 8).label();
        String collective = (callers.size() > 1 ? "collective" : row.text(3)) + " #" + row.number(2)
                + " of communicator " + row.text(5) + (label == null || callers.size() > 1 ? "" : " (" + label + ")");
        List<String> sentences = new ArrayList<>();
        if (missing.isEmpty() && members == operations.size()) {
            sentences.add("Every rank entered " + collective + ", but it never ended.");
        } else if (missing.isEmpty() && operations.size() == ranks.size()) {
            sentences.add("Every rank in this trace entered " + collective + ", but it never ended.");
        } else if (missing.isEmpty()) {
            sentences.add("R" + Rank.named(List.copyOf(operations.keySet())).substring(1) + " entered " + collective
                    + ", but it never ended. "
                    + (members > operations.size()
                            ? "Of its " + members + " members, " + (members - operations.size())
                                    + " made no call on it in this trace."
                            : "Whether it has other members is not known."));
        } else {
            List<Long> inside =
                    callers.values().stream().flatMap(List::stream).sorted().toList();
            sentences.add("R" + Rank.named(missing).substring(1) + " never entered " + collective + ", where "
                    + Rank.named(inside) + " waited.");
        }
        if (callers.size() > 1) {
            sentences.add(callers.entrySet().stream()
                    .map(entry -> Rank.named(entry.getValue()) + " called " + entry.getKey())
                    .collect(Collectors.joining("; ", "They disagree: ", ".")));
        }
        ranks.stream()
                .filter(rank -> missing.contains(rank.number()))
                .limit(MAX_TRACED)
                .forEach(rank -> fate(engine, rank).ifPresent(sentences::add));
        return new Hang(String.valueOf(row.text(1)), row.number(2), missing, String.join(" ", sentences));
    }

    private static Optional<String> fate(Engine engine, Rank rank) {
        List<String> facts = new ArrayList<>(engine.list(
                Sql.fill(
                        LAST_SEEN,
                        Map.of("lines", Stacks.LINES, "rank", rank.number(), "pid", Math.max(0, rank.pid()))),
                row -> "was last seen at " + Excess.siteIn(row, 1).label()));
        if (rank.exitStatus() != Row.NULL) {
            facts.add(
                    rank.exitStatus() > 128
                            ? "was ended by signal " + (rank.exitStatus() - 128)
                            : "exited with status " + rank.exitStatus());
        }
        return facts.isEmpty()
                ? Optional.empty()
                : Optional.of("Rank " + rank.number() + " " + String.join(", and ", facts) + ".");
    }
}
