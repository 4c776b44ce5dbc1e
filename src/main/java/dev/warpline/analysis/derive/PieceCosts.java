package dev.warpline.analysis.derive;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.derive.StepCosts.Part;
import dev.warpline.analysis.derive.StepCosts.StepCost;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.steps.StepSpan;
import dev.warpline.store.Database;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Spares {@link StepCosts} most of a second pass over a long trace. The first does not know which steps will be
 * explained, but they are slow ones. So it cuts each chunk into pieces around its slowest steps, and sums those.
 */
final class PieceCosts implements Derivation.Deriver {
    static final List<String> TABLES = List.of("piece_cost", "chunk_piece");

    private static final int MAX_SLOW_STEPS = 4;
    private static final int MAX_PIECES = 2 * MAX_SLOW_STEPS + 1;
    /** Of the chunk's median step. It is a little under what {@code step_times} asks of an outlier. */
    private static final double SLOW = 1.2;

    /** @param piece its {@code part} in {@code piece_cost} */
    record ChunkPiece(int piece, int chunk, long startNs, long endNs) {}

    record PartOfPiece(int piece, int part) {}

    private final Graphs graphs;
    private final StepCosts costs;
    private final Tables out;

    private PieceCosts(Graphs graphs, Tables out) {
        this.graphs = graphs;
        this.out = out;
        costs = new StepCosts(graphs.scope);
    }

    static Derivation.Deriver deriver(Graphs graphs, Tables out) {
        out.put(TABLES.getFirst(), StepCost.class, List.of());
        out.put(TABLES.getLast(), ChunkPiece.class, List.of());
        return isWorthwhile(graphs.scope) ? new PieceCosts(graphs, out) : _ -> () -> {};
    }

    private static boolean isWorthwhile(Scope scope) {
        return !scope.isWindow() && scope.graphs().chunks.count() > 1;
    }

    @Override
    public Runnable see(Chunk chunk) {
        Span span = chunk.clip();
        TreeSet<Long> edges = new TreeSet<>(List.of(span.start(), span.end()));
        for (StepSpan step : slowest(graphs.loop().stepsIn(chunk))) {
            Span own = new Span(step.startNs(), step.endNs()).within(span);
            edges.addAll(List.of(own.start(), own.end()));
        }
        NavigableMap<Long, Integer> pieces = new TreeMap<>();
        List<Record> rows = new ArrayList<>();
        for (long start : edges.headSet(span.end())) {
            int piece = chunk.number() * MAX_PIECES + pieces.size();
            pieces.put(start, piece);
            rows.add(new ChunkPiece(piece, chunk.number(), start, edges.higher(start)));
        }
        rows.addAll(costs.of(chunk, pieces));
        return out.adding(rows);
    }

    private static List<StepSpan> slowest(List<StepSpan> steps) {
        List<StepSpan> sorted = steps.stream()
                .sorted(Comparator.comparingLong(step -> -lengthOf(step)))
                .toList();
        return sorted.stream()
                .limit(MAX_SLOW_STEPS)
                .filter(step -> lengthOf(step) > SLOW * (double) lengthOf(sorted.get(sorted.size() / 2)))
                .toList();
    }

    private static long lengthOf(StepSpan step) {
        return step.endNs() - step.startNs();
    }

    /** Adds the rows of the chunks whose pieces each lie in one part, and tells which chunks those are. */
    static Set<Integer> addKnown(Scope scope, NavigableMap<Long, Integer> parts, Tables out) {
        if (!isWorthwhile(scope)) {
            return Set.of();
        }
        Database database = scope.database();
        Map<Integer, List<ChunkPiece>> known = database.records("FROM chunk_piece", ChunkPiece.class).stream()
                .collect(Collectors.groupingBy(ChunkPiece::chunk));
        known.values()
                .removeIf(pieces -> pieces.stream()
                        .anyMatch(one -> Part.from(one.startNs, parts).end() < one.endNs));
        List<PartOfPiece> placed = known.values().stream()
                .flatMap(List::stream)
                .map(one ->
                        new PartOfPiece(one.piece, Part.from(one.startNs, parts).number()))
                .toList();
        String byPart = """
                SELECT p.part, cause, kernel, name, file, line, source, sum(total_ns)::BIGINT AS total_ns, sum(c.count)::BIGINT AS count
                FROM piece_cost c JOIN %s p ON p.piece = c.part GROUP BY ALL ORDER BY ALL""".formatted(database.scratch(PartOfPiece.class, placed));
        database.records(byPart, StepCost.class).forEach(out::add);
        return known.keySet();
    }
}
