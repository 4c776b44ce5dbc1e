package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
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
    void saysSoWhenTorchsProfilerStartedAndGotNoShareOfCupti() {
        Recorded run = sandbox.record(
                "-q", "--cupti", "libcupti.so", Tools.installed("pytorch/bin/python"), "-c", PROGRAM + """
            import torch
            with torch.profiler.profile():
                torch.ones(3).sum()
            """);
        assertThat(run.texts("SELECT code FROM notices")).contains("cupti_wanted");
    }

    @ParameterizedTest
    @CsvSource({"17, true", "18, false"})
    void labelsWhatIsOlderThanCuda118AsBestEffort(int version, boolean labelled) {
        Recorded run = sandbox.with("CUPTI_DOUBLE_VERSION", version)
                .record("--cupti", "libcupti.so", Tools.PYTHON, "-c", PROGRAM);
        assertThat(run.finishedKernels()).isEqualTo(3);
        assertThat(run.outcome().err().contains("best-effort")).isEqualTo(labelled);
    }

    /** The double asks anew at a call's exit whether its callback is on, which is the worst that CUPTI could do. */
    @Test
    void isOffBetweenWindowsAndLosesNothingWhileThreadsLaunch() {
        Recorded run =
                sandbox.record("-q", "--duty", "40%", "--cupti", "libcupti.so", Tools.PYTHON, "-c", PROGRAM + """
            import threading, time
            cupti.double_traces_launches.restype = ctypes.c_bool
            switches, was_on = 0, False
            def launch():
                while switches < 30:
                    for _ in range(20):
                        cupti.double_launch(b"beside", False)
                    time.sleep(0.0001)
            threads = [threading.Thread(target=launch) for _ in range(3)]
            for thread in threads:
                thread.start()
            while switches < 30:
                cupti.double_launch(b"stepped", False)
                cupti.double_replay(b"replayed")
                time.sleep(0.001)
                cupti.double_synchronize()
                if cupti.double_traces_launches() != was_on:
                    switches, was_on = switches + 1, not was_on
            for thread in threads:
                thread.join()
            """);
        assertThat(run.texts("SELECT cause FROM losses")).isEmpty();
        assertThat(run.texts("SELECT DISTINCT mark FROM clock_steps"))
                .containsAnyOf("cudaDeviceSynchronize", "a CUDA graph");
        assertThat(run.texts("SELECT DISTINCT end_ns - start_ns FROM gpu_ops WHERE name = 'replayed'"))
                .containsExactly("1000");
        assertThat(run.number("SELECT count(DISTINCT thread) FROM calls JOIN gpu_ops USING (call_id)"))
                .isEqualTo(4);
        assertThat(run.texts("""
                SELECT DISTINCT tracing || ' ' || count(c.call_id) // steps FROM clock_steps s
                LEFT JOIN (SELECT c.* FROM calls c JOIN gpu_ops o USING (call_id) WHERE o.name = 'stepped') c
                  ON c.start_ns BETWEEN s.start_ns AND s.end_ns
                WHERE tracing <> 'mixed' GROUP BY step, steps, tracing""")).containsExactlyInAnyOrder("off 0", "first 1", "on 1");
    }

    @Test
    void survivesASymbolThatPointsNowhere() {
        Recorded run = sandbox.with("CUPTI_DOUBLE_WILD_SYMBOLS", 1)
                .record("-q", "--cupti", "libcupti.so", Tools.PYTHON, "-c", PROGRAM);
        assertThat(run.texts("SELECT name FROM gpu_ops ORDER BY start_ns"))
                .containsExactly("before", "inside", "after");
    }

    @Test
    void keepsWhatAWaitCoveredAndTellsWhatFinishedFromWhatDidNot() {
        Recorded run = Recorded.at(sandbox.folder.resolve("killed"));
        sandbox.warpline("-q", "-o", run.trace(), "--cupti", "libcupti.so", Tools.PYTHON, "-c", PROGRAM + """
            cupti.double_launch(b"timeless", True)
            cupti.double_synchronize()
            cupti.double_launch(b"hung", True)
            cupti.double_launch(b"queued", True)
            os.kill(os.getpid(), 9)
            """);
        assertThat(run.finishedKernels()).isEqualTo(3);
        assertThat(run.texts("SELECT cause || ' ' || count FROM losses"))
                .containsExactlyInAnyOrder("time_unknown 1", "no_result 2");
    }

    @ParameterizedTest
    @CsvSource({"--no-standby, 5", "--standby, 0"})
    void aGuestWithItsOwnCopyOfCuptiGetsItsRecords(String flag, int kernels) throws IOException {
        Files.copy(sandbox.folder.resolve("libcupti.so"), sandbox.folder.resolve("libcupti-own.so"));
        Recorded run = sandbox.record("-q", flag, "--cupti", "libcupti.so", Tools.PYTHON, "-c", PROGRAM + """
            from ctypes import CFUNCTYPE, POINTER, byref, c_size_t, c_void_p
            own, memory = ctypes.CDLL("./libcupti-own.so"), ctypes.create_string_buffer(1 << 16)
            @CFUNCTYPE(None, POINTER(c_void_p), POINTER(c_size_t), POINTER(c_size_t))
            def wanted(buffer, size, records):
                buffer[0], size[0], records[0] = ctypes.addressof(memory), len(memory), 0
            @CFUNCTYPE(None, c_void_p, ctypes.c_int, c_void_p, c_size_t, c_size_t)
            def filled(context, stream, buffer, size, used):
                record = c_void_p()
                while own.cuptiActivityGetNextRecord(memory, c_size_t(used), byref(record)) == 0:
                    print(ctypes.c_char_p.from_address(record.value + 104).value.decode())
            print(own.cuptiSubscribe(byref(c_void_p()), CFUNCTYPE(None)(print), None))
            own.cuptiActivityRegisterCallbacks(wanted, filled)
            own.cuptiActivityEnable(10)
            cupti.double_launch(b"shared", False)
            own.cuptiActivityDisable(10)
            cupti.double_launch(b"last", False)
            own.cuptiActivityFlushAll(1)
            """);
        assertThat(run.outcome().out()).isEqualTo("ran\n0\nshared\n");
        assertThat(run.finishedKernels()).isEqualTo(kernels);
    }

    @Test
    void aProgramWithNoCuptiFindsNone() {
        String program = "import ctypes; print(hasattr(ctypes.CDLL(None), 'cuptiSubscribe'))";
        assertThat(sandbox.record("-q", Tools.PYTHON, "-c", program).outcome().out())
                .isEqualTo("False\n");
    }

    @ParameterizedTest
    @CsvSource({"PYTHONPATH, env/lib/python3.12/site-packages", "VIRTUAL_ENV, env"})
    void findsTheCuptiOfAWheelThatNothingHasLoaded(String variable, String value) throws IOException {
        Path wheel = Files.createDirectories(
                        sandbox.folder.resolve("env/lib/python3.12/site-packages/nvidia/cuda_cupti/lib"))
                .resolve("libcupti.so.12");
        Files.move(sandbox.folder.resolve("libcupti.so"), wheel);
        Recorded run = sandbox.with(variable, sandbox.folder.resolve(value))
                .record("-q", Tools.PYTHON, "-c", PROGRAM.replace("./libcupti.so", wheel.toString()));
        assertThat(run.finishedKernels()).isEqualTo(3);
    }

    @Test
    void recordsBetweenProfilerStartAndStop() {
        Recorded run = sandbox.record(
                "-q", "--profile-from-start", "off", "--cupti", "libcupti.so", Tools.PYTHON, "-c", PROGRAM);
        assertThat(run.texts("SELECT name FROM gpu_ops")).containsExactly("inside");
    }
}
