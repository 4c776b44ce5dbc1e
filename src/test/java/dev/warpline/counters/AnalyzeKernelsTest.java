package dev.warpline.counters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which launches are asked for, and what is said when there are no counters. */
class AnalyzeKernelsTest {
    @TempDir
    Path folder;

    private Path trace;
    private long nowNs;

    @BeforeEach
    void recordSteps() throws IOException {
        trace = folder.resolve("run.warpline");
        try (TraceWriter writer = new TraceWriter(TraceFolder.create(trace), "made")) {
            ProcessInfo process = new ProcessInfo();
            process.process = 1;
            process.command = "touch " + folder.resolve("ran");
            writer.add(process);
            launch(writer, "_Z4gemmPf", "gemm(float*)", 99, 10);
            for (int step = 0; step < 6; step++) {
                launch(writer, "_Z4gemmPf", "gemm(float*)", 1, 5000);
                launch(writer, "_Z4gemmPf", "gemm(float*)", 2, 3000);
                launch(writer, null, "void ns::norm<float>(float*)", 1, 2000);
                launch(writer, "ncclDevKernel_AllReduce", "ncclDevKernel_AllReduce", 1, 9000);
                launch(writer, "tiny", "tiny", 1, 10);
                launch(writer, "_Z4gemmPf", "gemm(float*)", 3, 10);
            }
        }
    }

    private void launch(TraceWriter writer, String symbol, String name, int blocks, long nanoseconds) {
        GpuOp op = new GpuOp();
        op.kind = GpuOp.KERNEL;
        op.symbol = symbol;
        op.name = name;
        op.opId = nowNs + 1;
        op.process = op.device = op.stream = op.gridY = op.gridZ = op.blockX = op.blockY = op.blockZ = 1;
        op.gridX = blocks;
        op.startNs = nowNs;
        nowNs += nanoseconds;
        op.endNs = nowNs;
        writer.add(op);
    }

    private RecordedNcu ncu(String run) throws IOException {
        return RecordedNcu.in(folder, folder, run);
    }

    @Test
    void asksForASteadyLaunchOfTheHeavyShapesAndLeavesTheDeviceAlone() throws IOException {
        RecordedNcu ncu = ncu("echo 'no such file'; exit 3");

        Outcome outcome = ncu.analyze(trace, "--", "./app", "--top", "--", "a b");

        assertThat(ncu.arguments())
                .containsSequence("--clock-control", "none")
                .containsSequence("--pipeline-boost-state", "dynamic")
                .contains("--kernel-id=::regex:^_Z4gemmPf$|norm:^(3|8|9)$", "--launch-count=4", "--kill=yes")
                .endsWith("--", "./app", "--top", "--", "a b");
        assertThat(outcome.endedWith(1).err())
                .contains("ncclDevKernel_AllReduce can't be replayed", "exit status 3", "It said: no such file");
    }

    @Test
    void aKernelThatWouldHangIsRefusedBeforeAnythingRuns() throws IOException {
        RecordedNcu ncu = ncu("true");

        assertThat(ncu.analyze("-k", "AllReduce", trace, "--", "app")
                        .endedWith(1)
                        .err())
                .contains("would hang");
        assertThat(ncu.analyze("-k", "absent", trace, "--", "app").endedWith(2).err())
                .contains("No kernel", "gemm");
        assertThat(ncu.hasRun()).isFalse();
    }

    @Test
    void aStoredCommandIsShownAndNotRun() throws IOException {
        RecordedNcu ncu = ncu("true");

        assertThat(ncu.analyze(trace).endedWith(2).err()).contains("recorded from: touch");
        assertThat(ncu.hasRun()).isFalse();
        assertThat(folder.resolve("ran")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ERR_NVGPUCTRPERM - The user does not have permission        | --cap-add SYS_ADMIN
            Profiling failed because a driver resource was unavailable. | dcgmi profile --pause
            Something new                                               | ncu failed: Something new
            """)
    void aFailureHasItsFixAndLeavesTheTraceAsItWas(String error, String fix) throws IOException {
        Outcome outcome =
                ncu("echo '==ERROR== " + error + "' > \"$log\"; exit 1").analyze(trace, "--", "app");

        assertThat(outcome.endedWith(1).err()).contains(fix, "report occupancy");
        assertThat(Recorded.at(trace).number("SELECT count(*) FROM kernel_profiles"))
                .isZero();
    }

    @Test
    void aRunThatHangsIsEnded() throws IOException {
        Outcome outcome = ncu("exec sleep 600").analyze("--timeout", "100ms", trace, "--", "app");

        assertThat(outcome.endedWith(1).err()).contains("ncu was ended after 100 ms", "--timeout");
    }

    @Test
    void aLaterRunReplacesAShapesCountersAndMissedKernelsAreNamed() throws IOException {
        RecordedNcu ncu = ncu(RecordedNcu.WRITES_REPORT);
        for (int percent : new int[] {20, 90}) {
            Files.writeString(folder.resolve("raw.csv"), """
                    ID,Process ID,Kernel Name,Block Size,Grid Size,sm__throughput.avg.pct_of_peak_sustained_elapsed
                    ,,,,,%%
                    0,7,_Z4gemmPf,"(1, 1, 1)","(2, 1, 1)",%d
                    """.formatted(percent));
            assertThat(ncu.analyze(trace, "--", "app").succeeded().err()).contains("No launch of", "norm");
        }

        assertThat(Recorded.at(trace).report("counters")).singleElement().satisfies(row -> {
            assertThat(row.number("sm_percent")).isEqualTo(90);
            assertThat(row.number("launches")).isEqualTo(6);
            assertThat(row.number("total_ns")).isEqualTo(18_000);
            assertThat(row.text("verdict")).contains("were not read");
        });
    }
}
