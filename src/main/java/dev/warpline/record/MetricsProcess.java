package dev.warpline.record;

import dev.warpline.store.TraceFolder;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs {@code warpline live --metrics-file} beside a recording. Whatever befalls that process, the recorder goes on. */
final class MetricsProcess {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final String JAVA_OPTIONS = "-Xmx512m -XX:ActiveProcessorCount=1 -XX:TieredStopAtLevel=1 ";

    private @Nullable Process process;
    private String failure = "";

    /** Does nothing for no file. The process ends by itself when the recording does. */
    MetricsProcess(@Nullable Path file, TraceFolder trace) {
        if (file == null) {
            return;
        }
        ProcessBuilder builder = new ProcessBuilder(
                Platform.installation().resolve("bin/warpline").toString(),
                "live",
                "--metrics-file=" + file.toAbsolutePath(),
                trace.path().toAbsolutePath().toString());
        // A program named live would be profiled instead.
        builder.environment().remove("PATH");
        builder.environment().merge("WARPLINE_JAVA_OPTIONS", JAVA_OPTIONS, (given, own) -> own + given);
        try {
            process = builder.redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
        } catch (IOException e) {
            failure = Problem.reason(e) + ".";
        }
    }

    /** Waits for the last metrics of a finished trace, and gives a warning if the file was not kept up. */
    @Nullable
    String finish() {
        // A rank's process goes on for the other ranks, or has left the file to one of theirs.
        if (process != null && Job.of(System.getenv()) == null) {
            try {
                if (process.waitFor(PATIENCE) && process.exitValue() != 0) {
                    String said =
                            process.errorReader().lines().map(String::strip).collect(Collectors.joining(" "));
                    failure = said.isEmpty() ? "Its process was killed." : said.replaceFirst("^warpline: ", "");
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
        return failure.isEmpty() ? null : "The metrics file was not kept up to date. " + failure;
    }
}
