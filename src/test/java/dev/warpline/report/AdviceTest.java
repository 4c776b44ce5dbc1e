package dev.warpline.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.warpline.testing.Fixtures;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Recorded.Row;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdviceTest {
    private static Fixtures recorded;

    @TempDir
    Path folder;

    @BeforeAll
    static void unpack(@TempDir Path shared) throws IOException {
        recorded = Fixtures.unpack(shared);
    }

    private static List<Row> findings(Recorded run, String kind) {
        return run.report("advice").stream()
                .filter(row -> row.text("kind").equals(kind))
                .toList();
    }

    /**
     * The last column is how far, in percent, the prediction may be from the measured saving: a few points more than it
     * is today.
     */
    @ParameterizedTest
    @CsvSource({
        "wait, wait-in-loop, cudaMemcpyAsync, BARE, 4",
        "torch_item, wait-in-loop, .item(), BARE, 5",
        "pageable, pageable, CL_MEM_ALLOC_HOST_PTR, BARE, 19",
        "torch_pageable, pageable, pin_memory, BARE, 6",
        "small_copies, small-copies, cudaMemcpy2D, BARE, 22",
        "launches, launch-bound, CUDA graph, BARE, 15",
        "queues, no-overlap, every queue, BARE, 4",
        "one_stream, no-overlap, three streams, BARE, 5",
        "allocation, allocation-in-loop, cudaMallocAsync, RECORDED, 9",
        "input, input, other threads, BARE, 14",
        "torch_loader, input, num_workers, BARE, 11",
        "recompile, recompiling, Build the program once, BARE, 6",
        "launch_blocking, launch-blocking, Unset CUDA_LAUNCH_BLOCKING, BARE, 11",
        "unified_memory, unified-memory, cudaMemPrefetchAsync, BARE, 19"
    })
    void firesOnTheMarkedLineOfTheSlowWorkloadAlone(
            String workload, String kind, String fix, Runs runs, double tolerance) throws IOException {
        List<Row> advice = recorded.trace(workload + "-slow").report("advice");
        if (workload.equals("torch_item")) {
            // Its fixed loop keeps the sum in Python, which is two thirds of the slow one's time.
            assertThat(advice.getFirst().text("source")).startsWith("scale = sum(");
            advice = advice.subList(1, advice.size());
        }
        Row first = advice.getFirst();
        double measured = loopNs(workload, "slow", runs) - loopNs(workload, "fixed", runs);

        assertThat(kindsBeyondPrecision(advice)).containsExactly(kind);
        assertThat(first.text("kind")).isEqualTo(kind);
        assertThat(first.text("source")).endsWith("advice: " + kind);
        assertThat(first.text("fix")).contains(fix);
        assertThat(first.number("saving_ns")).isCloseTo(measured, withinPercentage(tolerance));
        if (first.number("least_saving_ns") < 0.9 * first.number("saving_ns")) {
            assertThat(measured).isBetween(first.number("least_saving_ns"), first.number("most_saving_ns"));
        }
        assertThat(kindsBeyondPrecision(recorded.trace(workload + "-fixed").report("advice")))
                .isSubsetOf(leftAfterFixing(workload));
    }

    /** One of these fixed loops is still mostly copies, and the others mostly the host's own computing. */
    private static List<String> leftAfterFixing(String workload) {
        return switch (workload) {
            case "torch_pageable" -> List.of("no-overlap", "wait-in-loop");
            case "input", "torch_item" -> List.of("host-work");
            default -> List.of();
        };
    }

    /** The PyTorch workloads keep the GPU busy with products in plain FP32. */
    private static List<String> kindsBeyondPrecision(List<Row> advice) {
        return advice.stream()
                .map(row -> row.text("kind"))
                .filter(kind -> !kind.equals("precision"))
                .toList();
    }

    /** Which pair of runs a saving is measured on. */
    enum Runs {
        BARE,
        /** For a loop that ran far slower when it was recorded: a replay can know only that run. */
        RECORDED
    }

    private static double loopNs(String workload, String version, Runs runs) throws IOException {
        return runs == Runs.BARE
                ? recorded.nanoseconds(workload, version)
                : recorded.trace(workload + "-" + version).number("SELECT max(end_ns) - min(start_ns) FROM gpu_ops");
    }

    @Test
    void aLiveRunGetsItsAdviceInTheSummary() {
        Sandbox sandbox = new Sandbox(folder);
        sandbox.run("cc", "-g", "-O1", Tools.workload("advice/recompile.c"), "-o", "recompile", "-lOpenCL")
                .succeeded();
        Recorded slow = sandbox.record("./recompile", "slow");

        assertThat(slow.outcome().err()).contains("Do this first", "compiles again", "Build the program once");
        assertThat(findings(slow, "recompiling").getFirst().text("source")).endsWith("advice: recompiling");
        assertThat(findings(sandbox.record("-q", "./recompile", "fixed"), "recompiling"))
                .isEmpty();
    }

    /** The host works for 1 ms and the device for 2, in turns, a hundred times. */
    private Recorded takingTurns(long startUp) throws IOException {
        Script script =
                new Script(folder.resolve("turns-" + startUp)).at(1, "set_up()").host("running", startUp);
        for (int step = 0; step < 100; step++) {
            script.thread = 1;
            script.at(2, "prepare()").host("running", 1000).at(3, "forward()").kernel("void gemm<8>(float*)", 1000);
            script.thread = 2;
            script.kernel("relu", 1000);
            script.thread = 1;
            script.at(4, "wait()").sync();
        }
        return script.finish();
    }

    @Test
    void aSavingCountsByTheStepHoweverLongTheStartUp() throws IOException {
        Row wait = takingTurns(50_000_000).report("advice").getFirst();

        assertThat(wait.text("finding")).isEqualTo("train.py:4 waits for the GPU 100 times.");
        assertThat(wait.number("saving_ns")).isCloseTo(99e6, withinPercentage(2));
        assertThat(wait.number("step_ns")).isCloseTo(3e6, withinPercentage(2));
        assertThat(wait.number("step_saving_ns")).isCloseTo(1e6, withinPercentage(2));
    }

    @Test
    void waitsThatHideEachOtherAreOneFinding() throws IOException {
        Script script = new Script(folder.resolve("two"));
        for (int step = 0; step < 50; step++) {
            script.at(2, "prepare()").host("running", 1000).kernel("gemm", 2000);
            script.at(3, "loss.item()")
                    .sync()
                    .kernel("argmax", 10)
                    .at(4, "accuracy.item()")
                    .sync();
        }
        List<Row> advice = script.finish().report("advice");

        assertThat(advice).hasSize(1);
        assertThat(advice.getFirst().text("location")).endsWith("train.py:3");
        assertThat(advice.getFirst().text("evidence")).contains("train.py:4");
        assertThat(advice.getFirst().number("saving_ns")).isCloseTo(49e6, withinPercentage(5));
    }

    @Test
    void sleepingWhileTheDeviceWorksIsNoStarvation() throws IOException {
        Script script = new Script(folder.resolve("polling"));
        for (int step = 0; step < 50; step++) {
            script.at(2, "launch()").kernel("gemm", 5000).at(3, "poll()").host("sleep", 5010);
        }
        assertThat(script.finish().report("advice")).isEmpty();
    }

    @Test
    void autotuningCountsOnlyOnceTheLoopIsWarm() throws IOException {
        for (int lastTuned : new int[] {0, 9}) {
            Script script = new Script(folder.resolve("tuned-" + lastTuned)).at(2, "conv(x)");
            for (int step = 0; step < 12; step++) {
                int candidates = step <= lastTuned ? 6 : 0;
                script.range("nvtx", "step", () -> {
                    for (int candidate = 0; candidate < candidates; candidate++) {
                        script.call("cudaEventRecord", false).kernel("conv" + candidate, 1000);
                        script.call("cudaEventRecord", false).call("cudaEventSynchronize", true);
                    }
                    script.kernel("conv0", 1000)
                            .at(3, "prepare()")
                            .host("running", 1100)
                            .at(2, "conv(x)");
                });
            }
            assertThat(script.finish().report("advice"))
                    .extracting(row -> row.text("finding"))
                    .isEqualTo(
                            lastTuned == 0
                                    ? List.of()
                                    : List.of("train.py:2 autotunes again after the loop has warmed up."));
        }
    }

    @Test
    void whatIfReplaysFasterKernels() throws IOException {
        Recorded run = takingTurns(1000);
        List<Row> rows = run.report("what-if", "--speedup", "gemm*=2", "--speedup", "relu=0.5");

        assertThat(rows.getFirst().number("wall_ns")).isEqualTo(run.number("SELECT end_ns FROM processes"));
        assertThat(rows.subList(1, 4))
                .extracting(row -> row.number("saving_ns"))
                .containsExactly(50e6, -100e6, -50e6);
        assertThat(Outcome.of("report", "what-if", run.trace(), "--speedup", "conv*=2")
                        .endedWith(1)
                        .err())
                .contains("No kernel or copy in this trace is named conv*");
        for (String wrong : List.of("gemm", "=2", "gemm=0", "gemm=NaN", "gemm=-1")) {
            Outcome.of("report", "what-if", run.trace(), "--speedup", wrong).endedWith(2);
        }
        Outcome.of("report", "kernels", run.trace(), "--speedup", "gemm=2").endedWith(2);
    }

    @Test
    void fasterKernelsSaveNothingWhereTheHostIsTheLimit() {
        Row faster = recorded.trace("launches-slow")
                .report("what-if", "--speedup", "relax=10")
                .getLast();
        assertThat(faster.number("operations")).isGreaterThan(1000);
        assertThat(faster.number("saving_ns")).isBetween(0.0, faster.number("gpu_ns") / 20);
    }
}
