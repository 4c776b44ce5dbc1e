package dev.warpline.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.warpline.testing.Fixtures;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Recorded.Row;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The advice on recordings of {@code workloads/corpus}. */
class CorpusTest {
    private static Fixtures corpus;

    @BeforeAll
    static void unpack(@TempDir Path folder) throws IOException {
        corpus = Fixtures.unpack("advice/corpus-h200.zip", folder);
    }

    /** The steps are in milliseconds, without Warpline. The last figure is the error allowed, in percent. */
    @ParameterizedTest
    @CsvSource({
        "birds, allow-tf32, 89.18, 28.90, 20",
        "cartpole, leave-the-gil, 109.07, 18.45, 20",
        "churn, overlap-communication, 161.77, 71.33, 60",
        "edges, compile-once, 87.96, 6.17, 20",
        "heat, pin-memory, 27.85, 0.06, 20",
        "imagenet, use-channels-last, 55.70, 35.33, 20",
        "instruct, collect-less, 372.04, 32.45, 20",
        "molecules, stop-detecting-anomalies, 30.81, 9.79, 20",
        "neural_field, jit-step, 156.68, 0.79, 20",
        "nuclei, prefetch-input, 247.53, 30.33, 20",
        "options, fuse-elementwise, 11.83, 0.61, 20",
        "playlists, fuse-optimizer, 8.25, 4.56, 20",
        "proteins, fuse-attention, 25.02, 11.76, 20",
        "rerank, enlarge-batches, 187.11, 6.21, 20",
        "seismic, widen-blocks, 29.17, 2.10, 20",
        "tagger, use-fewer-threads, 168.67, 25.68, 20",
        "tiny_stories, pad-dimensions, 40.35, 15.00, 20",
        "traffic_signs, vectorise-loop, 103.20, 4.14, 20",
        "two_towers, compute-on-device, 216.93, 0.99, 20",
        "upscale, autotune-once, 179.95, 17.66, 20"
    })
    void theFirstAdviceIsTheFix(String program, String change, double slow, double fixed, int error) {
        Recorded run = corpus.trace(program);
        Row first = run.report("advice").getFirst();
        assertThat(first.text("change")).isEqualTo(change);
        assertThat(first.text("location")).contains("corpus/" + program + ".");
        double saved = first.text("step_ns").isEmpty()
                ? first.number("percent") / 100
                : first.number("step_saving_ns") / first.number("step_ns");
        assertThat(saved).isCloseTo(1 - fixed / slow, withinPercentage(error));
    }

    @ParameterizedTest
    @ValueSource(strings = {"code_model", "density_matrix", "flow_sampler", "galaxy", "surrogate"})
    void aHealthyProgramGetsNone(String program) {
        assertThat(corpus.trace(program).report("advice")).isEmpty();
    }
}
