package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Spin;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However the program or Warpline ends, finished work is kept and the rest is counted. */
class EndingsTest {
    private static Path endings;
    private Sandbox sandbox;
    private Recorded run;

    @BeforeAll
    static void build(@TempDir Path folder) {
        endings = Spin.program(new Sandbox(folder), "endings");
    }

    @BeforeEach
    void makeSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
        run = Recorded.at(folder.resolve("run.warpline"));
    }

    /** The program has waited for its first kernels by then, so they are in its capture. */
    private Sandbox.Running startUntilReady(String how) {
        return sandbox.start(Tools.WARPLINE, "-o", run.trace(), endings, how).awaitOutput("ready");
    }

    private static ProcessHandle child(Sandbox.Running running, String name) {
        return running.process()
                .descendants()
                .filter(process -> process.info().command().orElse("").endsWith(name))
                .findFirst()
                .orElseThrow();
    }

    private void assumeSmallDisksCanBeMounted() {
        assumeTrue(sandbox.run("unshare", "-rm", "true").status() == 0, "no user namespaces here, as in a chroot");
    }

    private void assertWhole(long kernels) {
        assertThat(run.finishedKernels()).isEqualTo(kernels);
        assertThat(run.texts("SELECT cause FROM losses")).isEmpty();
    }

    @Test
    void aFatalSignalIsNamedButAStatusThatLooksLikeOneIsNot() {
        assertThat(sandbox.warpline("-q", "sh", "-c", "kill -SEGV $$")
                        .endedWith(139)
                        .err())
                .contains("killed by SIGSEGV");
        assertThat(sandbox.warpline("sh", "-c", "exit 139").endedWith(139).err())
                .doesNotContain("killed", "No CUDA or OpenCL call");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                exec sh -c 'exit 3'             | 3   | failed with exit status 3
                exec env -i sh -c 'exit 130'    | 130 | failed with exit status 130
                kill -USR1 $$                   | 138 | killed by SIGUSR1
                kill -PIPE $$                   | 141 | killed by SIGPIPE""")
    void theSummarysFirstLineGivesABadEnding(String script, int status, String words) {
        String summary = sandbox.warpline("-o", run.trace(), "sh", "-c", script, "long".repeat(50))
                .endedWith(status)
                .err();
        assertThat(summary.strip().lines().findFirst().orElseThrow())
                .endsWith("  " + words)
                .hasSizeLessThanOrEqualTo(120);
        assertThat(run.report("summary"))
                .anyMatch(row -> row.text("name").equals("exit_status") && row.number("value") == status);
    }

    @Test
    void butNotAChildsAlone() {
        assertThat(sandbox.record("sh", "-c", "/bin/false; true").outcome().err())
                .doesNotContain("failed");
    }

    @Test
    void andOfAJobItNamesTheRank() {
        for (int rank = 0; rank < 2; rank++) {
            sandbox.with("SLURM_PROCID", rank)
                    .with("SLURM_STEP_NUM_TASKS", 17)
                    .warpline("-q", "-o", run.trace(), "sh", "-c", "exit " + 5 * rank)
                    .endedWith(5 * rank);
        }
        assertThat(Outcome.of("report", run.trace()).out().lines().findFirst().orElseThrow())
                .endsWith("rank 1 failed with exit status 5");
    }

    @ParameterizedTest
    @CsvSource({"return, 3", "exit, 4", "_exit, 5", "exec, 0"})
    void orderlyEndingsNeedNoFlush(String how, int status) {
        sandbox.warpline("-q", "-o", run.trace(), endings, how).endedWith(status);
        assertWhole(100);
    }

    @ParameterizedTest
    @CsvSource({
        "os._exit(6), 6",
        "raise ValueError, 1",
        "os.abort(), 134",
        "ctypes.CDLL(None).unshare(0); os.abort(), 134"
    })
    void norDoPythons(String ending, int status) {
        String script = "import ctypes, os; spin = ctypes.CDLL('" + endings.resolveSibling("libspin.so") + "')\n"
                + "spin.spin_open(); [spin.spin_launch(1) for _ in range(100)]; spin.spin_wait()\n" + ending;
        sandbox.warpline("-q", "-o", run.trace(), Tools.PYTHON, "-c", script).endedWith(status);
        assertWhole(100);
    }

    @ParameterizedTest
    @CsvSource({"KILL, 137", "TERM, 143", "INT, 130"})
    void signalsLoseNothingThatHadFinished(String signal, int status) {
        Sandbox.Running running = startUntilReady("wait");
        sandbox.run("kill", "-" + signal, child(running, "endings").pid()).succeeded();
        assertThat(running.finish().endedWith(status).err()).contains("100 kernels");
        assertWhole(100);
        assertThat(run.number("SELECT exit_status FROM processes WHERE command LIKE '%endings wait'"))
                .isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({"abort, 134", "segv, 139"})
    void norDoCrashes(String how, int status) throws IOException {
        sandbox.with("WARPLINE_QUIET", true);
        Sandbox.Running running = startUntilReady(how);
        running.process().getOutputStream().close();
        running.finish().endedWith(status);
        assertWhole(100);
    }

    @Test
    void aHangNamesItsKernelAndCountsWhatNeverRan() throws InterruptedException {
        Sandbox.Running running = startUntilReady("hang");
        // A kernel that has run for under 250 ms is not named.
        Thread.sleep(700);
        sandbox.run("kill", "-INT", running.process().pid()).succeeded();
        assertThat(running.finish().endedWith(130).err()).contains("spin was still running");
        assertThat(run.number("SELECT count(*) FROM calls WHERE name = 'clEnqueueNDRangeKernel'"))
                .isEqualTo(130);
        assertThat(run.number("SELECT count FROM losses WHERE cause = 'no_result'"))
                .isPositive()
                .isEqualTo(130 - run.finishedKernels());
    }

    @Test
    void sigtermToWarplineAloneReachesTheProgram() {
        sandbox.with("WARPLINE_QUIET", true);
        Sandbox.Running running = startUntilReady("wait");
        sandbox.run("kill", "-TERM", running.process().pid()).succeeded();
        running.finish().endedWith(143);
        assertWhole(100);
    }

    @Test
    void theNextCommandFinishesTheTraceOfAKilledRecorder() throws IOException {
        Sandbox.Running running = startUntilReady("wait");
        child(running, "java").destroyForcibly();
        running.process().getOutputStream().close();
        assertThat(running.finish().succeeded().out()).endsWith("done\n");
        assertThat(Outcome.of("report", run.trace()).succeeded().out()).contains("200 kernels", "finished later");
        assertWhole(200);
    }

    @Test
    void theProgramOutlivesAllOfWarpline() throws InterruptedException, IOException {
        Sandbox.Running running = sandbox.start(
                        Tools.WARPLINE, "-o", run.trace(), "sh", "-c", "mkfifo go; exec \"$0\" wait <>go", endings)
                .awaitOutput("ready");
        ProcessHandle java = child(running, "java");
        running.process().destroyForcibly().waitFor();
        java.destroyForcibly();
        sandbox.write("go", "\n");
        Sandbox.await(() -> Outcome.of("report", run.trace()).out().contains("finished later"), "the program's end");
        assertThat(running.out()).endsWith("done\n");
        assertWhole(200);
    }

    @Test
    void aRecorderThatCannotKeepUpStallsNothing() throws IOException {
        Sandbox.Running running = sandbox.start(
                        Tools.WARPLINE, "-o", run.trace(), "--capture-limit", "1M", endings, "wait", 20_000)
                .awaitOutput("ready");
        long recorder = child(running, "java").pid();
        sandbox.run("kill", "-STOP", recorder).succeeded();
        running.process().getOutputStream().close();
        running.awaitOutput("done");
        sandbox.run("kill", "-CONT", recorder).succeeded();
        assertThat(running.finish().succeeded().err()).contains("--capture-limit");
        assertThat(run.number("SELECT sum(count) FROM losses WHERE cause = 'capture_full'"))
                .isGreaterThanOrEqualTo(20_100 - run.finishedKernels());
    }

    @Test
    void aFullDiskIsCountedAndTheProgramRunsOn() {
        assumeSmallDisksCanBeMounted();
        String mount = "mkdir small && mount -t tmpfs -o size=1400k none small && exec \"$@\" </dev/null";
        Outcome outcome = sandbox.run(
                "unshare",
                "-rm",
                "sh",
                "-c",
                mount,
                "sh",
                Tools.WARPLINE,
                "-o",
                run.trace(),
                "--capture-dir",
                "small",
                endings,
                "wait",
                50_000);
        assertThat(outcome.succeeded().out()).endsWith("done\n");
        assertThat(outcome.err()).contains("disk full", "--capture-dir");
        assertThat(run.number("SELECT sum(count) FROM losses WHERE cause = 'disk_full'"))
                .isPositive();
    }

    @Test
    void aTraceThatFoundNoRoomIsFinishedOnceThereIs() {
        assumeSmallDisksCanBeMounted();
        String script = """
            mkdir small && mount -t tmpfs -o size=1m none small
            "$0" -o small/run.warpline sh -c 'cat /dev/zero >small/filler; exec "$0"' "$1"
            echo "status $?"
            rm small/filler
            "$0" report small/run.warpline
            """;
        Outcome outcome = sandbox.run("unshare", "-rm", "sh", "-c", script, Tools.WARPLINE, endings);
        assertThat(outcome.err()).contains("could not be finished", "Free some space");
        assertThat(outcome.out()).contains("status 3", "100 kernels", "nothing lost");
    }
}
