package dev.warpline.ranks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent's dealings with NCCL, played by agent/test/nccl_double.c over the real NVTX. */
class NcclTest {
    private static final String PRELUDE = """
        import ctypes, os
        ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()
        nccl = ctypes.CDLL("./libcupti.so")
        """;
    private static final String EACH_KIND = """
        nccl.double_init(1, 8, True)
        nccl.double_split(2, 2, 1, 8)
        nccl.double_shrink(3, 7, 1, 8)
        nccl.double_grow(4, 10, 1)
        nccl.double_init(5, 3, False)
        for communicator in range(1, 6):
            nccl.double_all_gather(communicator, 100)
            nccl.double_group_end(True)
        """;

    private Sandbox sandbox;

    @BeforeEach
    void buildTheDoubles(@TempDir Path folder) {
        Path agent = Path.of("agent").toAbsolutePath();
        sandbox = new Sandbox(folder);
        sandbox.run(
                        "gcc",
                        "-shared",
                        "-fPIC",
                        "-I" + agent,
                        "-I" + Tools.installed("nvtx/targets/x86_64-linux/include"),
                        agent.resolve("test/cupti_double.c"),
                        agent.resolve("test/nccl_double.c"),
                        "-olibcupti.so")
                .succeeded();
    }

    private Recorded record(String calls) {
        sandbox.write("job.py", PRELUDE + calls);
        return sandbox.record("-q", "--cupti", "libcupti.so", Tools.PYTHON, "job.py");
    }

    private static List<String> callsWithKernels(Recorded run) {
        return run.texts("SELECT concat_ws(' ', communicator, members, k.bytes, line) FROM collectives k"
                + " JOIN gpu_ops USING (call_id) JOIN stacks s ON s.stack_id = k.stack_id"
                + " WHERE file LIKE '%job.py' ORDER BY k.start_ns");
    }

    @Test
    void eachCommunicatorHasItsOwnSize() {
        assertThat(callsWithKernels(record(EACH_KIND)))
                .containsExactly("1 8 800 11", "2 2 200 11", "3 7 700 11", "4 10 1000 11", "5 3 300 11");
    }

    @Test
    void withoutThePluginASizeIsUnknownAndNeverTheParents() {
        sandbox.with("NCCL_PROFILER_PLUGIN", "none");
        assertThat(callsWithKernels(record(EACH_KIND))).containsExactly("1 8 800 11", "2 11", "3 11", "4 11", "5 11");
    }

    @Test
    void aNonBlockingCallIsTiedToItsKernelAndKeepsItsOwnLine() {
        assertThat(callsWithKernels(record("""
            nccl.double_init(1, 2, False)
            for size in 100, 200:
                nccl.double_all_gather(1, size)
                nccl.double_group_end(False)
            """))).containsExactly("1 2 200 6", "1 2 400 6");
    }

    @Test
    void aPluginOfTheUsersKeepsItsPlace() {
        sandbox.with("NCCL_CONF_FILE", sandbox.write("nccl.conf", "NCCL_PROFILER_PLUGIN=inspector\n"));
        assertThat(record("print(os.getenv('NCCL_PROFILER_PLUGIN'))").outcome().out())
                .isEqualTo("None\n");
    }

    @Test
    void aHangInASplitCommunicatorBlamesOnlyItsMembers() {
        sandbox.write("rank.py", PRELUDE + """
            rank = int(os.environ["RANK"])
            nccl.double_init(1, 3, True)
            nccl.double_all_gather(1, 100), nccl.double_group_end(True)
            if rank < 2:
                nccl.double_split(2, 2, 1, 3), nccl.double_split(3, 2, 1, 3)
                nccl.double_all_gather(2, 100), nccl.double_group_end(True)
            if rank == 0:
                for communicator in 2, 3:
                    nccl.double_all_gather(communicator, 100), nccl.double_group_hangs()
            """);
        String job = "for rank in 0 1 2; do RANK=$rank WORLD_SIZE=3 $0 rank.py; done";
        Recorded run = sandbox.record("-q", "--cupti", "libcupti.so", "sh", "-c", job, Tools.PYTHON);
        Outcome report = Outcome.of("report", "collectives", run.trace()).succeeded();
        assertThat((report.out() + report.err()).replaceAll("\\s+", " "))
                .contains("Rank 1 never entered all_gather #2 of communicator 2")
                .contains("Rank 0 entered all_gather #1 of communicator 3", "Of its 2 members, 1 made no call on it");
    }

    @Test
    void aKernelThatMayServeEitherOfTwoCommunicatorsGetsNeither() {
        Recorded run = record("""
            nccl.double_init(1, 2, False), nccl.double_init(2, 4, False)
            nccl.double_all_gather(1, 100), nccl.double_all_gather(2, 100)
            nccl.double_group_end(False)
            nccl.double_all_gather(1, 200)
            nccl.double_group_end(False), nccl.double_group_end(False)
            nccl.double_all_gather(2, 0), nccl.double_all_gather(1, 300), nccl.double_group_end(False)
            """);
        assertThat(callsWithKernels(run)).containsExactly("1 2 600 9");
        assertThat(run.outcome().err()).contains("3 NCCL calls are not tied to their kernels");
    }
}
