package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Spin;
import dev.warpline.testing.Tools;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import org.jocl.CL;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** In each language, a launch, a computation and a wait are each charged to their own line. */
class LinesTest {
    private Sandbox sandbox;

    @BeforeEach
    void makeSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @ParameterizedTest
    @MethodSource("dev.warpline.testing.Tools#pythons")
    void python(String interpreter) {
        Spin.library(sandbox, false);
        String source = Tools.workload("lines/lines.py");
        assertCharged(sandbox.record("-q", interpreter, source), source);
    }

    @ParameterizedTest
    @CsvSource({"lua5.1, api", "luajit, api", "luajit, ffi"})
    void lua(String interpreter, String binding) {
        Spin.library(sandbox, true);
        String source = Tools.workload("lines/lines.lua");
        List<Recorded.Row> lines = assertCharged(sandbox.record("-q", interpreter, source, binding), source);
        assertThat(line(lines, source, "THIRD").number("launches")).isEqualTo(200);
        assertThat(line(lines, source, "REST").number("launches")).isEqualTo(400);
    }

    @Test
    void javaThroughJocl() throws URISyntaxException {
        Path jocl = Path.of(
                CL.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Path java = Path.of(System.getProperty("java.home"), "bin/java");
        String source = Tools.workload("lines/Lines.java");
        assertCharged(sandbox.record("-q", java, "--enable-native-access=ALL-UNNAMED", "-cp", jocl, source), source);
    }

    @Test
    void nativeCodeWithoutFramePointers() {
        assertCharged(sandbox.record("-q", Spin.program(sandbox, "lines")), Tools.workload("lines/lines.c"));
    }

    private static Recorded.Row line(List<Recorded.Row> rows, String source, String marker) {
        return rows.stream()
                .filter(row -> row.text("file").equals(source) && row.number("line") == Spin.markedLine(source, marker))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No " + marker + " line in " + rows));
    }

    private static List<Recorded.Row> assertCharged(Recorded run, String source) {
        List<Recorded.Row> lines = run.report("lines");
        Recorded.Row launch = line(lines, source, "LAUNCH");
        Recorded.Row compute = line(lines, source, "COMPUTE");
        Recorded.Row wait = line(lines, source, "WAIT");
        assertThat(launch.text("source")).endsWith("LAUNCH");
        assertThat(launch.number("launches")).isEqualTo(3);
        assertThat(launch.number("gpu_ns"))
                .isEqualTo(run.number("SELECT sum(end_ns - start_ns) FROM (FROM gpu_ops ORDER BY start_ns LIMIT 3)"));
        assertThat(compute.number("gpu_ns") + wait.number("gpu_ns") + compute.number("gpu_wait_ns"))
                .isZero();

        String[] ownSeconds = run.outcome().out().strip().split(" ");
        double computed = Double.parseDouble(ownSeconds[0]) * 1e9;
        double waited = Double.parseDouble(ownSeconds[1]) * 1e9;
        double whole = computed + waited;
        // A sample stands for all the time since the one before, so a late one moves an edge of each of the 3 rounds.
        long latest = run.number("""
                SELECT max(weight_ns) FROM samples JOIN processes USING (process)
                WHERE thread = pid AND process IN (SELECT process FROM gpu_ops) AND time_ns > (SELECT min(start_ns) FROM gpu_ops)""");
        double slack = 0.05 + 3.0 * (double) latest / whole;
        // The program measures wall time.
        assertThat((compute.number("cpu_ns") + compute.number("runnable_ns")) / whole)
                .isCloseTo(computed / whole, within(slack));
        assertThat(wait.number("gpu_wait_ns") / whole).isCloseTo(waited / whole, within(slack));
        assertThat(wait.number("cpu_ns") / whole).isLessThan(slack);
        return lines;
    }
}
