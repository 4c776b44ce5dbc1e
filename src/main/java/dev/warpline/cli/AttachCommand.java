package dev.warpline.cli;

import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.TimeConverter;
import dev.warpline.record.watch.RunningJob;
import dev.warpline.session.Session;
import dev.warpline.session.Traces;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "attach",
        description = "Record a window of a running job that was started with --standby or --duty.",
        customSynopsis = "warpline attach [OPTIONS] PID")
final class AttachCommand implements Subcommand {
    private static final long MIN_DURATION_NS = 200_000_000;
    private static final long MAX_DURATION_NS = 24 * 3_600_000_000_000L;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "How long to record (default 10s).")
    private long durationNs = 10_000_000_000L;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "PATH",
            description = "The trace to make (default attach-PID-1.warpline).")
    private @Nullable Path output;

    @Option(
            names = {"-f", "--force"},
            description = "Replace the trace if it exists.")
    private boolean overwrite;

    @Option(
            names = {"-q", "--quiet"},
            description = "Print no summary. Losses are still told.")
    private boolean quiet;

    @Parameters(paramLabel = "PID", description = "Any process of the job, or the one that started it.")
    private long pid;

    @Override
    public int run(Console console) throws IOException {
        if (durationNs < MIN_DURATION_NS || durationNs > MAX_DURATION_NS) {
            throw new Problem.Usage("--duration is out of range.", "Give 200ms to 24h.");
        }
        RunningJob job = RunningJob.of(pid);
        Path out = output != null ? output : firstFreeName();
        Traces.checkNew(out, overwrite, job.trace());
        Session.startEngine();
        job.record(
                durationNs,
                console.progress,
                parts -> console.traces.merge(parts, out, overwrite).close());
        try (Session session = console.traces.open(out)) {
            RecordCommand.sumUp(console, session, quiet, console.out);
        }
        return 0;
    }

    private Path firstFreeName() {
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> Path.of("attach-" + pid + "-" + number + ".warpline"))
                .filter(path -> !Files.exists(path, LinkOption.NOFOLLOW_LINKS))
                .findFirst()
                .orElseThrow();
    }
}
