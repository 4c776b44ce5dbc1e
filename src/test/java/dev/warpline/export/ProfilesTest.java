package dev.warpline.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warpline.store.Clocks;
import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProfilesTest {
    @TempDir
    Path folder;

    @Test
    void gpuTimeStandsUnderItsStackOrElseUnderTheRangesAroundItsLaunch() throws IOException {
        Path file = folder.resolve("out.folded");

        assertThat(training().exportTo(file)).singleElement().asString().contains("--stacks cpu");
        assertThat(Files.readAllLines(file))
                .containsExactlyInAnyOrder(
                        "main (train.py:1);step (train.py:2);gemm 300", "epoch;a,b c;relu 7", "[memcpy HtoD] 40");
    }

    @Test
    void cpuTimeNamesWhatWasWaitedFor() throws IOException {
        Path file = folder.resolve("out.folded");
        try (Database database = Database.open(training().saveIn(folder))) {
            new Export(database, file, Progress.NONE)
                    .counting(Export.Stacks.CPU)
                    .writeAs(ExportFormat.FOLDED);
        }

        assertThat(Files.readAllLines(file))
                .containsExactlyInAnyOrder(
                        "main (train.py:1);step (train.py:2) 20000000",
                        "main (train.py:1);step (train.py:2);[waiting: gpu] 10000000");
    }

    @Test
    void speedscopeHasTheGpuAndEachThreadInOrderOfTime() throws IOException {
        Path file = folder.resolve("out.speedscope.json");
        training().exportTo(file);

        assertThat(Files.readString(file))
                .containsSubsequence(
                        "\"name\": \"GPU time\"",
                        "\"samples\": [[0,1,2],[3,4,5],[6]],\"weights\": [300,7,40],\"startValue\": 0,\"endValue\": 347",
                        "\"name\": \"CPU process 4242 thread 4242\"",
                        "\"samples\": [[0,1],[0,1,7],[0,1]],\"weights\": [10000000,10000000,10000000]",
                        "{\"name\": \"main\",\"file\": \"train.py\",\"line\": 1}",
                        "{\"name\": \"a;b\\nc\"}");
    }

    @Test
    void pprofReadsEachKindOfTimeByLine() throws IOException {
        MadeTrace made = training();
        made.sample(made.stack("load.py", "<module>"), 40).state = "io";
        TraceFolder trace = made.saveIn(folder);
        Clocks.noteHost(trace, "here");
        Path file = folder.resolve("out.pprof");
        Outcome.of("convert", trace.path(), file).succeeded();

        assertThat(Files.readAllBytes(file)).startsWith(0x1f, 0x8b);
        assertThat(pprof(file, "-traces", "-lines"))
                .contains("Type: gpu", "Time: 20", "Total samples = 347ns")
                .contains("300ns gemm step train.py:2 main train.py:1", "7ns relu a;b c epoch", "40ns [memcpy HtoD]");
        assertThat(pprof(file, "-traces", "-sample_index=cpu")).contains("20000000ns step main", "= 20000000ns");
        assertThat(pprof(file, "-traces", "-sample_index=wait"))
                .contains("10000000ns [waiting: gpu] step main", "10000000ns [waiting: other] <module>");
    }

    @Test
    void pprofOpensOnTheCpuWithNoGpuWorkAndSaysThatItHasNoDate() throws IOException {
        MadeTrace trace = new MadeTrace();
        trace.sample(trace.stack("a.py", "main"), 30);
        trace.sample(Row.NULL, 40);
        Path file = folder.resolve("out.pb.gz");

        assertThat(trace.exportTo(file)).singleElement().asString().contains("date");
        assertThat(pprof(file, "-traces"))
                .contains("Type: cpu", "10000000ns main", "10000000ns [unknown]")
                .doesNotContain("Time:");
    }

    /** What the real one prints, on one line. */
    private String pprof(Path file, String... options) {
        String platform = "linux_" + System.getProperty("os.arch").replace("aarch64", "arm64");
        List<Object> command = new ArrayList<>(List.of(Tools.installed("go/go/pkg/tool/" + platform + "/pprof")));
        command.addAll(List.of(options));
        command.addAll(List.of("-unit=ns", file));
        Outcome outcome = new Sandbox(folder).run(command.toArray()).succeeded();
        assertThat(outcome.err()).isEmpty();
        return outcome.out().replaceAll("\\s+", " ");
    }

    @Test
    void aTraceWithNothingToStackIsRefusedAndLeavesNoFile() {
        Path file = folder.resolve("out.folded");

        assertThatThrownBy(() -> new MadeTrace().exportTo(file))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("no CPU samples");
        assertThat(file).doesNotExist();
    }

    private static MadeTrace training() {
        MadeTrace trace = new MadeTrace();
        long stack = trace.stack("train.py", "main", "step");
        trace.kernel("gemm", 1000, 1100).stackId = stack;
        trace.kernel("gemm", 2000, 2200).stackId = stack;
        trace.range("epoch", 0, 500);
        trace.range("over", 10, 20);
        trace.range("a;b\nc", 100, 200);
        trace.range("elsewhere", 0, 500).thread = 1;
        MadeTrace.link(trace.call("cudaLaunchKernel", 150, 160), trace.kernel("relu", 3000, 3007));
        trace.copy("HtoD", 8, 110, 150);
        trace.sample(stack, 30);
        trace.sample(stack, 20).state = "gpu";
        trace.sample(stack, 10);
        return trace;
    }
}
