package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Spin;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What to record, and where to put it. */
class OptionsTest {
    private static final long SECOND = 1_000_000_000L;
    private static final String TICKS = """
        import ctypes, time
        spin = ctypes.CDLL("./libspin.so")
        spin.spin_open()
        for _ in range(%d): spin.spin_launch(1), spin.spin_wait(), time.sleep(0.02)
        """;

    private Sandbox sandbox;

    @BeforeEach
    void makeSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void replacesATraceOnlyWhenForced() {
        Recorded first = sandbox.record("-q", "echo", "first");
        Outcome refused =
                sandbox.warpline("-o", first.trace(), "echo", "second").endedWith(1);
        assertThat(refused.out()).isEmpty();
        assertThat(refused.err()).contains("Add -f");
        sandbox.warpline("-f", "-o", first.trace(), "no-such-program").endedWith(127);
        assertThat(first.texts("SELECT command FROM processes")).containsExactly("echo first");
        sandbox.warpline("-qf", "-o", first.trace(), "echo", "third").succeeded();
        assertThat(first.texts("SELECT command FROM processes")).containsExactly("echo third");
    }

    @Test
    void neverReplacesAFolderOfTheUsers() {
        Path precious = sandbox.write("thesis.txt", "all of it");
        assertThat(sandbox.warpline("-f", "-o", ".", "true").endedWith(1).err()).contains("is not a trace");
        assertThat(precious).hasContent("all of it");
    }

    @Test
    void numbersTracesAfterTheScriptAndSaysWhenNoGpuWasUsed() {
        sandbox.write("train.py", "");
        assertThat(sandbox.warpline("-q", Tools.PYTHON, "train.py").succeeded().err())
                .isEmpty();
        assertThat(sandbox.warpline(Tools.PYTHON, "train.py").succeeded().err())
                .contains("No CUDA or OpenCL call was seen", "train-2.warpline");
    }

    /** Only the order of moments is checked, which holds however slow the machine is. */
    @Test
    void delayLeavesOutTheStartAndKeepsTheRest() {
        long before = System.nanoTime();
        Recorded run = recordAround(1, "--delay", "1s");
        assertThat(run.finishedKernels()).isBetween(5L, 6L);
        assertThat(run.number("SELECT min(start_ns) FROM calls")).isGreaterThan(before + SECOND);
        assertThat(run.number("SELECT min(time_ns) FROM samples")).isGreaterThan(before + SECOND);
    }

    @Test
    void durationKeepsTheStartAndLeavesOutTheRest() {
        long before = System.nanoTime();
        Recorded run = recordAround(3, "--duration", "3s");
        long firstEnded = Long.parseLong(run.outcome().out().strip());
        assertThat(run.finishedKernels()).isBetween(firstEnded < before + 3 * SECOND ? 1L : 0L, 1L);
        assertThat(run.number("SELECT count(*) FROM samples")).isPositive();
    }

    /** One kernel at once, whose end it prints, and five after the program has run for so long. */
    private Recorded recordAround(int seconds, String option, String value) {
        Spin.library(sandbox, false);
        // The first launch compiles the kernel, which could outlast the window. This leaves it in PoCL's cache.
        sandbox.run(Tools.PYTHON, "-c", TICKS.formatted(1)).succeeded();
        Recorded run = sandbox.record("-q", option, value, Tools.PYTHON, "-c", """
            import ctypes, time
            later = time.monotonic() + %d
            spin = ctypes.CDLL("./libspin.so")
            spin.spin_open(), spin.spin_launch(1), spin.spin_wait()
            print(time.monotonic_ns())
            time.sleep(max(0, later - time.monotonic()))
            for _ in range(5): spin.spin_launch(1), spin.spin_wait(), time.sleep(0.02)
            """.formatted(seconds));
        assertThat(run.number("SELECT count(*) FROM losses")).isZero();
        return run;
    }

    @Test
    void keepLastTrimsATraceThatCanBeReadMeanwhile() throws IOException {
        Spin.library(sandbox, false);
        Recorded run = Recorded.at(sandbox.folder.resolve("run.warpline"));
        String script = "import os\n" + TICKS.formatted(100_000).strip() + "; os.path.exists('stop') and os._exit(0)";
        Sandbox.Running running =
                sandbox.start(Tools.WARPLINE, "-o", run.trace(), "--keep-last", "1s", Tools.PYTHON, "-c", script);
        Sandbox.await(
                () -> Files.isDirectory(run.trace().resolve("gpu_ops"))
                        && run.number("SELECT min(correlation) FROM gpu_ops") > 50,
                "the first kernels to go");
        Outcome live = Outcome.of("report", run.trace()).succeeded();
        assertThat(live.out()).contains("spin", "<string>:5");
        assertThat(live.err()).contains("still being recorded");

        sandbox.write("stop", "");
        assertThat(running.finish().succeeded().err()).contains("dropped, as --keep-last asked", "<string>:5");
        assertThat((long) run.report("summary").getFirst().number("value"))
                .isGreaterThanOrEqualTo(1_000_000_000L)
                .isLessThan(run.number("SELECT max(end_ns - start_ns) FROM processes") - 1_000_000_000L);
        try (Stream<Path> files = Files.walk(run.trace())) {
            assertThat(files).noneMatch(file -> file.toString().endsWith(".expired"));
        }
    }

    @Test
    void stacksAndSamplesTurnOffApart() {
        Spin.library(sandbox, false);
        Recorded noStacks = sandbox.record("-q", "--no-stacks", Tools.PYTHON, "-c", TICKS.formatted(5));
        assertThat(noStacks.number("SELECT count(*) FROM gpu_ops WHERE stack_id IS NULL"))
                .isEqualTo(5);
        assertThat(noStacks.number("SELECT count(*) FROM samples")).isPositive();
        Recorded noSamples = sandbox.record("-q", "--no-samples", Tools.PYTHON, "-c", TICKS.formatted(5));
        assertThat(noSamples.number("SELECT count(stack_id) FROM gpu_ops")).isEqualTo(5);
        assertThat(noSamples.number("SELECT count(*) FROM samples")).isZero();
    }

    @Test
    void nativeFramesJoinAScriptsOnlyWhenAsked() {
        Spin.library(sandbox, false);
        String frames = "SELECT DISTINCT function FROM stacks JOIN gpu_ops USING (stack_id)";
        assertThat(sandbox.record("-q", Tools.PYTHON, "-c", TICKS.formatted(1)).texts(frames))
                .containsExactly("<module>");
        assertThat(sandbox.record("-q", "--native-stacks", Tools.PYTHON, "-c", TICKS.formatted(1))
                        .texts(frames))
                .contains("<module>", "spin_launch");
    }
}
