package dev.warpline.cli;

import dev.warpline.analysis.Scope;
import dev.warpline.capture.CommandLines;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.Recording;
import dev.warpline.report.Output;
import dev.warpline.report.Remarks;
import dev.warpline.report.Report;
import dev.warpline.report.Reports;
import dev.warpline.report.Terminal;
import dev.warpline.report.Text;
import dev.warpline.store.Database;
import dev.warpline.trace.Problem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "record",
        description = "Run a program, store a trace and print its summary. `record` may be left out.",
        customSynopsis = "warpline [record] [OPTIONS] [--] PROGRAM [ARGS...]",
        sortOptions = false)
final class RecordCommand implements Callable<Integer> {
    private static final int MAX_SAMPLE_RATE = 2000;

    private final Session session;

    @Mixin
    final Destination destination = new Destination();

    @Option(
            names = "--profile-from-start",
            paramLabel = "on|off",
            description = "off: record only between cudaProfilerStart and cudaProfilerStop.")
    private Switch profileFromStart = Switch.ON;

    @Option(
            names = "--delay",
            paramLabel = "TIME",
            converter = Amounts.Time.class,
            description = "Start recording after this long, such as 2s or 500ms.")
    private long delayNs;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            converter = Amounts.Time.class,
            description = "Stop recording after this long. The program runs on.")
    private long durationNs;

    @Option(names = "--sample-rate", paramLabel = "HZ", description = "CPU samples a second (default 100).")
    private int sampleRate = new RecordOptions().sampleRate;

    @Option(names = "--no-samples", description = "Do not sample the CPU.")
    private boolean noSamples;

    @Option(names = "--no-stacks", description = "Take no stacks on GPU calls.")
    private boolean noStacks;

    @Option(names = "--native-stacks", description = "Add C and C++ frames to the script frames of GPU calls.")
    private boolean nativeStacks;

    @Option(
            names = "--all-calls",
            description = "Record every CUDA call, not only those that launch, wait or allocate.")
    private boolean allCalls;

    @Option(names = "--cupti", paramLabel = "FILE", description = "The libcupti.so to use.")
    private @Nullable Path cupti;

    @Option(
            names = "--capture-dir",
            paramLabel = "DIR",
            description = "A local folder for records on their way to the trace (default $TMPDIR or /tmp).")
    private @Nullable Path captureFolder;

    @Option(
            names = "--capture-limit",
            paramLabel = "SIZE",
            converter = Amounts.Size.class,
            description = "The most that one process may hold there, from 1M to 1G (the default).")
    private long captureLimit = RecordOptions.MAX_CAPTURE_BYTES;

    @Parameters(arity = "1..*", paramLabel = "PROGRAM", hidden = true)
    private List<String> command = List.of();

    private enum Switch {
        ON,
        OFF
    }

    /** The options that `demo` has too. */
    static final class Destination {
        @Option(
                names = {"-o", "--output"},
                paramLabel = "PATH",
                description = "The trace to make (default NAME-1.warpline).")
        @Nullable
        Path output;

        @Option(
                names = {"-f", "--force"},
                description = "Replace the trace if it exists.")
        boolean overwrite;

        @Option(
                names = {"-q", "--quiet"},
                description = "Print no summary. Losses and failures are still told.")
        boolean quiet;
    }

    RecordCommand(Session session) {
        this.session = session;
    }

    @Override
    public Integer call() throws IOException {
        if (sampleRate < 1 || sampleRate > MAX_SAMPLE_RATE) {
            throw new Problem.Usage(
                    "--sample-rate " + sampleRate + " is out of range.",
                    "Give 1 to " + MAX_SAMPLE_RATE + ", or --no-samples.");
        }
        if (captureLimit < 1 << 20 || captureLimit > RecordOptions.MAX_CAPTURE_BYTES) {
            throw new Problem.Usage("--capture-limit is out of range.", "Give 1M to 1G.");
        }
        if (noStacks && nativeStacks) {
            throw new Problem.Usage("--no-stacks and --native-stacks contradict each other.", "Give one of them.");
        }
        RecordOptions options = new RecordOptions();
        options.profileFromStart = profileFromStart == Switch.ON;
        options.delayNs = delayNs;
        options.durationNs = durationNs;
        options.sampleRate = noSamples ? 0 : sampleRate;
        options.stacks = !noStacks;
        options.nativeStacks = nativeStacks;
        options.allCalls = allCalls;
        options.cupti = cupti;
        options.captureFolder = captureFolder;
        options.captureLimitBytes = captureLimit;
        session.releaseOutput();
        return record(session, destination, options, command, session.err);
    }

    static int record(
            Session session, Destination destination, RecordOptions options, List<String> command, Terminal to)
            throws IOException {
        options.output = destination.output;
        options.overwrite = destination.overwrite;
        CompletableFuture<Database> engine = Traces.startEngine();
        Recording.Result result = Recording.run(session.launcher(), options, command, session.progress, _ -> {});
        if (result.warning() != null) {
            session.err.say("warning: ", result.warning());
            return result.status();
        }
        try (Database database = Traces.await(engine).attach(result.trace())) {
            if (destination.quiet) {
                Remarks.of(database).without("no_gpu").print(session.err);
            } else {
                session.progress.countSeconds("Summing up");
                Scope scope = Scope.of(database, Scope.Filter.NONE);
                to.out().println();
                Reports.print(Reports.ALL.getFirst(), scope, Report.Options.DEFAULT, Output.Format.TABLE, to);
                to.out().println();
                to.out()
                        .println("More: warpline report lines "
                                + Text.safe(CommandLines.quote(
                                        List.of(result.trace().path().toString()))));
            }
        }
        return result.status();
    }
}
