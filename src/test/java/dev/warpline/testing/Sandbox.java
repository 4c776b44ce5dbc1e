package dev.warpline.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A folder in which real processes run. */
public final class Sandbox {
    private static final long PATIENCE_SECONDS = 300;

    public final Path folder;
    private final Map<String, String> environment = new HashMap<>();
    private int runs;

    public Sandbox(Path folder) {
        this.folder = folder;
    }

    /** A process that has been started. */
    public record Running(Process process, Path outFile, Path errFile) {
        public String out() {
            return read(outFile);
        }

        public String err() {
            return read(errFile);
        }

        public Running awaitOutput(String text) {
            await(() -> !process.isAlive() || out().contains(text), "the output " + text);
            if (!out().contains(text)) {
                throw new AssertionError("Ended without printing " + text + ": " + finish());
            }
            return this;
        }

        public Outcome finish() {
            try {
                await(() -> !process.isAlive(), "the end of " + process.info());
            } finally {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
            return new Outcome(process.exitValue(), out(), read(errFile));
        }
    }

    public Sandbox with(String variable, Object value) {
        environment.put(variable, value.toString());
        return this;
    }

    /** For Warpline's own JVM, beside the options that ./check gives it. */
    public Sandbox withJavaOption(String option) {
        return with("WARPLINE_JAVA_OPTIONS", System.getenv().getOrDefault("WARPLINE_JAVA_OPTIONS", "") + " " + option);
    }

    /** A word may be an array of words. */
    public Running start(Object... command) {
        Path out = folder.resolve(".out-" + ++runs);
        Path err = folder.resolve(".err-" + runs);
        ProcessBuilder builder = new ProcessBuilder(words(command).toList())
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().putAll(environment);
        try {
            return new Running(builder.start(), out, err);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Outcome run(Object... command) {
        return start(command).finish();
    }

    public Outcome warpline(Object... arguments) {
        return run(Tools.WARPLINE, arguments);
    }

    /** Records a program that must succeed, with any options before it. */
    public Recorded record(Object... arguments) {
        Path trace = folder.resolve("run-" + (runs + 1) + ".warpline");
        return new Recorded(trace, warpline("-o", trace, arguments).succeeded());
    }

    public Path write(String name, String text) {
        try {
            return Files.writeString(folder.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void await(BooleanSupplier condition, String what) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        for (long asked = System.nanoTime(); !condition.getAsBoolean(); asked = System.nanoTime()) {
            if (asked > deadline) {
                throw new AssertionError("Gave up waiting for " + what);
            }
            // A query of a trace would otherwise keep a core from the program that it waits for.
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10) + 2 * (System.nanoTime() - asked));
        }
    }

    private static Stream<String> words(Object word) {
        return word instanceof Object[] array
                ? Arrays.stream(array).flatMap(Sandbox::words)
                : Stream.of(String.valueOf(word));
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
