package dev.warpline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;

/** The real programs that tests run. scripts/test-tools.sh installs them. */
public final class Tools {
    /** Debian's, which has PyOpenCL. */
    public static final String PYTHON = "/usr/bin/python3";

    /** packaging/trial names a packaged one, which another compiler has built. */
    public static final Path WARPLINE = Path.of(
                    System.getenv().getOrDefault("WARPLINE_TEST_COMMAND", "target/warpline/bin/warpline"))
            .toAbsolutePath();

    private Tools() {}

    /** A file in one of the conda environments, such as {@code python-3.8/bin/python}. */
    public static Path installed(String name) {
        Path file = Path.of(System.getenv().getOrDefault("WARPLINE_TOOLS", "unset"), name);
        assertThat(file).as("./check installs this, and sets WARPLINE_TOOLS").exists();
        return file;
    }

    /** The oldest and newest. WARPLINE_TEST_PYTHONS names others to try, with colons between. */
    public static List<String> pythons() {
        String others = System.getenv("WARPLINE_TEST_PYTHONS");
        return others != null
                ? List.of(others.split(":"))
                : List.of(
                        installed("python-3.8/bin/python").toString(),
                        installed("python-3.15/bin/python").toString());
    }

    public static String workload(String name) {
        Path file = Path.of("workloads", name).toAbsolutePath();
        assertThat(file).exists();
        return file.toString();
    }
}
