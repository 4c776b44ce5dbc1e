package dev.warpline.symbols;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the compiler and binutils in a folder. */
record Toolchain(Path folder) {
    /** Copies a source file of these tests into the folder. */
    Path source(String name) throws IOException {
        try (InputStream in = Toolchain.class.getResourceAsStream(name)) {
            return Files.write(folder.resolve(name), in.readAllBytes());
        }
    }

    /** Runs a shell command, which must succeed, and returns the lines that it printed. */
    List<String> run(String command) {
        try {
            Process process = new ProcessBuilder("sh", "-ec", command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue())
                    .as("%s: %s", command, output)
                    .isZero();
            return output.lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
