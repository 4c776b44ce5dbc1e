package dev.warpline.cli;

import dev.warpline.capture.Recovery;
import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.TimeConverter;
import dev.warpline.live.MetricsFile;
import dev.warpline.live.Monitor;
import dev.warpline.live.TerminalDisplay;
import dev.warpline.record.RunningRecordings;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.CommandLines;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "live",
        description = "Watch a running recording: its steps, GPU use, memory, top lines and advice.",
        customSynopsis = "warpline live [OPTIONS] [TRACE|PID]")
final class LiveCommand implements Subcommand {
    private static final Duration MIN_WINDOW = Duration.ofSeconds(1);

    @Parameters(
            arity = "0..1",
            paramLabel = "TRACE|PID",
            description = "A trace, or a process of its program. Leave it out if only one is being recorded.")
    private @Nullable Path target;

    @Option(
            names = "--window",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "How much of the recent past the figures are about, from 1s to 1h (usually 30s).")
    private @Nullable Long windowNs;

    @Option(names = "--once", description = "Show the state now, and end.")
    private boolean once;

    @Option(names = "--metrics-file", paramLabel = "PATH", description = "Write Prometheus's text there instead.")
    private @Nullable Path metricsFile;

    @Override
    public int run(Console console) throws IOException {
        if (windowNs != null && (windowNs < MIN_WINDOW.toNanos() || windowNs > Monitor.MAX_WINDOW.toNanos())) {
            throw new Problem.Usage("--window is out of range.", "Give a time from 1s to 1h.");
        }
        TraceFolder trace = trace(console);
        boolean follows = !once && !Recovery.isFinished(trace);
        Monitor monitor =
                new Monitor(trace, windowNs == null ? Monitor.usualWindow(trace) : Duration.ofNanos(windowNs));
        if (metricsFile != null) {
            try (MetricsFile file = new MetricsFile(metricsFile, trace)) {
                show(monitor, file, follows);
            }
            return 0;
        }
        console.progress.countSeconds("Reading the recording");
        show(monitor, new TerminalDisplay(console.out, follows), follows);
        if (follows) {
            console.tell("The whole run: warpline report " + CommandLines.quoteOne(trace.path()));
        }
        return 0;
    }

    private static void show(Monitor monitor, Monitor.Display display, boolean follows) throws IOException {
        if (follows) {
            monitor.follow(display);
        } else {
            display.show(monitor.read());
        }
    }

    private TraceFolder trace(Console console) throws IOException {
        if (target == null) {
            return RunningRecordings.only();
        }
        if (target.toString().matches("\\d{1,10}") && !Files.exists(target)) {
            return RunningRecordings.of(Long.parseLong(target.toString()));
        }
        // One that is being recorded is left alone.
        return Recovery.isUnfinishedTrace(target)
                ? TraceFolder.open(target)
                : console.traces.open(target).folder();
    }
}
