package dev.warpline.importers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.analysis.Scope;
import dev.warpline.importers.audit.Audit;
import dev.warpline.importers.audit.Verdict;
import dev.warpline.session.Session;
import dev.warpline.session.Traces;
import dev.warpline.system.Progress;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Loss;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files that are well formed and untrue, and sound ones that look like them. Times are in microseconds. */
class AuditTest {
    private static final long EPOCH = 1_790_000_000_000_000L;
    private static final long SECOND = 1_000_000;

    /** The trace's length, the kernels' time, and all that is said of it. */
    private static final String FIGURES = """
            SELECT (SELECT (max(end_ns) - min(start_ns)) // 1000 FROM processes),
                   (SELECT sum(end_ns - start_ns) // 1000 FROM gpu_ops),
                   (SELECT string_agg(said, ', ' ORDER BY said)
                    FROM (SELECT count || ' ' || cause AS said FROM losses UNION ALL SELECT code FROM notices))""";

    @TempDir
    Path folder;

    private final List<String> events = new ArrayList<>();

    @Test
    void kernelsAtZeroKeepTheirLaunchAndLoseTheirTimes() {
        try (Imported trace = new Imported(Read.FIXTURES.resolve("kineto-zero-start.json"), folder)) {
            assertThat(trace.one(FIGURES)).isEqualTo("600|300|2 false_start");
            assertThat(trace.rows("SELECT o.name FROM gpu_ops o JOIN calls USING (call_id) WHERE o.start_ns IS NULL"))
                    .containsExactlyInAnyOrder("scale_1", "scale_3");
        }
    }

    @Test
    void droppedKernelsAreCounted() {
        assertThat(figures(Read.FIXTURES.resolve("kineto-dropped-kernels.json")))
                .isEqualTo("7970|2850|5 no_kernel");
    }

    @Test
    void aLongKernelInAShortListIsSound() {
        assertThat(figures(Read.FIXTURES.resolve("kineto-window.json"))).isEqualTo("10001030|10001000|-");
    }

    @Test
    void oneFalseStartIsTakenOutWhereverItLies() throws IOException {
        // At the clock's zero and lasting until its true end; before the trace; ahead of its stream; after the trace.
        long[][] wrong = {{-EPOCH, EPOCH + 3120}, {-5 * SECOND, 100}, {500, 100}, {60 * SECOND, 100}, {EPOCH, 100}};
        for (long[] times : wrong) {
            steadyExcept(3, times[0], times[1]);
            assertThat(figures()).as("at %d", times[0]).isEqualTo("7120|700|1 false_start");
        }
    }

    @Test
    void aKernelCannotOutlastTheNextOnesOfItsStream() throws IOException {
        steadyExcept(3, 3020, 5 * SECOND);
        assertThat(figures()).isEqualTo("7120|700|1 false_end");
    }

    @Test
    void aKernelCannotOutlastTheProfiler() throws IOException {
        steadyExcept(7, 7020, 3600 * SECOND);
        host("Trace", "PyTorch Profiler (0)", 0, 8000);
        assertThat(figures()).isEqualTo("8000|700|1 false_end");
    }

    @Test
    void aFalseTimeIsNoHangAndHidesNone() throws IOException {
        String hung = "SELECT count(*) FROM unfinished_work";
        steadyExcept(7, -5 * SECOND, 100);
        assertThat(derived(hung)).isZero();
        steadyExcept(3, -5 * SECOND, 100);
        launch(9, 8000);
        kernel(9, 7, 8020, -1);
        assertThat(derived(hung)).isOne();
    }

    private long derived(String query) throws IOException {
        try (Session session = new Traces(Progress.NONE, _ -> {}).open(written())) {
            return session.scope(Scope.Filter.NONE).database().number(query);
        }
    }

    @Test
    void smallFaultsAreToldAndKept() throws IOException {
        steadyExcept(3, 2700, 100);
        assertThat(figures()).isEqualTo("7120|800|1 before_launch");
        steadyExcept(3, 5500, 100);
        assertThat(figures()).isEqualTo("7120|800|1 out_of_order");
        steadyExcept(3, 3020, 1500);
        assertThat(figures()).isEqualTo("7120|2200|1 out_of_order");
    }

    @Test
    void aDeviceOnAnotherClockKeepsItsDurations() throws IOException {
        for (long offset : new long[] {-5000, -EPOCH + 77, 3600 * SECOND}) {
            for (int i = 0; i < 8; i++) {
                launch(i + 1, i * 1000L);
                kernel(i + 1, 7, i * 1000 + 20 + offset, 100);
            }
            assertThat(figures()).as("off by %d", offset).isEqualTo("7100|800|8 clock_shift");
        }
    }

    @Test
    void strayRecordsOfTheHostDoNotStretchTheTrace() throws IOException {
        steadyExcept(0, 20, 100);
        host("cpu_op", "aten::mm", -EPOCH, 5);
        host("Trace", "PyTorch Profiler (0)", -EPOCH, EPOCH + 8000);
        host("python_function", "a.py(1): f", 50, 400 * 86_400 * SECOND);
        assertThat(figures()).isEqualTo("7120|800|1 false_end, 2 stray_time");
    }

    @Test
    void theWindowsEdgesAreNoLoss() throws IOException {
        kernel(1, 7, 0, 1000);
        for (int i = 2; i < 8; i++) {
            launch(i, i * 100L);
        }
        kernel(2, 7, 1000, 1000);
        assertThat(figures()).isEqualTo("2000|2000|window_end, window_start");
    }

    @Test
    void halvesThatAreMissingInsideTheWindowAreLosses() throws IOException {
        steadyExcept(0, 20, 100);
        events.removeIf(event -> event.contains("cudaLaunchKernel") && event.contains("\"correlation\":4"));
        launch(9, 7200);
        call("cudaDeviceSynchronize", 10, 7300, 50);
        assertThat(figures()).isEqualTo("7350|800|1 no_kernel, 1 no_launch");
        launch(1, 0);
        launch(2, 10);
        assertThat(figures()).isEqualTo("15|-|2 no_kernel");
    }

    @Test
    void capturedAndNestedLaunchesNeedNoKernel() throws IOException {
        launch(1, 0);
        call("cudaStreamEndCapture", 2, 10, 5);
        call("cudaStreamBeginCapture", 3, 20, 5);
        launch(4, 30);
        call("cudaStreamEndCapture", 5, 40, 5);
        call("cudaLaunchKernel", 6, 50, 10);
        call("cuLaunchKernel", 7, 52, 5);
        kernel(7, 7, 70, 10);
        call("cudaLaunchKernel", 8, 100, 10);
        call("cuLaunchKernel", 8, 102, 5);
        kernel(8, 7, 120, 10);
        call("cudaDeviceSynchronize", 9, 200, 5);
        assertThat(figures()).isEqualTo("205|20|-");
    }

    @Test
    void noWindowOfASoundRunIsDoubted() throws IOException {
        Random random = new Random(11);
        for (int run = 0; run < 60; run++) {
            long from = random.nextInt(5000);
            long to = from + 5000 + random.nextInt(10_000);
            long[] free = new long[1 + random.nextInt(3)];
            int longest = 20 + random.nextInt(600);
            for (int id = 1, now = 0; now < to; id++, now += 6 + random.nextInt(150)) {
                int stream = random.nextInt(free.length);
                long start = Math.max(now + 10, free[stream]);
                free[stream] = start + 1 + random.nextInt(longest);
                if (now >= from) {
                    launch(id, now);
                }
                if (start >= from && free[stream] <= to) {
                    kernel(id, stream, start, free[stream] - start);
                }
            }
            List<Row> rows = new ArrayList<>();
            try (Audit audit = new Audit(rows::add, folder)) {
                TraceBuilder trace = new TraceBuilder(audit);
                Formats.read(new Source("run", written(), folder, Progress.NONE), trace);
                Verdict verdict = audit.finish(trace.windows());
                verdict.writeTo(rows::add, 1);
                assertThat(verdict.repairs().areNeeded()).as("run %d", run).isFalse();
            }
            assertThat(new Read(rows).causes()).as("run %d", run).isEmpty();
        }
    }

    @Test
    void anyTimesAtAllLeaveEveryKernelWholeOrCounted() throws IOException {
        Random random = new Random(5);
        long[] scales = {1000, SECOND, 86_400 * SECOND, EPOCH, 3 * EPOCH / 2};
        for (int run = 0; run < 150; run++) {
            int kernels = 1 + random.nextInt(6);
            for (int id = 1; id <= kernels; id++) {
                long scale = scales[random.nextInt(scales.length)];
                launch(id, random.nextInt(4) == 0 ? random.nextLong(-2 * scale, scale) : id * 100L);
                kernel(id, random.nextInt(2), random.nextLong(-2 * scale, scale), random.nextLong(1000));
            }
            Source file = new Source("run", written(), folder, Progress.NONE);
            List<Row> rows = new ArrayList<>();
            try (Audit audit = new Audit(_ -> {}, folder)) {
                Formats.read(file, new TraceBuilder(audit));
                TraceBuilder repaired =
                        new TraceBuilder(rows::add, audit.finish(Map.of()).repairs());
                Formats.read(file, repaired);
                repaired.finish();
            }
            Read read = new Read(rows);
            long counted = read.all(Loss.class).stream()
                    .filter(loss -> "false_start".equals(loss.cause) || "false_end".equals(loss.cause))
                    .mapToLong(loss -> loss.count)
                    .sum();
            assertThat(read.all(GpuOp.class))
                    .as("run %d", run)
                    .hasSize(kernels)
                    .filteredOn(op -> TraceBuilder.isTime(op.startNs) && op.endNs >= op.startNs)
                    .hasSize(kernels - (int) counted);
        }
    }

    /** Eight launches a millisecond apart, each with a kernel of 100. */
    private void steadyExcept(int odd, long start, long duration) {
        for (int i = 0; i < 8; i++) {
            launch(i + 1, i * 1000L);
            kernel(i + 1, 7, i == odd ? start : i * 1000 + 20, i == odd ? duration : 100);
        }
    }

    private void launch(int id, long start) {
        call("cudaLaunchKernel", id, start, 5);
    }

    private void call(String name, int id, long start, long duration) {
        span("cuda_runtime", name, 410, 410, start, duration, "\"correlation\":" + id);
    }

    private void kernel(int id, int stream, long start, long duration) {
        span("kernel", "k" + id, 0, stream, start, duration, "\"correlation\":" + id);
    }

    private void host(String category, String name, long start, long duration) {
        span(category, name, 410, 410, start, duration, "");
    }

    private void span(String category, String name, int pid, int tid, long start, long duration, String args) {
        events.add("""
                {"ph":"X","cat":"%s","name":"%s","pid":%d,"tid":%d,"ts":%d,"dur":%d,"args":{%s}}""".formatted(category, name, pid, tid, EPOCH + start, duration, args));
    }

    private Path written() throws IOException {
        String text = "{\"schemaVersion\":1,\"traceEvents\":[" + String.join(",\n", events) + "]}";
        events.clear();
        return Files.writeString(Files.createTempFile(folder, "trace", ".json"), text);
    }

    private String figures() throws IOException {
        return figures(written());
    }

    private String figures(Path file) {
        try (Imported trace = new Imported(file, folder.resolve("cache"))) {
            return trace.one(FIGURES);
        }
    }
}
