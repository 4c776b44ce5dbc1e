package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Spin;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When the capture or the trace is out of reach, what is lost is counted and the advice works. */
class LostFilesTest {
    private static final String LOSSES = "SELECT cause || ' ' || count FROM losses";
    /** Runs 100 kernels, and waits until they are in the trace. */
    private static final String FIRST_COMMIT =
            "\"$0\"; until [ -d run.warpline/gpu_ops ] && [ $WARPLINE_AGENT_CAPTURE/checkpoint -nt run.warpline/gpu_ops ]; do sleep 0.1; done;";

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

    private String record(String script) {
        return sandbox.warpline("-o", run.trace(), "sh", "-c", script + "; exit 0", endings)
                .succeeded()
                .err();
    }

    /** Each way of starting a program counts once, and one that fails does not. */
    private Recorded startSevenAfter(String change) {
        return sandbox.record(Tools.PYTHON, "-c", "import ctypes, os, shutil, subprocess, time\n" + change + """

            if os.fork() == 0: os._exit(0)
            os.wait()
            subprocess.run(["true"])
            os.system("true")
            os.waitpid(os.posix_spawn("/bin/true", ["true"], os.environ), 0)
            os.waitpid(os.posix_spawnp("true", ["true"], os.environ), 0)
            ctypes.CDLL(None).popen(b"true", b"r")
            os.wait()
            for start in (os.posix_spawn, os.execve):
                try: start("/no/such/program", ["x"], {})
                except OSError: pass
            os.execvp("true", ["true"])
            """);
    }

    @Test
    void childrenOfAProcessThatChangedUserAreCounted() {
        assumeTrue(sandbox.run("id", "-u").out().equals("0\n"), "only root can change user");
        Recorded changed = startSevenAfter("os.setuid(65534)");
        assertThat(changed.texts(LOSSES)).containsExactly("no_capture 7");
        assertThat(changed.outcome().err()).contains("changed user").doesNotContain("nothing lost", "No CUDA");
    }

    @Test
    void soAreThoseThatFindNoCaptureFolder() {
        Recorded removed = startSevenAfter("""
            folder = os.environ["WARPLINE_AGENT_CAPTURE"]
            while not os.path.exists(folder + "/checkpoint"): time.sleep(0.05)
            time.sleep(0.2)
            shutil.rmtree(folder)""");
        assertThat(removed.texts(LOSSES)).containsExactlyInAnyOrder("no_capture 7", "capture_removed 1");
    }

    @Test
    void aCaptureThatIsRemovedAtOnceIsALossAndNotAStaticProgram() {
        assertThat(record("rm -r $WARPLINE_AGENT_CAPTURE; \"$0\""))
                .contains("capture folder was removed")
                .doesNotContain("nothing lost", "statically");
    }

    @Test
    void whatWasStoredOutlastsTheCapture() {
        record(FIRST_COMMIT + "rm -r $WARPLINE_AGENT_CAPTURE; sleep 2.5");
        assertThat(run.finishedKernels()).isEqualTo(100);
        assertThat(run.texts("SELECT cause FROM losses")).containsOnly("capture_removed", "no_capture");
    }

    @Test
    void aTraceThatIsDeletedEarlyIsMadeAgainWhole() {
        assertThat(record("rm -r run.warpline; \"$0\"")).contains("made again").doesNotContain("Free some space");
        assertThat(run.finishedKernels()).isEqualTo(100);
    }

    @Test
    void oneThatIsMovedLaterLacksPartsUntilTheAdviceIsFollowed() {
        assertThat(record(FIRST_COMMIT + "mv run.warpline moved; \"$0\"")).contains("cp -rn MOVED/. TRACE", "gpu_ops");
        assertThat(run.finishedKernels()).isBetween(100L, 199L);
        assertThat(run.texts("SELECT cause FROM losses")).containsExactly("missing_part");
        assertThat(Outcome.of("report", sandbox.folder.resolve("moved")).out())
                .contains("1 recorder has not finished")
                .doesNotContain("nothing lost");
        sandbox.run("cp", "-rn", "moved/.", run.trace());
        assertThat(run.finishedKernels()).isEqualTo(200);
        assertThat(run.texts(LOSSES)).isEmpty();
    }

    @Test
    void anotherRunThatTookItsNameIsLeftAlone() {
        Path other = Path.of("testdata/traces/warpline-1-cuda.warpline").toAbsolutePath();
        assertThat(record("cp -r '" + other + "' other; rm -r run.warpline; mv -T other run.warpline; \"$0\""))
                .contains("run-2.warpline");
        assertThat(run.finishedKernels()).isEqualTo(125);
        assertThat(Recorded.at(sandbox.folder.resolve("run-2.warpline")).finishedKernels())
                .isEqualTo(100);
    }

    @Test
    void aLimitOnFileSizeIsNamedAndKillsNothing() {
        Outcome outcome = sandbox.warpline(
                "-o",
                run.trace(),
                "bash",
                "-c",
                "(ulimit -f 64; /bin/echo no header); (ulimit -f 256; /bin/echo no chunk); true");
        assertThat(outcome.succeeded().out()).isEqualTo("no header\nno chunk\n");
        assertThat(outcome.err()).doesNotContain("disk", "space");
        assertThat(run.texts("SELECT cause FROM losses WHERE detail LIKE '%(ulimit -f).'"))
                .containsOnly("no_capture", "resource_limit");
    }

    @Test
    void aTraceThatMetThatLimitIsFinishedWithoutIt() {
        Outcome outcome = sandbox.run("bash", "-c", "ulimit -f 1; exec \"$0\" -o run.warpline true", Tools.WARPLINE);
        assertThat(outcome.succeeded().err())
                .contains("could not be finished", "ulimit -f")
                .doesNotContain("space");
        assertThat(Outcome.of("report", run.trace()).succeeded().out()).contains("finished later");
        assertThat(run.texts(LOSSES)).containsExactly("no_capture 1");
    }
}
