package dev.warpline.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real PyTorch, whose tensors on the CPU go the way of those on a GPU. The sizes follow from the workload's shapes. */
class CpuTensorsTest {
    private static final long WEIGHTS = 4 * (256 * 512 + 512 + 512 * 128 + 128);

    private static Recorded run;

    @BeforeAll
    static void record(@TempDir Path folder) {
        run = new Sandbox(folder)
                .record(
                        "-q",
                        "--memory",
                        Tools.installed("pytorch/bin/python"),
                        Tools.workload("memory/cpu_training.py"));
    }

    private static long bytesOf(String category) {
        return run.number("SELECT sum(bytes) FROM tensors WHERE category = '" + category + "'");
    }

    @Test
    void tensorsAreSortedByTheirUse() {
        assertThat(bytesOf("parameters")).isEqualTo(WEIGHTS);
        assertThat(bytesOf("gradients")).isEqualTo(12 * WEIGHTS);
        // Two moments, and a count of steps for each of the four.
        assertThat(bytesOf("optimizer state")).isEqualTo(2 * WEIGHTS + 4 * 4);
        assertThat(run.texts("SELECT DISTINCT category FROM tensors WHERE bytes = 4 * 300 * 256"))
                .containsExactly("inputs");
        // The first layer's result is gone once tanh has read it. That of tanh is saved.
        assertThat(run.texts("""
            SELECT DISTINCT layer || ' ' || category FROM tensors JOIN stack_layers USING (stack_id)
            WHERE bytes = 4 * 300 * 512 AND phase = 'forward' ORDER BY 1""")).containsExactly("Sequential.0 temporaries", "Sequential.1 activations");
    }

    @Test
    void onlyTheGraphThatIsKeptAwaitsItsBackwardPass() {
        assertThat(run.texts("""
            SELECT DISTINCT line FROM tensors JOIN stacks USING (stack_id) WHERE awaits_backward AND NOT library""")).containsExactly("13");
    }

    @Test
    void theLeakIsAdviceWithItsLineAndRate() {
        Recorded.Row advice = run.report("advice").getFirst();
        assertThat(advice.cells())
                .containsEntry("kind", "leak")
                .containsEntry("change", "release-graph")
                .containsEntry("line", "13");
        assertThat(advice.text("fix")).contains("cpu_training.py:14");
        // The input and the result of tanh, for 200 rows.
        assertThat(Outcome.of("report", "advice", run.trace()).out()).contains("Saves 614 kB a step");
    }

    @Test
    void theProgramsOwnProfilerStillHearsOfTensors() {
        assertThat(run.outcome().out()).isEqualTo("4000\n");
        assertThat(run.texts("SELECT code FROM notices")).containsExactly("no_gpu");
    }

    @Test
    void residentMemoryIsRead() {
        assertThat(run.report("host-memory").getFirst().number("peak_bytes")).isBetween(1e8, 4e9);
    }
}
