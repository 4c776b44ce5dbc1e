package dev.warpline.nvprof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.store.Folders;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real programs, on PoCL. */
class LiveTest {
    private static final String PROGRAM = Tools.workload("two_queues.py");

    @TempDir
    Path folder;

    private Sandbox sandbox;

    @BeforeEach
    void makeSandbox() throws IOException {
        sandbox = new Sandbox(folder).with("TMPDIR", Files.createDirectory(folder.resolve("tmp")));
    }

    @Test
    void aLinkNamedNvprofPrintsBannersAndTheSummaryOnStderr() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("nvprof"), Tools.WARPLINE);

        Outcome outcome = sandbox.run(link, Tools.PYTHON, PROGRAM, 7).endedWith(9);

        assertThat(outcome.out()).isEqualTo("35.0\n");
        assertThat(outcome.err())
                .containsPattern("(?m)^==(\\d+)== NVPROF is profiling process \\1, command: .*two_queues.py 7\n"
                        + "==\\1== Profiling application: .*\n==\\1== Profiling result:\n +Type +Time\\(%\\)")
                .containsPattern(" 5 .* scale\n")
                .containsPattern(" 8 .* clEnqueueNDRangeKernel\n")
                .endsWith("======== Error: Application returned non-zero code 7\n");
        assertThat(folder.resolve("tmp")).isEmptyDirectory();
    }

    @Test
    void realNvprofReadsAnExportedRunWithItsCountsAndTimes() throws IOException, InterruptedException {
        Recorded run = sandbox.record("-q", Tools.PYTHON, PROGRAM);
        Path export = folder.resolve("run.nvvp");
        Outcome.of("convert", run.trace(), export).succeeded();

        List<String> seen = RealNvprof.run("--print-gpu-trace --csv -u ns -i", export)
                .lines()
                .filter(line -> line.matches("\\d.*"))
                .map(line -> line.split(","))
                .map(cells -> Math.round(Double.parseDouble(cells[0])) + " " + Math.round(Double.parseDouble(cells[1]))
                        + " " + cells[cells.length - 2].replace("CUDA ", "") + " " + cells[cells.length - 3])
                .toList();

        assertThat(seen).hasSize(10).isEqualTo(run.texts("""
                SELECT concat(start_ns - min(start_ns) OVER (), ' ', end_ns - start_ns, ' "', name, '" "',
                              dense_rank() OVER (ORDER BY stream), '"') FROM gpu_ops ORDER BY start_ns"""));
    }

    @Test
    void eachChildGetsItsOwnFileAndLog() throws IOException, InterruptedException {
        String twice = "\"$0\" \"$1\" && \"$0\" \"$1\"; true";

        Outcome outcome = nvprof(
                        "--profile-child-processes -o %p.nvvp --log-file %p.log --stream-name queue-%i sh -c",
                        twice, Tools.PYTHON, PROGRAM)
                .succeeded();

        assertThat(outcome.err()).isEmpty();
        List<Path> files = Folders.list(folder, ".nvvp");
        assertThat(files).hasSize(2);
        for (Path file : files) {
            assertThat(Path.of(file.toString().replace(".nvvp", ".log")))
                    .content()
                    .endsWith("Generated result file: " + file + "\n")
                    .doesNotContain("Profiling result");
            assertThat(RealNvprof.run("--print-gpu-trace -i", file))
                    .containsOnlyOnce("[CUDA memcpy HtoD]")
                    .containsPattern("queue-2 +shift");
        }
    }

    @Test
    void aTimeoutEndsTheProgramAndStillReports() {
        Outcome outcome =
                nvprof("-t 1 --log-file %1", Tools.PYTHON, PROGRAM, "forever").succeeded();

        assertThat(outcome.out()).containsSubsequence("Execution timeout", "Profiling result:", "clCreateContext");
    }

    @Test
    void whatWouldBeLostIsFoundBeforeTheProgramStarts() {
        sandbox.write("old.nvvp", "precious");

        assertThat(nvprof("-o old.nvvp touch ran").endedWith(1).err()).contains("Add -f");
        assertThat(nvprof("-o nowhere/%p.nvvp touch ran").endedWith(1).err()).contains("not a folder");
        assertThat(nvprof("--log-file nowhere/log touch ran").endedWith(1).err())
                .contains("can't be written");
        assertThat(folder.resolve("ran")).doesNotExist();
        assertThat(folder.resolve("old.nvvp")).hasContent("precious");
    }

    @Test
    void programsThatAreMissingKilledOrIdleHaveNvprofsStatus() {
        assertThat(nvprof("no-such-program").endedWith(13).err()).contains("application not found");
        assertThat(nvprof("--quiet sh -c", "kill $$").endedWith(15).err())
                .isEqualTo("======== Error: Application received signal 15\n");
        assertThat(nvprof("true --help").succeeded().err()).contains("No CUDA application was profiled");
    }

    private Outcome nvprof(String flags, Object... more) {
        return sandbox.warpline(Commands.words("nvprof " + flags, more).toArray());
    }
}
