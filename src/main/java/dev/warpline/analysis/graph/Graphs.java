package dev.warpline.analysis.graph;

import dev.warpline.analysis.Chunks;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.steps.Loop;
import dev.warpline.store.Database;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A trace of any length as graphs, one for each of its {@link Chunks}. A short one is a single graph. */
public final class Graphs {
    /** Windows side by side share the chunks at their edges. */
    private static final int KEPT = 2;

    /** Goes along with a pass over the whole trace, so that it need not read the trace again. */
    public interface Observer {
        /** BIGINT columns that it needs beyond those of a {@link Batch}. */
        List<String> moreOfCalls();

        List<String> moreOfOps();

        /**
         * Takes each batch in order, beside the work on its chunks. The batch is then reused.
         *
         * @param cuts the batch has the rows that start between them, and those that reach in from before
         */
        void see(Batch batch, Span cuts);

        /** Takes each chunk in order, on the thread that asked for the pass. */
        void see(Chunk chunk);
    }

    public final Scope scope;
    public final Chunks chunks;
    public final Catalog catalog;

    private final Map<Integer, Chunk> kept = new LinkedHashMap<>();
    private final AtomicReference<@Nullable Observer> waiting = new AtomicReference<>();
    private @Nullable Loop loop;

    public Graphs(Scope scope) {
        this.scope = scope;
        chunks = Chunks.of(scope);
        catalog = scope.isWindow() ? scope.context().graphs().catalog : new Catalog(scope.database(), scope.sampling());
    }

    /** Works on a few at once, and hands the results over in order, on this thread. */
    public <T> void forEach(List<Integer> numbers, Function<Chunk, T> work, Consumer<T> results) {
        Observer observer = numbers.size() == chunks.count() ? waiting.getAndSet(null) : null;
        if (numbers.size() <= KEPT && observer == null) {
            chunks.inOrder(numbers, number -> work.apply(recall(number)), results);
            return;
        }
        record Done<T>(@Nullable Chunk observed, T result) {}
        new Batches(chunks, numbers, observer)
                .forEach((run, batch) -> chunks.inOrder(
                        run,
                        number -> {
                            Chunk chunk = take(number, () -> load(number, chunks.cuts(number), batch));
                            if (numbers.size() <= KEPT) {
                                keep(chunk);
                            }
                            return new Done<>(observer == null ? null : chunk, work.apply(chunk));
                        },
                        done -> {
                            results.accept(done.result);
                            if (observer != null && done.observed != null) {
                                observer.see(done.observed);
                            }
                        }));
    }

    /** Has the observer join the first pass over all chunks that the work makes. If it makes none, one follows. */
    public void observe(Observer observer, Runnable work) {
        waiting.set(observer);
        work.run();
        if (waiting.get() != null) {
            forEach(chunks.all(), chunk -> chunk.number(), _ -> {});
        }
    }

    public synchronized Loop loop() {
        loop = loop != null ? loop : Loop.of(this);
        return loop;
    }

    /** One chunk, which is kept for a while. */
    public Chunk recall(int number) {
        Chunk chunk = take(number, () -> load(number, chunks.cuts(number)));
        keep(chunk);
        return chunk;
    }

    private void keep(Chunk chunk) {
        synchronized (kept) {
            kept.put(chunk.number(), chunk);
            kept.keySet().removeIf(_ -> kept.size() > KEPT);
        }
    }

    private Chunk take(int number, Supplier<Chunk> otherwise) {
        Chunk chunk;
        synchronized (kept) {
            chunk = kept.remove(number);
        }
        return chunk != null ? chunk : otherwise.get();
    }

    /** Any part of the trace, as a chunk with that number. */
    public Chunk load(int number, Span cuts) {
        return load(number, cuts, new Batch().read(chunks.rowsWithin(cuts)));
    }

    private Chunk load(int number, Span cuts, Batch batch) {
        Database database = chunks.rowsWithin(cuts);
        Graph graph = new Graph(
                Loader.load(batch, database, catalog, cuts, scope.span().within(cuts)), null);
        return new Chunk(number, database, graph, new HostTime(graph, catalog, database, batch, cuts), graph.span);
    }
}
