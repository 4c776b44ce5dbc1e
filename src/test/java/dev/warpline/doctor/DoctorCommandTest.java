package dev.warpline.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorCommandTest {
    private Sandbox sandbox;

    @BeforeEach
    void enter(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    private static List<String> headings(Outcome outcome) {
        return outcome.out()
                .lines()
                .filter(line -> line.matches("(error|warning|note) [A-Z].*"))
                .map(line -> line.substring(0, line.indexOf(':')))
                .toList();
    }

    @Test
    void theEmptyCudnnErrorIsTracedToTheCompilersFolder() {
        Path file = sandbox.write(".theanorc.txt", """
                [global]
                device = gpu
                [nvcc]
                compiler_bindir="C:\\Program Files (x86)\\Microsoft Visual Studio 12.0\\VC\\bin"
                [dnn]
                enable = True
                [dnn.conv]
                algo_fwd = time_once
                """.replace("\n", "\r\n"));
        Outcome outcome =
                Outcome.of("doctor", "--config", file, "--theano", "0.8.2").endedWith(3);
        assertThat(headings(outcome)).containsExactly("error T2", "error T6", "warning T1", "note T7", "note N1");
        assertThat(outcome.out())
                .contains(
                        file + ":4", "\n      compiler_bindir = C:\\Program Files (x86)\\", "\n      enabled = True\n");
    }

    @Test
    void aTrailingDotOnWindowsIsOnlyAWarning() {
        Path file = sandbox.write("rc", "[cuda]\nroot = C:\\CUDA\\v7.5.\n");
        assertThat(headings(Outcome.of("doctor", "--config", file).succeeded())).containsExactly("warning T5");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "T2 | ValueError: Invalid value (\"\"float32\"\") for configuration variable \"floatX\".",
                "T10 | ValueError: Invalid value (\"flaot32\") for configuration variable \"floatX\".",
                "T6 | Can not compile with cuDNN. We got this error: b''",
                "T6 | (CNMeM is disabled, cuDNN not available) Can not compile with cuDNN. We got this error:\\nb''",
                "L4 | Can not compile with cuDNN. We got this error: b'fatal error: cudnn.h: No such file'",
                "N1 | nvcc fatal   : Compiler 'cl' in PATH different than\\n the one specified with -ccbin",
                "N1 | nvcc fatal : cl.exe in PATH (C:/a/cl.exe) is different than one specified with -ccbin (C:/b)",
                "N2 | nvcc fatal   : Cannot find compiler 'cl.exe' in PATH",
                "N6 | nvcc fatal   : Value 'sm_120' is not defined for option 'gpu-architecture'",
                "N7 | gcc: fatal error: cannot execute ‘cc1plus’: execvp: No such file or directory",
                "D2 | CUDA driver version is insufficient for CUDA runtime version",
                "L1 | libcusparse.so.12: undefined symbol: __nvJitLinkAddData_12_1",
                "P6 | ==7== Warning: Some profiling data are not recorded. Make sure cudaProfilerStop() is called",
                "V2 | You must set the environment variable CUDA_LAUNCH_BLOCKING to 1 to tell the CUDA driver",
                "O1 | pyopencl._cl.LogicError: clGetPlatformIDs failed: PLATFORM_NOT_FOUND_KHR",
                "S1 | lua: a.lua:1: module 'x' not found:"
            })
    void anErrorInALogIsExplained(String id, String message) {
        Path log = sandbox.write("log", "Starting\r\n\033[31m" + message.replace("\\n", "\r\n") + "\033[0m\r\n");
        assertThat(Explainer.explain(log).findings())
                .extracting(found -> found.id() + " " + found.place())
                .containsExactly(id + " " + log + ":2");
    }

    @Test
    void aHealthyLogIsSilent() {
        Path log = sandbox.write("log", "Using cuDNN version 7605\n==1== Profiling result:\nloss -1001.5\n");
        assertThat(Outcome.of("doctor", "--explain", log).succeeded().out())
                .startsWith("No error that the doctor knows");
    }

    @Test
    void realTheanosRefusalIsExplainedFromAPipe() {
        sandbox.with("THEANORC", sandbox.write("rc", "[global]\ndevice = gpu\n"));
        String pipeline = "\"$0\" -c 'import theano' 2>&1 | \"$1\" doctor --explain -";
        Outcome outcome = sandbox.run("sh", "-c", pipeline, Tools.installed("theano/bin/python"), Tools.WARPLINE);
        assertThat(headings(outcome.endedWith(3))).containsExactly("error T8");
    }

    @Test
    void jsonHoldsNoSecrets() {
        sandbox.with("MY_TOKEN", "from-the-environment");
        Path file = sandbox.write("rc", """
                [gcc]
                cxxflags = -DAPI_KEY=hunter2 -Dfrom-the-environment -Ihttps://me:hunter3@host/x
                [mine]
                password = hunter4
                """);
        assertThat(sandbox.warpline("doctor", "--config", file, "--format", "json")
                        .out())
                .contains("\"id\": \"T1\"", "-DAPI_KEY=(hidden)")
                .doesNotContain("hunter", "from-the-environment");
    }

    @Test
    void aRunWhoseCompilerFailedPointsToTheDoctor() {
        sandbox.write("good.c", "int a;");
        assertThat(sandbox.record("sh", "-c", "gcc -c missing.c; :").outcome().err())
                .contains("warpline doctor");
        assertThat(sandbox.record("sh", "-c", "gcc -c good.c; :").outcome().err())
                .doesNotContain("A compiler");
    }

    @Test
    void badInputIsRefused() {
        assertThat(Outcome.of("doctor", "--config", "missing").endedWith(1).err())
                .contains("no such file");
        Outcome.of("doctor", "--config", "a", "--explain", "b").endedWith(2);
    }
}
