package dev.warpline.nvprof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.export.MadeTrace;
import dev.warpline.testing.Outcome;
import dev.warpline.trace.Loss;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlagsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --csv                                       | 3  | no application specified
            --log-file %q{UNSET}.log app                | 4  | UNSET is not set
            --demangling=off app                        | 5  | invalid option : --demangling=off
            -uus app                                    | 5  | invalid option : -uus
            -u minutes app                              | 5  | -u takes s
            -t soon app                                 | 5  | -t takes SECONDS
            -u                                          | 5  | Missing argument for option : -u
            -s --print-gpu-trace app                    | 5  | either the print summary options or
            -i a -o b                                   | 5  | warpline convert
            -i a app                                    | 5  | can't be used with a program
            -o out.%z app                               | 5  | Invalid macro %z
            -o out.%i app                               | 5  | Invalid macro %i
            --profile-child-processes -o out%%p app     | 5  | needs %p
            --events warps_launched app                 | 5  | Use --metrics
            --profile-all-processes                     | 5  | --profile-child-processes
            --print-pci-topology app                    | 5  | nvidia-smi topo -m
            -i no-such-file                             | 20 | no-such-file
            -i pom.xml                                  | 20 | pom.xml
            """)
    void aWrongCommandLineHasNvprofsStatusAndSaysWhy(String flags, int status, String reason) {
        Outcome ran = Commands.nvprof(flags);

        assertThat(ran.status()).isEqualTo(status);
        assertThat(ran.err()).startsWith("======== Error: ").contains(reason);
        assertThat(ran.out()).isEmpty();
    }

    @Test
    void flagsEndAtTheProgram() {
        assertThat(Options.parse(Commands.words("--csv app --csv -x")).program())
                .containsExactly("app", "--csv", "-x");
        assertThat(Options.parse(Commands.words("-- -app")).program()).containsExactly("-app");
    }

    @Test
    void helpListsEveryFlagOnStdout() {
        Outcome ran = Commands.nvprof("-h");

        assertThat(ran.status()).isZero();
        assertThat(Flag.values()).allSatisfy(flag -> assertThat(ran.out()).contains(flag.toString()));
    }

    @Test
    void flagsWithNoEffectAndLossesAreNamedBeforeTheResult() throws IOException {
        MadeTrace trace = oneLaunch();
        Loss loss = trace.add(new Loss());
        loss.count = 1200;
        loss.detail = "records were dropped.";

        assertThat(report(trace, "--print-dependency-analysis-trace --devices 0 -t 5 --cpu-profiling-mode flat"))
                .containsSubsequence(
                        "Warning: --timeout has no effect with -i",
                        "Warning: --cpu-profiling-mode has no effect without",
                        "Warning: --devices has no effect",
                        "Warning: --print-dependency-analysis-trace has no effect",
                        "Warning: 1,200 records were dropped.\n======== Profiling result:\n            Type");
    }

    @Test
    void theLogIsNamedByMacros() throws IOException {
        Path trace = oneLaunch().saveIn(folder).path();

        assertThat(Commands.nvprof("-i", trace, "--log-file", folder + "/r-%p-%%.log"))
                .isEqualTo(new Outcome(0, "", ""));
        assertThat(Files.readString(
                        folder.resolve("r-" + ProcessHandle.current().pid() + "-%.log")))
                .contains("gemm");
        assertThat(Commands.nvprof("--log-file %1 -i", trace).out()).contains("gemm");
        assertThat(Commands.nvprof("--quiet -i", trace)).isEqualTo(new Outcome(0, "", ""));
    }

    @Test
    void whatIsNotTracedIsNotShown() throws IOException {
        assertThat(report(oneLaunch(), "--profile-api-trace driver"))
                .contains("gemm", "cuInit")
                .doesNotContain("cudaLaunch");
        assertThat(report(oneLaunch(), "--profile-api-trace runtime"))
                .contains("cudaLaunch")
                .doesNotContain("cuInit");
        assertThat(report(oneLaunch(), "--trace gpu")).contains("gemm").endsWith("No API activities were profiled.\n");
        assertThat(report(oneLaunch(), "--trace api")).contains("result:\nNo kernels were profiled.\n", "cuInit");
    }

    @Test
    void streamsAndContextsTakeLabels() throws IOException {
        assertThat(report(oneLaunch(), "--print-gpu-trace --csv --stream-name s%i --context-name %q{PATH}"))
                .contains("\"Test GPU (0)\",\"" + System.getenv("PATH") + "\",\"s7\",\"gemm\"");
    }

    @Test
    void eachProcessHasItsOwnTable() throws IOException {
        MadeTrace trace = oneLaunch();
        trace.process(77).command = "./child";
        trace.kernel("relu", 5, 6);

        assertThat(report(trace, "-s"))
                .containsSubsequence(
                        "==4242== Profiling application: ./app 8\n==4242== Profiling result:",
                        "gemm",
                        "==77== Profiling application: ./child",
                        "100.00%       1ns",
                        "relu");
    }

    @Test
    void namesStayText() throws IOException {
        MadeTrace trace = new MadeTrace();
        trace.kernel("=cmd(\"x\")", 1, 9);
        trace.kernel("a\033[2Jb\nc", 1, 2);

        assertThat(report(trace, "--csv"))
                .contains(",\"'=cmd(\"\"x\"\")\"\n")
                .doesNotContain("\033")
                .hasLineCount(6);
        assertThat(report(trace, "-s")).doesNotContain("\033").hasLineCount(5);
    }

    @Test
    void theCpuProfileIsATreeOfCallersOrCallees() throws IOException {
        MadeTrace trace = new MadeTrace();
        long deep = trace.stack("app.c", "main", "solve", "dot");
        trace.sample(deep, 1);
        trace.sample(deep, 2);
        trace.sample(trace.stack("app.c", "main", "dot"), 3);
        trace.sample(trace.stack("app.c", "main", "load"), 4);

        assertThat(report(trace, "--cpu-profiling on")).endsWith("""
                ======== CPU profiling result (bottom up):
                Time(%)      Time  Name
                 75.00%  30.000ms  dot
                 50.00%  20.000ms  | solve
                 50.00%  20.000ms  | | main
                 25.00%  10.000ms  | main
                 25.00%  10.000ms  load
                 25.00%  10.000ms    main

                ======== Data collected at 100Hz frequency
                """);
        assertThat(report(
                        trace,
                        "--cpu-profiling on --cpu-profiling-mode top-down --cpu-profiling-max-depth 2"
                                + " --cpu-profiling-percentage-threshold 30 --cpu-profiling-show-library on"))
                .contains("Name\n100.00%  40.000ms  main (app.c)\n 50.00%  20.000ms    solve (app.c)\n\n");
    }

    @Test
    void workThatNothingWaitsForIsOffTheCriticalPath() throws IOException {
        MadeTrace trace = new MadeTrace();
        MadeTrace.link(trace.call("cudaLaunchKernel", 1000, 2000), trace.kernel("hidden", 3000, 50_000));
        MadeTrace.link(trace.call("cudaLaunchKernel", 100_000, 101_000), trace.kernel("awaited", 102_000, 402_000));
        trace.call("cudaDeviceSynchronize", 110_000, 404_000).waits = true;

        assertThat(report(trace, "--dependency-analysis --csv -u us"))
                .containsSubsequence(
                        "======== Dependency Analysis:\n",
                        "\"Critical path(%)\",\"Critical path\",\"Waiting time\",\"Name\"\n%,us,us,\n",
                        ",300.000000,0.000000,\"awaited\"\n",
                        ",2.000000,292.000000,\"cudaDeviceSynchronize\"\n",
                        "0.000000,0.000000,0.000000,\"hidden\"\n");
    }

    private String report(MadeTrace trace, String flags) throws IOException {
        Outcome ran = Commands.nvprof(flags + " -i", trace.saveIn(folder).path());
        assertThat(ran.status()).as(ran.err()).isZero();
        return ran.err();
    }

    private static MadeTrace oneLaunch() {
        MadeTrace trace = new MadeTrace();
        trace.call("cuInit", 1, 5);
        MadeTrace.link(trace.call("cudaLaunchKernel", 10, 20), trace.kernel("gemm", 30, 90));
        return trace;
    }
}
