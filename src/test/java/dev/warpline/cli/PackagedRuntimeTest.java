package dev.warpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packages' runtime has few of the JDK's modules, and jdeps sees no service that Warpline or a library needs. */
class PackagedRuntimeTest {
    @Test
    void theCommandsNeedNoOtherModule(@TempDir Path folder) {
        Sandbox sandbox = new Sandbox(folder)
                .with("JAVA_HOME", System.getProperty("java.home"))
                .with("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
        String modules = sandbox.run(Path.of("packaging/modules").toAbsolutePath())
                .succeeded()
                .out()
                .strip();
        sandbox.with("WARPLINE_START_CACHE", "off").withJavaOption("--limit-modules=" + modules);
        sandbox.write("warpline.toml", "sample-rate = 50");

        assertThat(sandbox.warpline("demo", "-o", "demo").succeeded().toString())
                .contains("demo.c:");
        assertThat(sandbox.warpline("diff", "demo", "demo", "--format=json")
                        .succeeded()
                        .out())
                .contains("demo.c:");
        sandbox.warpline("convert", "demo", "demo.pftrace").succeeded();
        for (String file : new String[] {"kineto.json", "nvprof.csv"}) {
            Path trace = Path.of("testdata/imports", file).toAbsolutePath();
            assertThat(sandbox.warpline("report", trace).succeeded().out()).contains("GPU busy");
        }
    }
}
