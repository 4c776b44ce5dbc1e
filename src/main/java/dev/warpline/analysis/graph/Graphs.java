package dev.warpline.analysis.graph;

import dev.warpline.analysis.Chunks;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.steps.Loop;
import dev.warpline.store.Database;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A trace of any length as graphs, one for each of its {@link Chunks}. A short one is a single graph. */
public final class Graphs {
    /** Windows side by side share the chunks at their edges. */
    private static final int KEPT = 2;

    public final Scope scope;
    public final Chunks chunks;
    public final Catalog catalog;

    private final Map<Integer, Chunk> kept = new LinkedHashMap<>();
    private @Nullable Loop loop;

    public Graphs(Scope scope) {
        this.scope = scope;
        chunks = Chunks.of(scope);
        catalog = scope.isWindow() ? scope.context().graphs().catalog : new Catalog(scope.database(), scope.sampling());
    }

    /** Works on a few at once, and hands the results over in order, on this thread. */
    public <T> void forEach(List<Integer> numbers, Function<Chunk, T> work, Consumer<T> results) {
        boolean keeps = numbers.size() <= KEPT;
        chunks.inOrder(numbers, number -> work.apply(keeps ? recall(number) : take(number)), results);
    }

    public synchronized Loop loop() {
        loop = loop != null ? loop : Loop.of(this);
        return loop;
    }

    /** One chunk, which is kept for a while. */
    public Chunk recall(int number) {
        Chunk chunk = take(number);
        synchronized (kept) {
            kept.put(number, chunk);
            kept.keySet().removeIf(_ -> kept.size() > KEPT);
        }
        return chunk;
    }

    private Chunk take(int number) {
        Chunk chunk;
        synchronized (kept) {
            chunk = kept.remove(number);
        }
        return chunk != null ? chunk : load(number, chunks.cuts(number));
    }

    /** Any part of the trace, as a chunk with that number. */
    public Chunk load(int number, Span cuts) {
        Database database = chunks.rowsWithin(cuts);
        Graph graph =
                new Graph(Loader.load(database, catalog, cuts, scope.span().within(cuts)), null);
        return new Chunk(number, database, graph, new HostTime(graph, catalog, database), graph.span);
    }
}
