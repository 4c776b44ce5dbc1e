package dev.warpline.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.trace.Call;
import dev.warpline.trace.ClockStep;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Row;
import dev.warpline.trace.Setting;
import dev.warpline.trace.TracingSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A made run of 400 steps, of which 4 in every 40 are traced. A step takes 10 ms, or 12 ms traced, and launches one kernel. */
class SamplingTest {
    private static final long MS = 1_000_000;
    private static final long STEPS = 400;
    private static final long WALL_NS = (360 * 10 + 40 * 12) * MS;

    @TempDir
    private Path folder;

    private String api = "opencl";

    @Test
    void totalsAreScaledByStepsAndTheCostIsMeasured() throws IOException {
        Recorded run = made("10%", 0);

        assertThat(run.report("kernels"))
                .extracting(row -> row.text("count") + " " + row.text("total_ns") + " " + row.text("max_ns"))
                .containsExactly("400 1600000000 4000000");
        assertThat(run.report("calls").getFirst().number("count")).isEqualTo(STEPS);
        assertThat(run.report("lines").getFirst().number("gpu_ns")).isEqualTo(1600 * MS);
        assertThat(facts(run))
                .containsEntry("run gpu_busy", 1600 * MS)
                .containsEntry("run steps", STEPS)
                .containsEntry("run step", 10 * MS)
                .containsEntry("run recording_cost", 40 * 2 * MS)
                .containsEntry("run lost", 0L);
        assertThat(Outcome.of("report", run.trace()).out().replaceAll("\\s+", " "))
                .contains(
                        "tracing cost 2.0% (measured: a traced step takes 1.20× as long)",
                        "in 10 windows", "within ±1.0%");
    }

    @Test
    void whatCuptiCostsBetweenWindowsIsEstimated() throws IOException {
        api = "cuda";
        Recorded run = made("10%", 0);

        assertThat(facts(run)).containsEntry("run recording_cost", 40 * 2 * MS + STEPS * 2 * MS * 3 / 4);
        assertThat(Outcome.of("report", run.trace()).out().replaceAll("\\s+", " "))
                .contains("tracing cost about 20.0% (2.4% measured in windows");
    }

    @Test
    void timeBetweenWindowsIsNeitherIdleNorAStep() throws IOException {
        Recorded run = made("10%", 0);
        Map<String, Long> facts = facts(run);

        // From a window's opening to its first kernel, earlier work may still have been running.
        assertThat(facts).containsEntry("wall not_traced", (360 * 10 + 10 * 2) * MS);
        assertThat(facts.entrySet().stream()
                        .filter(fact -> fact.getKey().startsWith("wall "))
                        .mapToLong(Map.Entry::getValue)
                        .sum())
                .isEqualTo(WALL_NS);
        assertThat(run.report("idle").stream()
                        .mapToDouble(row -> row.number("idle_ns"))
                        .sum())
                .isEqualTo((40 * 8 - 10 * 2) * MS);
        assertThat(run.report("ranks").getFirst().number("idle_ns")).isCloseTo(40 * 8 * MS, within(100.0));
        assertThat(run.report("steps")).hasSize(30).allMatch(row -> row.number("duration_ns") == 12 * MS);
    }

    /** The host runs 25 ms ahead of the device, so a window's work ends two steps after it has closed. */
    @Test
    void workThatRunsOnPastAWindowCountsOnce() throws IOException {
        Recorded run = made("10%", 25 * MS);

        assertThat(facts(run)).containsEntry("run gpu_busy", 1600 * MS).containsEntry("run kernels", STEPS);
        assertThat(run.report("idle").stream()
                        .mapToDouble(row -> row.number("longest_ns"))
                        .max()
                        .orElseThrow())
                .isLessThanOrEqualTo(8 * MS);
    }

    @Test
    void windowsThatWereAskedForStandOnlyForThemselves() throws IOException {
        Recorded run = made("0%", 0);

        assertThat(run.report("kernels").getFirst().number("count")).isEqualTo(40);
        assertThat(Outcome.of("report", "kernels", run.trace()).err()).contains("of that time alone");
    }

    /** The first window, in steps 20 to 23, is one by the time. */
    @Test
    void stepsTracedBeforeTheMarkWasChosenCountAsTraced() throws IOException {
        Recorded run = made("10%", 0, 30);

        assertThat(run.report("kernels").getFirst().number("count")).isEqualTo(STEPS);
        assertThat(Outcome.of("report", run.trace()).out().replaceAll("\\s+", " "))
                .contains("within ±1.0%");
    }

    @Test
    void whatBoundsATimeWithNoWindowIsUnknown() throws IOException {
        assertThat(Outcome.of("report", "advice", made("10%", 0).trace(), "--to", "100ms")
                        .out())
                .contains("not known, since the GPU was not traced")
                .doesNotContain("No fix");
    }

    @Test
    void aDiffComparesEstimatesAndSaysSo() throws IOException {
        Recorded run = made("10%", 0);
        Outcome diff =
                Outcome.of("diff", run.trace(), run.trace(), "--format", "json").succeeded();

        assertThat(diff.err()).contains("totals are estimates");
        assertThat(diff.out()).doesNotContain("not traced");
    }

    private static Map<String, Long> facts(Recorded run) {
        return run.report("summary").stream()
                .filter(row -> List.of("run", "wall").contains(row.text("section")))
                .collect(Collectors.toMap(
                        row -> row.text("section") + " " + row.text("name"), row -> (long) row.number("value")));
    }

    private Recorded made(String duty, long queuedNs) throws IOException {
        return made(duty, queuedNs, 0);
    }

    /** @param earlySteps how many it took to choose the mark, which share a row */
    private Recorded made(String duty, long queuedNs, long earlySteps) throws IOException {
        Path path = folder.resolve("made.warpline");
        try (TraceWriter out = new TraceWriter(TraceFolder.create(path), "made")) {
            out.setting(Row.NULL, "duty", duty);
            out.setting(Row.NULL, Setting.RECORDER, "warpline");
            long time = 0;
            long tracedSteps = 0;
            TracingSpan span = span(0, false);
            for (long number = 1; number <= STEPS; number++) {
                long place = (number + 20) % 40;
                if (place == 0 || place == 4) {
                    // As in the agent, a window opens just after its first step has begun.
                    span.endNs = time + (place == 0 ? 1 : 0);
                    out.add(span);
                    span = span(span.endNs, place == 0);
                }
                ClockStep step = step(number, time, place == 0 ? "first" : span.traced ? "on" : "off");
                tracedSteps += span.traced ? 1 : 0;
                if (number == earlySteps) {
                    step.steps = earlySteps;
                    step.tracedSteps = tracedSteps;
                    step.startNs = 0;
                    step.tracing = "mixed";
                }
                if (number >= earlySteps) {
                    out.add(step);
                }
                if (span.traced) {
                    addLaunch(out, number, time + MS, queuedNs);
                }
                time = step.endNs;
            }
            span.endNs = time;
            out.add(span);
            ProcessInfo process = new ProcessInfo();
            process.process = 1;
            process.pid = 1;
            process.startNs = 0;
            process.endNs = time;
            out.add(process);
        }
        return Recorded.at(path);
    }

    private static TracingSpan span(long startNs, boolean traced) {
        TracingSpan span = new TracingSpan();
        span.process = 1;
        span.startNs = startNs;
        span.traced = traced;
        return span;
    }

    private static ClockStep step(long number, long startNs, String tracing) {
        ClockStep step = new ClockStep();
        step.process = 1;
        step.mark = "Model";
        step.step = number;
        step.steps = 1;
        step.startNs = startNs;
        step.endNs = startNs + (tracing.equals("off") ? 10 : 12) * MS;
        step.tracing = tracing;
        return step;
    }

    private void addLaunch(TraceWriter out, long id, long timeNs, long queuedNs) {
        Call call = new Call();
        call.callId = id;
        call.process = 1;
        call.thread = 1;
        call.api = api;
        call.name = "cudaLaunchKernel";
        call.startNs = timeNs;
        call.endNs = timeNs + MS / 100;
        out.add(call);
        GpuOp op = new GpuOp();
        op.opId = id;
        op.callId = id;
        op.process = 1;
        op.device = 0;
        op.stream = 7;
        op.kind = GpuOp.KERNEL;
        op.name = "work";
        op.startNs = timeNs + MS + queuedNs;
        op.endNs = op.startNs + 4 * MS;
        out.add(op);
    }
}
