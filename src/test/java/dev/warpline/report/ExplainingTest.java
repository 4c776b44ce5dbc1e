package dev.warpline.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.warpline.testing.Fixtures;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Recorded.Row;
import dev.warpline.trace.Allocation;
import dev.warpline.trace.Counter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExplainingTest {
    private static Fixtures recorded;

    @TempDir
    Path folder;

    @BeforeAll
    static void unpack(@TempDir Path shared) throws IOException {
        recorded = Fixtures.unpack(shared);
    }

    private static double sum(List<Row> rows, String column) {
        return rows.stream().mapToDouble(row -> row.number(column)).sum();
    }

    private static double figure(List<Row> summary, String name) {
        return sum(summary.stream().filter(row -> row.text("name").equals(name)).toList(), "value");
    }

    @Test
    void aHostWithNoCoreIsNeitherComputingNorBlocked() throws IOException {
        Script script = new Script(folder.resolve("starved")).at(1, "first()").kernel("fill", 5);
        Recorded run = script.at(2, "prepare()")
                .host("runnable", 10_000)
                .at(3, "last()")
                .kernel("fill", 5)
                .finish();

        Row idle = run.report("idle").getFirst();
        List<Row> summary = run.report("summary");
        assertThat(idle.text("cause")).isEqualTo("runnable");
        assertThat(figure(summary, "runnable")).isEqualTo(idle.number("idle_ns"));
        assertThat(figure(summary, "cpu") + figure(summary, "waiting")).isZero();
        List<Row> lines = run.report("lines");
        assertThat(sum(lines, "runnable_ns")).isEqualTo(5e6);
        assertThat(sum(lines, "cpu_ns") + sum(lines, "other_wait_ns")).isZero();
        Path folded = folder.resolve("starved.folded");
        Outcome.of("convert", run.trace(), folded, "--stacks", "cpu").succeeded();
        assertThat(folded).content().contains(";[waiting: core] 5000000");
    }

    /** Step 1 compiles, step 8 reads for long, and step 15 launches more. */
    private Recorded training(String markSource) throws IOException {
        Script script = new Script(folder.resolve("training")).at(1, "init()").kernel("fill", 50);
        for (int i = 1; i <= 20; i++) {
            int step = i;
            script.range(markSource, "iteration " + step, () -> {
                script.at(2, "load()").host("io", step == 8 ? 9000 : 1000);
                script.range("nvtx", "forward", () -> script.at(3, "model(x)").kernel("conv", 700));
                if (step == 1) {
                    script.range("compile", "jit", () -> script.host("running", 30_000));
                }
                for (int extra = 0; extra < (step == 15 ? 4 : 0); extra++) {
                    script.kernel("sort", 1000);
                }
                script.kernel("relu", 100)
                        .kernel("sgd", 200)
                        .at(4, "loss.item()")
                        .sync();
            });
        }
        return script.finish();
    }

    @ParameterizedTest
    @ValueSource(strings = {"step", "nvtx", "layer"})
    void stepsComeFromMarksOrLaunchesAndOutliersAreExplained(String markSource) throws IOException {
        Recorded run = training(markSource);
        List<Row> steps = run.report("steps");

        assertThat(steps).hasSize(20);
        assertThat(steps.get(5).number("duration_ns")).isCloseTo(2e6, withinPercentage(2));
        assertThat(steps.stream().filter(row -> !row.text("kind").equals("steady")))
                .extracting(row -> row.text("step") + " " + row.text("kind")
                        + row.text("difference").replaceFirst("\\S+ \\S+", ""))
                .containsExactly(
                        "1 warm-up start-up and compiling at train.py:3",
                        "8 outlier waiting for input at train.py:2",
                        "15 outlier in sort (4 more)");
        assertThat(Outcome.of("report", "steps", run.trace()).err())
                .contains(markSource.equals("layer") ? "the pattern of launches" : "the ranges named iteration N");
    }

    @ParameterizedTest
    @CsvSource({"wait-slow, 600", "torch_item-slow, 800", "one_stream-fixed, 240", "small_copies-slow, 40"})
    void realLoopsAreFoundFromTheirLaunches(String trace, double steps) {
        assertThat((double) recorded.trace(trace).report("steps").size()).isCloseTo(steps, within(1.0));
    }

    @ParameterizedTest
    @CsvSource({
        "input-slow, input, usleep",
        "recompile-slow, compile, clBuildProgram",
        "torch_item-slow, host, sum(i * i"
    })
    void idleCausesAddUpAndNameTheLine(String trace, String cause, String source) {
        Recorded run = recorded.trace(trace);
        List<Row> idle = run.report("idle");
        List<Row> summary = run.report("summary");

        assertThat(sum(idle, "idle_ns")).isEqualTo(figure(summary, "wall") - figure(summary, "gpu_busy"));
        assertThat(idle.stream().filter(row -> row.text("cause").equals(cause)).limit(2))
                .anyMatch(row -> row.text("source").contains(source));
    }

    @Test
    void theCriticalPathLeavesOutCopiesThatAreHidden() {
        for (String version : List.of("slow", "fixed")) {
            Recorded run = recorded.trace("one_stream-" + version);
            List<Row> path = run.report("critical-path");
            double copying = sum(
                    path.stream().filter(row -> row.text("kind").equals("copy")).toList(), "path_ns");

            assertThat(sum(path, "path_ns")).isEqualTo(figure(run.report("summary"), "wall"));
            assertThat(copying / sum(run.report("copies"), "total_ns"))
                    .isBetween(version.equals("slow") ? 0.99 : 0, version.equals("slow") ? 1 : 0.5);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "pageable-slow, 0, 0, the copies use pageable memory",
        "one_stream-slow, 0, 0, all of this work is in one stream",
        "queues-slow, 0, 0, the host waits for one stream before it feeds the next",
        "one_stream-fixed, 90, 100, ''"
    })
    void overlapIsMeasuredOrExplained(String trace, double least, double most, String reason) {
        Row copies = recorded.trace(trace).report("overlap").getFirst();

        assertThat(copies.number("percent")).isBetween(least, most);
        assertThat(copies.text("reason")).endsWith(reason);
        assertThat(copies.number("doubtful_ns") > 0).isEqualTo(trace.startsWith("pageable"));
    }

    @Test
    void occupancyIsWhatCudaSays() throws IOException {
        List<Row> shapes = recorded.trace("occupancy").report("occupancy");
        List<String> cudas = Files.readAllLines(recorded.folder().resolve("occupancy.csv"));

        assertThat(shapes)
                .extracting(row -> row.text("blocks") + "," + row.text("blocks_per_multiprocessor"))
                .containsExactlyInAnyOrderElementsOf(cudas.subList(1, cudas.size()));
        assertThat(shapes.stream().map(row -> row.text("limiter")).distinct())
                .containsExactlyInAnyOrder("none", "registers", "shared memory", "small blocks", "block size");
        assertThat(shapes)
                .allMatch(row -> row.text("grid_too_small").equals(String.valueOf(row.number("blocks") < 106)));
    }

    @Test
    void memoryNamesWhoHeldThePeakAndWhatWasNeverFreed() throws IOException {
        Script script =
                new Script(folder.resolve("memory")).at(1, "a").at(2, "b").at(3, "c");
        for (long[] block : new long[][] {{1, 100, 0, -1}, {2, 500, 10, 20}, {3, 300, 20, 40}, {3, 300, 30, 50}}) {
            Allocation allocation = new Allocation();
            allocation.memoryKind = "device";
            allocation.stackId = block[0];
            allocation.bytes = block[1];
            allocation.startNs = block[2];
            allocation.endNs = block[3] < 0 ? Allocation.NULL : block[3];
            script.writer.add(allocation);
        }

        assertThat(script.finish().report("memory"))
                .extracting(row -> String.join(
                        " ",
                        row.text("source"),
                        row.text("peak_bytes"),
                        row.text("held_bytes"),
                        row.text("unfreed_bytes")))
                .containsExactly("c 700 600 0", "a 700 100 100", "b 700 0 0");
    }

    @Test
    void theDeviceReportHasReadingsLimitsAndThrottling() throws IOException {
        Row power = recorded.trace("wait-slow").report("device").getFirst();
        assertThat(power.text("name")).isEqualTo("power_w");
        assertThat(power.number("mean")).isBetween(50.0, power.number("limit"));

        Script script = new Script(folder.resolve("hot"));
        for (int reasons : new int[] {1, 4, 4 | 32, 4}) {
            Counter counter = new Counter();
            counter.name = Counter.THROTTLE_REASONS;
            counter.value = reasons;
            script.writer.add(counter);
        }
        assertThat(script.finish().report("device"))
                .extracting(row -> row.number("mean"))
                .containsExactly(75.0, 25.0, 0.0);
    }

    @Test
    void everyReportWorksOnATraceWithNoWork() throws IOException {
        Path empty = new Script(folder.resolve("empty")).finish().trace();
        for (Report report : Reports.ALL) {
            Outcome.of("report", report.name(), empty).succeeded();
        }
        assertThat(Outcome.of("report", "idle", empty).err()).contains("no finished GPU work");
        assertThat(Outcome.of("diff", empty, empty, "--fail-over", "0%")
                        .succeeded()
                        .out())
                .contains("as long as before");
    }

    @Test
    void aHungKernelIsNamedAsSuchInTheSummary() throws IOException {
        Script script = new Script(folder.resolve("hung")).at(1, "run()");
        script.kernel("void scale<float>(float*)", 20)
                .kernel("void scale<int>(int*)", 10)
                .kernel("spin", -1);
        script.host("gpu", 2_000_000)
                .writer
                .loss(1, "no_result", 1, "launches have no result: the program ended before they did.");

        assertThat(Outcome.of("report", script.finish().trace()).out())
                .contains(
                        "1 launch unfinished",
                        "GPU work never finished",
                        "1 launch has no result: the program ended before it did.")
                .contains("scale<float>", "scale<int>")
                .doesNotContain("latency", "Warm-up");
    }

    @Test
    void theSummaryFitsAScreenAndLinesFoldWhatIsNotTheUsers() {
        for (String trace : List.of("torch_pageable-slow", "pageable-slow", "torch_item-slow")) {
            String screen = Outcome.of("report", recorded.path(trace)).out();
            assertThat(screen).contains("Do this first", "recording cost about").doesNotContain("memset");
            assertThat(screen.lines()).hasSizeLessThanOrEqualTo(40).allMatch(line -> line.length() <= 120);
        }
        assertThat(recorded.trace("torch_loader-slow").report("lines"))
                .filteredOn(row -> row.text("library").equals("true"))
                .extracting(row -> row.text("location"))
                .contains("[libraries alone]")
                .isSubsetOf("[libraries alone]", "[no stack]");
    }
}
