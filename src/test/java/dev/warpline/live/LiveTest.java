package dev.warpline.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.session.Follower;
import dev.warpline.store.Database;
import dev.warpline.store.Snapshot;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Platform;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Sandbox.Running;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveTest {
    @TempDir
    Path folder;

    @Test
    void aRunIsWatchedToItsEndAndLosesNothing() throws IOException {
        Path trace = folder.resolve("job.warpline");
        Path metrics = folder.resolve("job.prom");
        Running job = new Sandbox(folder)
                .start(
                        Tools.WARPLINE,
                        "-q",
                        "-o",
                        trace,
                        "--metrics-file",
                        metrics,
                        Tools.PYTHON,
                        Tools.workload("on_request.py"));
        run(job, "first");
        Follower follower = Follower.ofAll(TraceFolder.open(trace));
        awaitKernels(follower, 20);
        Sandbox.await(metrics.toFile()::exists, "the metrics");
        assertThat(Scraped.checked(metrics)).containsEntry("recording", 1.0);
        assertThat(Outcome.of("live", trace, "--metrics-file", metrics)
                        .endedWith(1)
                        .err())
                .contains("another recording");

        // The buffer and the process are still open, so only a preview has them.
        assertThat(Outcome.of("live", "--once", job.process().pid()).succeeded().out())
                .contains("recording for 0:", "262 kB on devices")
                .doesNotContain("warning", "\033");
        CompletableFuture<Outcome> watcher = CompletableFuture.supplyAsync(() -> Outcome.of("live", trace));
        run(job, "second");
        awaitKernels(follower, 40);
        job.process().getOutputStream().close();

        assertThat(job.finish().succeeded().err()).isEmpty();
        assertThat(watcher.join().succeeded().out()).containsSubsequence("ended after", "Kernels", "second");
        // The recorder waits for them only so long.
        Sandbox.await(() -> Platform.peek(metrics, 1000).contains("recording{trace=\"job\"} 0\n"), "the last metrics");
        assertThat(Scraped.checked(metrics)).containsEntry("recording", 0.0).containsKey("gpu_busy_ratio");
        assertThat(Recorded.at(trace).finishedKernels()).isEqualTo(40);
        assertThat(Recorded.at(trace).number("SELECT count(*) FROM losses")).isZero();
        assertThat(trace.resolve("recorders").toFile().list()).hasSize(1);
    }

    private static void run(Running job, String kernel) throws IOException {
        job.process().getOutputStream().write((kernel + "\n").getBytes(UTF_8));
        job.process().getOutputStream().flush();
        job.awaitOutput("ran " + kernel);
    }

    /** No snapshot has a row twice, wherever the recorder's commits fall. */
    private static void awaitKernels(Follower follower, long count) {
        Sandbox.await(() -> Uncheck.get(() -> kernelsIn(follower)) == count, count + " kernels");
    }

    private static long kernelsIn(Follower follower) throws IOException {
        try (Snapshot snapshot = follower.next();
                Database database = Database.open(snapshot.trace())) {
            assertThat(database.number("SELECT count(*) - count(DISTINCT call_id) FROM calls"))
                    .isZero();
            return database.number("SELECT count(end_ns) FROM gpu_ops WHERE kind = 'kernel'");
        }
    }
}
