package dev.warpline.system;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** Runs work on threads of its own. Closing waits for all of it, so that none outlives what it uses. */
public final class Background implements AutoCloseable {
    private final Queue<CompletableFuture<?>> running = new ConcurrentLinkedQueue<>();

    /** The supplier waits for the result, and throws what the work threw. */
    public <T> Supplier<T> start(Supplier<T> work) {
        CompletableFuture<T> result =
                CompletableFuture.supplyAsync(work, Thread.ofPlatform().daemon()::start);
        running.add(result);
        return () -> {
            try {
                return result.join();
            } catch (CompletionException e) {
                if (e.getCause() instanceof Error error) {
                    throw error;
                }
                throw e.getCause() instanceof RuntimeException cause ? cause : e;
            } finally {
                running.removeIf(CompletableFuture::isDone);
            }
        };
    }

    /** The same for work with no result. Running what it returns waits for the work. */
    public Runnable run(Runnable work) {
        Supplier<Boolean> done = start(() -> {
            work.run();
            return true;
        });
        return () -> {
            var _ = done.get();
        };
    }

    @Override
    public void close() {
        running.forEach(work -> work.exceptionally(_ -> null).join());
    }
}
