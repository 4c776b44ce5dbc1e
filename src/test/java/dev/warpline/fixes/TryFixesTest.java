package dev.warpline.fixes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Recorded.Row;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs real programs. Their steps are mostly sleep, so that a busy machine does not change the verdicts. */
class TryFixesTest {
    private Sandbox sandbox;
    private Path temporary;

    @BeforeEach
    void makeSandbox(@TempDir Path folder) throws IOException {
        temporary = Files.createDirectory(folder.resolve("tmp"));
        sandbox = new Sandbox(folder).with("TMPDIR", temporary);
    }

    private Map<String, Row> tryFixes(Object... arguments) {
        return Recorded.rows(sandbox.warpline("try-fixes", "--yes", "--format=json", arguments)
                        .succeeded()
                        .out())
                .stream()
                .collect(Collectors.toMap(row -> row.text("change"), row -> row));
    }

    private void buildPaced() {
        sandbox.run("cc", "-g", "-O1", Tools.workload("fixes/paced.c"), "-o", "paced", "-lOpenCL")
                .succeeded();
    }

    private void assertNothingIsLeft() throws IOException {
        assertThat(sandbox.folder.resolve("saved")).doesNotExist();
        assertThat(temporary.toFile().list()).noneMatch(name -> name.startsWith("warpline"));
        assertThat(Files.readAllLines(sandbox.folder.resolve("daemons")))
                .isNotEmpty()
                .noneMatch(pid -> Files.exists(Path.of("/proc", pid, "exe")));
    }

    @Test
    void variablesAreTriedOnAProgramInC() throws IOException {
        buildPaced();
        Map<String, Row> rows = tryFixes(
                "--steps=30",
                "--candidate-env=PACE=crash",
                "--candidate-env=PACE=hungry",
                "--candidate-env=PACE=quick",
                "--candidate-env=OVERRULED=1",
                "sh",
                "-c",
                "./paced && touch saved");

        assertThat(rows.get("as written").number("step_ns")).isGreaterThan(20e6);
        assertThat(rows.get("PACE=quick").cells())
                .containsEntry("verdict", "faster")
                .containsEntry("fix", "export PACE=quick")
                .containsEntry("best", "true")
                .containsEntry("result_difference", "");
        assertThat(rows.get("OVERRULED=1").text("verdict")).isEqualTo("not applied");
        assertThat(rows.get("PACE=crash").cells())
                .containsEntry("verdict", "failed")
                .containsEntry("step_ns", "");
        assertThat(rows.get("PACE=hungry").text("verdict")).isEqualTo("out of memory");
        assertNothingIsLeft();
    }

    @Test
    void anInterruptLeavesNothingBehind() throws IOException {
        buildPaced();
        Sandbox.Running running = sandbox.with("PACE", "stuck").start(Tools.WARPLINE, "try-fixes", "--yes", "./paced");
        Path daemons = sandbox.folder.resolve("daemons");
        Sandbox.await(() -> daemons.toFile().length() > 0, "the program's start");
        running.process().destroy();

        assertThat(running.finish().endedWith(143).err()).doesNotContain("warpline:");
        assertNothingIsLeft();
    }

    @Test
    void theBudgetEndsAProgramThatIsStuck() {
        assertThat(sandbox.warpline("try-fixes", "--yes", "--budget=300ms", "sleep", "600")
                        .endedWith(1)
                        .err())
                .contains("The budget ran out before the first step", "larger --budget");
    }

    @Test
    void aStarvedLoaderGetsWorkers() {
        sandbox.withJavaOption("-XX:ActiveProcessorCount=6").with("OMP_NUM_THREADS", 1);
        Map<String, Row> rows = tryFixes(
                "--steps=16",
                "--only=workers,pin-memory,tf32",
                Tools.installed("pytorch/bin/python"),
                Tools.workload("fixes/starved.py"));

        assertThat(rows).containsOnlyKeys("as written", "4 loader workers");
        Row workers = rows.get("4 loader workers");
        assertThat(workers.cells())
                .containsEntry("verdict", "faster")
                .containsEntry("fix", "DataLoader(..., num_workers=4)");
        assertThat(workers.number("peak_bytes")).isGreaterThan(1e7);
        // The weights and the dropout are random, so only runs that are seeded alike agree.
        assertThat(rows.get("as written").number("result_difference")).isZero();
        assertThat(workers.number("result_difference")).isZero();
        assertThat(sandbox.folder.resolve("saved")).doesNotExist();
    }

    @Test
    void aProgramWithNoLoopIsTimedWhole() {
        assertThat(sandbox.warpline("try-fixes", "-y", "--candidate-env=NAP=0", "sh", "-c", "sleep ${NAP:-0.4}")
                        .succeeded()
                        .out())
                .contains("faster with NAP=0", "a step is the whole run", "Lines to paste\n# NAP=0\nexport NAP=0\n");
    }

    @Test
    void itHidesNoProgramOfItsName() {
        assertThat(sandbox.write("try-fixes", "#!/bin/sh\necho mine $1")
                        .toFile()
                        .setExecutable(true))
                .isTrue();
        sandbox.with("PATH", sandbox.folder + ":" + System.getenv("PATH")).with("WARPLINE_QUIET", "true");

        assertThat(sandbox.warpline("try-fixes", "--yes").succeeded().out()).isEqualTo("mine --yes\n");
    }

    @Test
    void nothingRunsUnaskedOrOnAWrongCommandLine() {
        assertThat(Outcome.of("try-fixes", "true").endedWith(2).err()).contains("side effects", "--yes");
        assertThat(Outcome.of("try-fixes", "-y", "--candidate-env", "X", "true")
                        .endedWith(2)
                        .err())
                .contains("sets no variable");
        assertThat(Outcome.of("try-fixes", "-y", "--only", "tf33", "true")
                        .endedWith(2)
                        .err())
                .contains("tf32?");
        assertThat(Outcome.of("try-fixes", "-y", "--steps", "1", "true")
                        .endedWith(2)
                        .err())
                .contains("out of range");
    }
}
