package dev.warpline.capture;

import dev.warpline.store.Preview;
import dev.warpline.store.TraceFolder;
import dev.warpline.trace.Loss;
import dev.warpline.trace.Notice;
import dev.warpline.trace.Row;
import dev.warpline.trace.TraceSink;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Answers requests for a {@link Preview}. Much is stored only when a process ends, such as its threads and the memory
 * that it holds. So a copy of the checkpoint is finished as if the run ended now, away from the thread that polls.
 */
final class Previewer {
    private static final long LOOK_NS = 250_000_000;
    /** A recorder whose poll took this long has no time to spare. */
    private static final long BUSY_NS = 500_000_000;
    /** However often it is asked, a recorder rests this many times as long as a preview took. */
    private static final int REST = 10;

    /** Losses and notices that are true only of a process that has really ended. */
    private static final Set<String> OF_THE_END =
            Set.of("no_result", "time_unknown", "open_ranges", "open_layers", "still_running", "results_taken");

    private final RecorderFile recorder;
    private CompletableFuture<Long> nextLook = CompletableFuture.completedFuture(System.nanoTime());

    Previewer(RecorderFile recorder) {
        this.recorder = recorder;
    }

    /** @param nowNs up to when the reader has decoded */
    void poll(TraceFolder trace, CaptureReader reader, long nowNs) {
        long began = System.nanoTime();
        if (!nextLook.isDone() || began < nextLook.join() || began - nowNs > BUSY_NS) {
            return;
        }
        nextLook = CompletableFuture.completedFuture(began + LOOK_NS);
        try {
            if (Files.deleteIfExists(Preview.request(trace, recorder.id()))) {
                Preview preview = reader.preview();
                byte[] checkpoint = reader.checkpoint();
                long programPid = recorder.number("pid");
                long startNs = recorder.number("start");
                nextLook = CompletableFuture.runAsync(
                                () -> publish(trace, preview, checkpoint, programPid, startNs, nowNs))
                        .handle((_, _) -> System.nanoTime() + REST * (System.nanoTime() - began));
            }
        } catch (IOException | OutOfMemoryError e) {
            // The reader goes without. Recording is what matters.
        }
    }

    private void publish(TraceFolder trace, Preview preview, byte[] saved, long programPid, long startNs, long nowNs) {
        try {
            Checkpoint copy = CheckpointFormat.read(new ByteArrayInputStream(saved));
            TraceSink sink = row -> {
                if (!isOfTheEnd(row)) {
                    preview.add(row);
                }
            };
            copy.finishEarly(sink, programPid, startNs, nowNs, false);
            preview.notice(Row.NULL, Notice.RUNNING, "The program is still running, and this is its trace so far.");
            preview.publish(trace, recorder.id());
        } catch (IOException e) {
            // As above.
        }
    }

    private static boolean isOfTheEnd(Row row) {
        return (row instanceof Loss loss && OF_THE_END.contains(String.valueOf(loss.cause)))
                || (row instanceof Notice notice && OF_THE_END.contains(String.valueOf(notice.code)));
    }

    /** Leaves nothing in a finished trace. */
    void finish(TraceFolder trace) {
        nextLook.join();
        Preview.file(trace, recorder.id()).toFile().delete();
        Preview.request(trace, recorder.id()).toFile().delete();
    }
}
