package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** OpenCL work is kept or counted, however it was enqueued and however the program ended. */
class OpenClCoverageTest {
    @TempDir
    static Path programs;

    private Sandbox sandbox;

    @BeforeAll
    static void build() {
        for (String name : List.of("opencl/killed_after_wait", "opencl/extensions", "faults/opencl_bad_arguments")) {
            new Sandbox(programs)
                    .run(
                            "gcc",
                            Tools.workload(name + ".c"),
                            "-pthread",
                            "-lOpenCL",
                            "-o",
                            Path.of(name).getFileName())
                    .succeeded();
        }
    }

    @BeforeEach
    void makeSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    private void useLoader(String loader) {
        if (loader.equals("toolkit")) {
            sandbox.with("LD_LIBRARY_PATH", Tools.installed("cuda-opencl/targets/x86_64-linux/lib"));
        }
    }

    private void usePocl7() {
        // The toolkit's loader needs the slash.
        sandbox.with("OCL_ICD_VENDORS", Tools.installed("pocl-7/etc/OpenCL/vendors") + "/");
    }

    private Recorded onPocl7(String what) {
        usePocl7();
        return sandbox.record("-q", programs.resolve("extensions"), what);
    }

    private static List<String> losses(Recorded run) {
        return run.texts("SELECT cause || ' ' || count FROM losses");
    }

    @ParameterizedTest
    @CsvSource({
        "finish, 0",
        "event, 0",
        "read, 0",
        "write, 0",
        "map, 0",
        "other_queue, 0",
        "status, 0",
        "times, 0",
        "callback, 0",
        "thread, 0",
        "out_of_order, 1",
        "stalled_queues, 100"
    })
    void workThatTheProgramKnewToBeDoneSurvivesSigkill(String way, int neverRan) {
        Recorded run = Recorded.at(sandbox.folder.resolve("run.warpline"));
        sandbox.warpline("-q", "-o", run.trace(), programs.resolve("killed_after_wait"), way)
                .endedWith(137);
        assertThat(run.finishedKernels()).isEqualTo(20);
        assertThat(run.number("SELECT coalesce(sum(count), 0) FROM losses")).isEqualTo(neverRan);
    }

    @Test
    void soDoesThatOfWorkersWhichTheirPoolEnds() {
        Recorded run = sandbox.record("-q", Tools.PYTHON, Tools.workload("faults/spawn_pool.py"));
        assertThat(run.outcome().out()).isEqualTo("[5, 5, 5, 5]\n");
        assertThat(run.finishedKernels()).isEqualTo(20);
        assertThat(run.texts("SELECT cause FROM losses")).doesNotContain("no_result", "no_times");
    }

    @ParameterizedTest
    @CsvSource({"system, 7", "toolkit, 7", "system, 3"})
    void aCommandBufferOfOneKernelIsThatKernel(String loader, int pocl) {
        useLoader(loader);
        if (pocl == 7) {
            usePocl7();
        }
        Recorded run = sandbox.record(programs.resolve("extensions"), "one");
        assertThat(run.outcome().out()).isEqualTo("10\n");
        assertThat(run.texts("SELECT concat_ws(' ', o.name, grid_x, block_x) FROM gpu_ops o JOIN calls c"
                        + " USING (call_id) WHERE c.name = 'clEnqueueCommandBufferKHR' AND o.start_ns >= c.start_ns"
                        + " AND o.end_ns > o.start_ns"))
                .hasSize(10)
                .containsOnly("bump 4 16");
        assertThat(run.outcome().err()).contains("10 kernels", "nothing lost", "upper bound");
    }

    @Test
    void aLongerOneIsTimedAsAWholeAndItsCommandsAreCounted() {
        Recorded run = onPocl7("several");
        assertThat(run.outcome().out()).isEqualTo("102\n");
        assertThat(run.texts("SELECT concat_ws(' ', name, count(*), count(end_ns)) FROM gpu_ops"
                        + " WHERE kind <> 'memcpy' GROUP BY name"))
                .containsExactlyInAnyOrder("[command buffer: [memset], bump] 10 10", "[memset] 10 0", "bump 20 0");
        assertThat(losses(run)).containsExactly("no_times 30");
    }

    @Test
    void aCommandBuffersTimeLeavesOutWhatItWaitedFor() {
        Recorded run = onPocl7("held_back");
        assertThat(run.number("SELECT count(*) FROM gpu_ops WHERE name = 'bump'"
                        + " AND start_ns > (SELECT min(end_ns) FROM calls WHERE name = 'clFinish')"))
                .isEqualTo(1);
    }

    @Test
    void otherExtensionsEnqueuesAreCountedAndTheirQueuesTimed() {
        Recorded run = onPocl7("unified_memory");
        assertThat(run.outcome().out()).isEqualTo("3 -30 1\n");
        assertThat(run.finishedKernels()).isEqualTo(1);
        assertThat(losses(run)).containsExactly("not_timed 3");
        assertThat(run.outcome().err()).contains("3 commands of clEnqueueMemcpyINTEL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"system", "toolkit"})
    void badArgumentsGetTheDriversOwnAnswers(String loader) {
        useLoader(loader);
        usePocl7();
        Path program = programs.resolve("opencl_bad_arguments");
        Recorded run = sandbox.record("-q", program);
        assertThat(run.outcome().succeeded().out())
                .isEqualTo(sandbox.run(program).succeeded().out())
                .hasLineCount(12);
        assertThat(losses(run)).isEmpty();
    }
}
