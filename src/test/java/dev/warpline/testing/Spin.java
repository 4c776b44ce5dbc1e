package dev.warpline.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Builds the programs of workloads/lines, which run one OpenCL kernel from any language. */
public final class Spin {
    private static final String SOURCE = Tools.workload("lines/spin.c");

    private Spin() {}

    /** Makes libspin.so in the sandbox. */
    public static void library(Sandbox sandbox, boolean forLua) {
        String glue = forLua ? Tools.workload("lines/spin_lua.c") : "-DNO_GLUE";
        sandbox.run("gcc", "-O2", "-shared", "-fPIC", "-I/usr/include/lua5.1", SOURCE, glue, "-lOpenCL", "-olibspin.so")
                .succeeded();
    }

    /** Optimised, and so without frame pointers. */
    public static Path program(Sandbox sandbox, String name) {
        library(sandbox, false);
        String source = Tools.workload("lines/" + name + ".c");
        sandbox.run("gcc", "-O2", "-g", source, "-L.", "-lspin", "-Wl,-rpath,$ORIGIN", "-o", name)
                .succeeded();
        return sandbox.folder.resolve(name);
    }

    /** The number of the line that ends with this comment. */
    public static int markedLine(String file, String marker) {
        try {
            List<String> lines = Files.readAllLines(Path.of(file));
            return 1
                    + lines.indexOf(lines.stream()
                            .filter(line -> line.endsWith(" " + marker))
                            .findFirst()
                            .orElseThrow());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
