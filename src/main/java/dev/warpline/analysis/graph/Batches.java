package dev.warpline.analysis.graph;

import dev.warpline.analysis.Chunks;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Graphs.Observer;
import dev.warpline.system.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads some chunks a {@link Batch} at a time. Two take turns: one is read during the work on the other. */
final class Batches {
    private static final int MAX_CHUNKS = 3;
    /** An observer has queries of its own for each batch, so fewer batches are worth their memory. */
    private static final int MAX_OBSERVED_CHUNKS = 6;

    private final Chunks chunks;
    private final @Nullable Observer observer;
    /** The chunks of each batch, which follow each other. */
    private final List<List<Integer>> runs = new ArrayList<>();

    private final List<Batch> buffers;

    Batches(Chunks chunks, List<Integer> numbers, @Nullable Observer observer) {
        this.chunks = chunks;
        this.observer = observer;
        int most = observer == null ? MAX_CHUNKS : MAX_OBSERVED_CHUNKS;
        for (int number : numbers) {
            if (runs.isEmpty()
                    || runs.getLast().size() == most
                    || runs.getLast().getLast() != number - 1) {
                runs.add(new ArrayList<>());
            }
            runs.getLast().add(number);
        }
        buffers = Stream.generate(
                        () -> observer == null ? new Batch() : new Batch(observer.moreOfCalls(), observer.moreOfOps()))
                .limit(2)
                .toList();
    }

    /** @param work takes the numbers of a batch's chunks, and their rows */
    void forEach(BiConsumer<List<Integer>, Batch> work) {
        try (Background background = new Background()) {
            Runnable observing = () -> {};
            Supplier<Batch> next = read(0, observing, background);
            for (int run = 0; run < runs.size(); run++) {
                Batch batch = next.get();
                next = run + 1 < runs.size() ? read(run + 1, observing, background) : next;
                observing = observe(batch, cutsOf(run), observing, background);
                work.accept(runs.get(run), batch);
            }
            observing.run();
        }
    }

    /** @param observing waits until the observer is done with the buffer */
    private Supplier<Batch> read(int run, Runnable observing, Background background) {
        return background.start(() -> {
            observing.run();
            return buffers.get(run % 2).read(chunks.rowsWithin(cutsOf(run)));
        });
    }

    /** The chunks' work goes on to the next batch meanwhile, or the observer would end each one alone. */
    private Runnable observe(Batch batch, Span cuts, Runnable earlier, Background background) {
        return observer == null
                ? earlier
                : background.run(() -> {
                    earlier.run();
                    observer.see(batch, cuts);
                });
    }

    private Span cutsOf(int run) {
        return new Span(
                chunks.cut(runs.get(run).getFirst()), chunks.cut(runs.get(run).getLast() + 1));
    }
}
