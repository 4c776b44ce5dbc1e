package dev.warpline.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.warpline.analysis.RecentEvents;
import dev.warpline.export.MadeTrace;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Text;
import dev.warpline.session.Follower.Status;
import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.Values;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.trace.Allocation;
import dev.warpline.trace.ClockStep;
import dev.warpline.trace.Counter;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Row;
import dev.warpline.trace.Setting;
import dev.warpline.trace.TracingSpan;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecentStateTest {
    private static final long MS = 1_000_000;
    private static final long SECOND = 1000 * MS;
    private static final String HOSTILE = "a\"b\\c\nd\033[2J{e}";

    @TempDir
    Path folder;

    @Test
    void theWindowHasOnlyTheEndOfARunThatHasSlowedDown() throws IOException {
        Path file = folder.resolve("job.prom");
        Outcome.of("live", slowingRun().path(), "--window", "4s", "--metrics-file", file)
                .succeeded();

        assertThat(Scraped.checked(file))
                .containsEntry("recording", 0.0)
                .containsEntry("window_seconds", 4.0)
                .containsEntry("step_seconds", 0.2)
                .containsEntry("gpu_busy_ratio", 0.25)
                .containsEntry("device_busy_ratio{device=\"0\"}", 0.25)
                .containsEntry("device_tensor_active_ratio{device=\"0\"}", 0.1)
                .containsEntry("memory_bytes{kind=\"device\"}", 3e9)
                .containsEntry("kernels_per_second", 10.0)
                .containsEntry("kernel_time_ratio{kernel=\"gemm\"}", 0.2)
                .containsEntry("kernel_time_ratio{kernel=\"a\\\"b\\\\c\\\\nd\\\\x1b[2J{e}\"}", 0.05)
                .containsEntry("line_gpu_ratio{line=\"train.py:2\"}", 0.25)
                .doesNotContainKey("device_power_watts{device=\"0\"}");
    }

    @Test
    void aWindowOverAllOfARunAgreesWithItsSummary() throws IOException {
        Path trace = Path.of("testdata/traces/warpline-1-cuda.warpline");
        Map<String, Double> summary = Recorded.at(trace).report("summary").stream()
                .filter(row -> row.text("section").matches("run|wall"))
                .collect(Collectors.toMap(
                        row -> row.text("section") + " " + row.text("name"), row -> row.number("value")));
        RecentState state = new Monitor(TraceFolder.open(trace), Duration.ofHours(1)).read();
        Map<String, Double> metrics = Scraped.of(new Metrics("t").of(state, Instant.EPOCH));

        double wall = summary.get("run wall");
        assertThat(metrics.get("window_seconds")).isEqualTo(wall / 1e9);
        assertThat(metrics.get("gpu_busy_ratio"))
                .isPositive()
                .isCloseTo(summary.get("run gpu_busy") / wall, within(1e-9));
        assertThat(metrics.get("kernels_per_second")).isCloseTo(1e9 * summary.get("run kernels") / wall, within(1e-6));
        assertThat(metrics.get("time_ratio{part=\"cpu\"}")).isCloseTo(summary.get("wall cpu") / wall, within(1e-9));
    }

    @Test
    void aKernelThatBeganBeforeTheWindowKeepsItBusyAndOtherHostsDoNot() throws IOException {
        MadeTrace trace = new MadeTrace();
        trace.process().host = "here";
        trace.process().startNs = 0;
        trace.process().endNs = 10 * SECOND;
        trace.kernel("long", SECOND, 9 * SECOND);
        trace.process(7).host = "there";
        trace.kernel("elsewhere", 9 * SECOND, 500 * SECOND);

        try (Database database = Database.open(trace.saveIn(folder))) {
            RecentState state = RecentState.of(RecentEvents.of(database, "here", 4 * SECOND, 0), Status.RECORDING);
            assertThat(state.windowNs()).isEqualTo(4 * SECOND);
            assertThat(state.summary().wall().busyNs()).isEqualTo(3 * SECOND);
        }
    }

    @Test
    void underADutyCycleWorkIsEstimatedAndStepsAreCounted() throws IOException {
        TraceFolder trace = dutyRun();
        RecentState state = new Monitor(trace, Duration.ofSeconds(8)).read();

        assertThat(Monitor.usualWindow(trace)).hasSeconds(200);
        assertThat(Scraped.of(new Metrics("t").of(state, Instant.EPOCH)))
                .containsEntry("traced_ratio", 0.1)
                .containsEntry("step_seconds", 0.1)
                .containsEntry("since_last_step_seconds", 0.0)
                .containsEntry("gpu_busy_ratio", 0.4)
                .containsEntry("device_busy_ratio{device=\"0\"}", 0.4)
                .containsEntry("time_ratio{part=\"kernels\"}", 0.4)
                .containsEntry("kernel_time_ratio{kernel=\"gemm\"}", 0.4)
                .containsEntry("kernels_per_second", 10.0);
        assertThat(String.join("\n", LiveScreen.lines(state, 0, 50, false)))
                .contains("estimates, from 10.0% of it", "80 steps", "40.0% busy");
    }

    @Test
    void betweenWindowsTheGpuIsUnknownAndNotIdle() throws IOException {
        RecentState state = new Monitor(dutyRun(), Duration.ofSeconds(2)).read();

        Map<String, Double> metrics = Scraped.of(new Metrics("t").of(state, Instant.EPOCH));
        assertThat(metrics).containsEntry("traced_ratio", 0.0).containsEntry("step_seconds", 0.1);
        assertThat(metrics.keySet()).noneMatch(name -> name.matches(".*(busy|kernel|gpu|bottleneck).*"));
        assertThat(String.join("\n", LiveScreen.lines(state, 0, 50, false)))
                .contains("not traced")
                .doesNotContain("busy");
    }

    @Test
    void newKernelsStopMakingNewSeries() throws IOException {
        RecentState state = new Monitor(slowingRun(), Duration.ofSeconds(4)).read();
        Metrics metrics = new Metrics("t");
        Set<String> series = new HashSet<>();
        for (int round = 0; round < 50; round++) {
            String prefix = "compiled_" + round + "_";
            state.summary().kernels().clear();
            IntStream.range(0, 20)
                    .mapToObj(i -> Values.of(List.of("name", "total_ns", "count"), List.of(prefix + i, 100 * MS, 1L)))
                    .forEach(state.summary().kernels()::add);
            Map<String, Double> kernels = Scraped.of(metrics.of(state, Instant.EPOCH));
            kernels.keySet().removeIf(name -> !name.startsWith("kernel_time_ratio"));
            assertThat(kernels).hasSizeLessThanOrEqualTo(Metrics.TOP + 1);
            assertThat(kernels.values().stream().mapToDouble(share -> share).sum())
                    .isCloseTo(0.5, within(1e-6));
            series.addAll(kernels.keySet());
        }
        assertThat(series).hasSize(Metrics.MAX_NAMES + 1);
    }

    @Test
    void theScreenFitsAnyTerminalAndShowsNamesAsText() throws IOException {
        RecentState state = new Monitor(slowingRun(), Duration.ofSeconds(4)).read();

        for (int columns : List.of(50, 80, 200)) {
            for (int height : List.of(1, 12, 23, 60)) {
                assertThat(LiveScreen.lines(state, columns, height, false))
                        .hasSizeBetween(1, height)
                        .allMatch(line -> Text.width(line) <= columns && !line.contains("\033"));
            }
        }
        StringWriter drawn = new StringWriter();
        TerminalDisplay display = new TerminalDisplay(new Terminal(new PrintWriter(drawn), 80, false), false);
        display.show(state);
        assertThat(drawn.toString().replaceAll(" +", " "))
                .containsSubsequence(
                        "./app 8 ended after 0:00:10",
                        "Step 200 ms",
                        "GPU 0 25.0% busy tensor cores 10.0%",
                        "Memory 3.00 GB on devices",
                        "train.py:2 1.00 s",
                        "gemm");
    }

    @Test
    void wrongRequestsAreRefusedAndNoOtherFileIsReplaced() throws IOException {
        Path trace = slowingRun().path();
        Path script = Files.writeString(folder.resolve("train.py"), "print(1)");

        assertThat(Outcome.of("live", trace, "--metrics-file", script)
                        .endedWith(1)
                        .err())
                .contains("will not be replaced");
        assertThat(script).hasContent("print(1)");
        assertThat(Outcome.of("live", trace, "--metrics-file", folder.resolve("no/m.prom"))
                        .endedWith(1)
                        .err())
                .contains("can't be written");
        assertThat(Outcome.of("live", trace, "--window", "2h").endedWith(2).err())
                .contains("1s to 1h");
        assertThat(Outcome.of("live", folder.resolve("gone")).endedWith(1).err())
                .contains("does not exist");
        assertThat(Outcome.of("live", ProcessHandle.current().pid() + 5_000_000)
                        .endedWith(1)
                        .err())
                .contains("There is no process");
    }

    /** Steps of 100 ms for 5 s, and then of 200 ms. Each has 50 ms of kernels. */
    private TraceFolder slowingRun() throws IOException {
        MadeTrace trace = new MadeTrace();
        trace.process().startNs = 0;
        trace.process().endNs = 10 * SECOND;
        long stack = trace.stack("train.py", "main", "step");
        for (long start = 0, length; start < 10 * SECOND; start += length) {
            length = start < 5 * SECOND ? 100 * MS : 200 * MS;
            launch(trace, stack, "gemm", start + MS, 40 * MS);
            launch(trace, stack, HOSTILE, start + 45 * MS, 10 * MS);
            Counter activity = trace.add(new Counter());
            activity.process = trace.process().process;
            activity.device = 0;
            activity.name = "tensor_active_percent";
            activity.timeNs = start;
            activity.durationNs = length;
            activity.value = start < 5 * SECOND ? 20 : 10;
        }
        allocate(trace, 3_000_000_000L, Row.NULL);
        allocate(trace, 1000, 8 * SECOND);
        return trace.saveIn(folder);
    }

    /** Steps of 100 ms with a kernel of 40 ms, of which the first four in each 4 s are traced. */
    private TraceFolder dutyRun() throws IOException {
        MadeTrace trace = new MadeTrace();
        trace.process().startNs = 0;
        trace.process().endNs = 12 * SECOND;
        Setting duty = trace.add(new Setting());
        duty.name = "duty";
        duty.value = "1%";
        long stack = trace.stack("train.py", "main", "step");
        for (int number = 0; number < 120; number++) {
            int place = number % 40;
            ClockStep step = trace.add(new ClockStep());
            step.process = trace.process().process;
            step.mark = "model";
            step.step = number + 1L;
            step.steps = 1;
            step.startNs = number * 100L * MS;
            step.endNs = step.startNs + 100 * MS;
            step.tracing = place == 0 ? "first" : place < 4 ? "on" : "off";
            if (place < 4) {
                launch(trace, stack, "gemm", step.startNs + MS, 40 * MS);
            }
            if (place == 0 || place == 4) {
                TracingSpan span = trace.add(new TracingSpan());
                span.process = step.process;
                span.traced = place == 0;
                span.startNs = step.startNs;
                span.endNs = step.startNs + (span.traced ? 400 : 3600) * MS;
            }
        }
        return trace.saveIn(folder);
    }

    private static void launch(MadeTrace trace, long stack, String name, long startNs, long lengthNs) {
        GpuOp kernel = trace.kernel(name, startNs, startNs + lengthNs);
        kernel.stackId = stack;
        MadeTrace.link(trace.call("cudaLaunchKernel", startNs - 2000, startNs - 1000), kernel);
    }

    private static void allocate(MadeTrace trace, long bytes, long endNs) {
        Allocation block = trace.add(new Allocation());
        block.process = trace.process().process;
        block.device = 0;
        block.memoryKind = "device";
        block.bytes = bytes;
        block.startNs = 0;
        block.endNs = endNs;
    }
}
