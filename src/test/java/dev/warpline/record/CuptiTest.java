package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The agent's dealings with CUPTI, played by agent/test/cupti_double.c. */
class CuptiTest {
    private static final String PROGRAM = """
        import ctypes, os
        ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()
        cupti = ctypes.CDLL("./libcupti.so")
        names = b"before", b"inside", b"after"
        for on, name in enumerate(names):
            cupti.double_profiler(on == 1)
            cupti.double_launch(name, False)
        print("ran")
        """;

    private Sandbox sandbox;

    @BeforeEach
    void buildTheDouble(@TempDir Path folder) {
        Path agent = Path.of("agent").toAbsolutePath();
        sandbox = new Sandbox(folder);
        sandbox.run("gcc", "-shared", "-fPIC", "-I" + agent, agent.resolve("test/cupti_double.c"), "-olibcupti.so")
                .succeeded();
    }

    @ParameterizedTest
    @CsvSource({
        "absent.so,   130001, 0,  cupti_missing, absent.so could not be loaded",
        "libcupti.so, 10,     0,  cupti_too_old, libcupti.so is older than CUDA 10",
        "libcupti.so, 130001, 39, cupti_refused, another profiler holds CUPTI",
        "libcupti.so, 130001, 15, cupti_refused, (error 15)"
    })
    void saysWhyCudaWasNotRecorded(String file, int version, int refusal, String code, String words) {
        sandbox.write("absent.so", "not a library");
        Recorded run = sandbox.with("CUPTI_DOUBLE_VERSION", version)
                .with("CUPTI_DOUBLE_REFUSAL", refusal)
                .record("--cupti", file, Tools.PYTHON, "-c", PROGRAM);
        assertThat(run.outcome().out()).isEqualTo("ran\n");
        assertThat(run.outcome().err()).contains(words).doesNotContain("nothing lost");
        assertThat(run.texts("SELECT code FROM notices")).containsExactly(code);
    }

    @Test
    void tellsAProgramThatStartsTorchsProfilerThatCuptiIsTaken() {
        Recorded run =
                sandbox.record("--cupti", "libcupti.so", Tools.installed("pytorch/bin/python"), "-c", PROGRAM + """
            import torch
            with torch.profiler.profile():
                torch.ones(3).sum()
            """);
        assertThat(run.texts("SELECT code FROM notices")).contains("cupti_wanted");
    }

    @Test
    void labelsCuda11AsBestEffort() {
        Recorded run =
                sandbox.with("CUPTI_DOUBLE_VERSION", 17).record("--cupti", "libcupti.so", Tools.PYTHON, "-c", PROGRAM);
        assertThat(run.finishedKernels()).isEqualTo(3);
        assertThat(run.outcome().err()).contains("best-effort");
    }

    @Test
    void recordsBetweenProfilerStartAndStop() {
        Recorded run =
                sandbox.record("--profile-from-start", "off", "--cupti", "libcupti.so", Tools.PYTHON, "-c", PROGRAM);
        assertThat(run.texts("SELECT name FROM gpu_ops")).containsExactly("inside");
    }
}
