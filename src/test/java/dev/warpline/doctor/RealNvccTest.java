package dev.warpline.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** nvcc 12.0, which takes gcc up to 12 and clang up to 14. */
class RealNvccTest {
    private static final String BUILD = "nvcc k.cu -o k";

    private Sandbox sandbox;

    @BeforeEach
    void enter(@TempDir Path folder) {
        sandbox = new Sandbox(folder)
                .with("HOME", folder)
                .with("OCL_ICD_VENDORS", folder.resolve("none"))
                .with("PATH", folder + ":" + Tools.installed("nvcc-12.0/bin") + ":/usr/bin:/bin");
        sandbox.write("k.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n");
    }

    private void thePrintedFixMakesItCompile(String error, String... told) {
        Outcome before = sandbox.run("/bin/sh", "-c", BUILD);
        assertThat(before.status()).isNotZero();
        assertThat(before.err()).contains(error);
        String screen = sandbox.warpline("doctor").endedWith(3).out();
        assertThat(screen).contains("FAILED   Compile and link CUDA", error).contains(told);
        String fix = screen.lines()
                .filter(line -> line.startsWith("      export NVCC_"))
                .findFirst()
                .orElseThrow();
        sandbox.run("/bin/sh", "-c", fix + "; " + BUILD).succeeded();
    }

    @Test
    void aGccThatIsTooNew() throws IOException {
        for (String name : new String[] {"gcc", "g++"}) {
            Files.createSymbolicLink(
                    sandbox.folder.resolve(name), Tools.installed("gcc-14/bin/x86_64-conda-linux-gnu-" + name));
        }
        thePrintedFixMakesItCompile("unsupported GNU version", "error N4", "takes gcc up to 12", "is gcc 14.");
    }

    @Test
    void aClangThatIsTooNew() {
        sandbox.with("NVCC_APPEND_FLAGS", "-O1 -ccbin clang++-15");
        thePrintedFixMakesItCompile(
                "unsupported clang version", "error N4: NVCC_APPEND_FLAGS", "NVCC_APPEND_FLAGS='-O1 -ccbin /");
    }

    @Test
    void aCompilerThatIsGone() {
        sandbox.with("NVCC_PREPEND_FLAGS", "-ccbin /nowhere/g++-9");
        thePrintedFixMakesItCompile("No such file", "error N7: NVCC_PREPEND_FLAGS", "does not exist");
    }

    @Test
    void aHealthyToolchainIsProvedAndAKernelIsRecorded() {
        String screen = sandbox.with("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")
                .warpline("doctor")
                .out();
        assertThat(screen)
                .contains("ok       Compile and link CUDA", "ok       Record an OpenCL kernel")
                .doesNotContain("error N");
    }
}
