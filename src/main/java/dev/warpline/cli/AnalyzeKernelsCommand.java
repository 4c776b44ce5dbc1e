package dev.warpline.cli;

import dev.warpline.analysis.Scope;
import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.FormatOption;
import dev.warpline.cli.options.SettingFlags;
import dev.warpline.cli.options.TimeConverter;
import dev.warpline.counters.AnalyzeKernels;
import dev.warpline.importers.ncu.Ncu;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.settings.Settings;
import dev.warpline.report.Report;
import dev.warpline.report.Reports;
import dev.warpline.session.Session;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.CommandLines;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "analyze-kernels",
        description = "Read hardware counters and stalls of the heaviest kernels, with Nsight Compute.",
        customSynopsis = "warpline analyze-kernels [OPTIONS] [TRACE] -- PROGRAM [ARGS...]",
        preprocessor = AnalyzeKernelsCommand.Program.class)
final class AnalyzeKernelsCommand implements Subcommand {
    @Option(
            names = {"-k", "--kernel"},
            paramLabel = "PATTERN",
            description = "Only kernels whose names match this regular expression. May be repeated.")
    private List<Pattern> kernels = new ArrayList<>();

    @Option(names = "--top", paramLabel = "N", description = "At most this many kernels (default 6).")
    private int top = 6;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "PATH",
            description = "With no TRACE, where to put the new one.")
    private @Nullable Path newTrace;

    @Option(
            names = {"-f", "--force"},
            description = "Let -o replace a trace.")
    private boolean force;

    @Option(
            names = "--record-for",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "With no TRACE, end the recorded run this long after its first GPU call (default 1m).")
    private long recordNs = Duration.ofMinutes(1).toNanos();

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "The most that the run under ncu may take (default 10m).")
    private long timeoutNs = Duration.ofMinutes(10).toNanos();

    @Option(
            names = "--ncu",
            paramLabel = "PATH",
            description = "The ncu to use (default: on PATH, or in the CUDA toolkit).")
    private @Nullable Path ncu;

    @Option(names = "--ncu-report", paramLabel = "FILE", description = "Keep ncu's own report too, for its viewer.")
    private @Nullable Path export;

    @Mixin
    private final FormatOption output = new FormatOption();

    @Parameters(arity = "0..*", paramLabel = "TRACE", hidden = true)
    private List<Path> traces = List.of();

    private List<String> command = List.of();

    /** Takes the words after {@code --}, where picocli would not tell them from the trace. */
    static final class Program implements IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> words, CommandSpec spec, ArgSpec none, Map<String, Object> info) {
            // The first word is on top.
            List<String> program = words.subList(0, words.lastIndexOf("--") + 1);
            ((AnalyzeKernelsCommand) spec.userObject()).command =
                    program.reversed().stream().skip(1).toList();
            program.clear();
            return false;
        }
    }

    @Override
    public int run(Console console) throws IOException {
        check(console);
        Path trace;
        try (AnalyzeKernels analysis =
                new AnalyzeKernels(request(), activity -> tell(console, activity), console::warn)) {
            Session.startEngine();
            trace = traces.isEmpty()
                    ? analysis.record(settings(console), recordNs).path()
                    : traces.getFirst();
            if (traces.isEmpty()) {
                console.tell("The trace is " + CommandLines.quoteOne(trace) + ".");
            }
            try (Session session = console.open(trace)) {
                analysis.addCounters(session);
            }
        }
        List<String> verdicts = new ArrayList<>();
        try (Session session = new Session(TraceFolder.open(trace))) {
            Report.Options options = Report.Options.of(output.format.isForPeople(), verdicts::add);
            Reports.required("counters").print(session.scope(Scope.Filter.NONE), options, output.format, console.out);
        }
        console.out.out().flush();
        verdicts.forEach(console::note);
        console.tell("More: warpline report stalls " + CommandLines.quoteOne(trace));
        console.tell("      warpline report advice " + CommandLines.quoteOne(trace));
        return 0;
    }

    private static void tell(Console console, String activity) {
        console.tell(activity);
        console.progress.countSeconds("Running");
    }

    private AnalyzeKernels.Request request() {
        Optional<Ncu> found = ncu == null ? Ncu.find(System.getenv()) : Optional.of(new Ncu(ncu.toAbsolutePath()));
        return new AnalyzeKernels.Request(found, command, kernels, top, timeoutNs, export);
    }

    private RecordOptions settings(Console console) {
        RecordOptions options = SettingFlags.fromFiles(Settings.FileUse.ALL, console);
        options.output = newTrace == null ? options.output : newTrace;
        options.overwrite |= force;
        return options;
    }

    private void check(Console console) {
        if (Platform.IS_WINDOWS || Platform.IS_MAC) {
            throw new Problem(
                    "analyze-kernels works on Linux only.",
                    "Run ncu yourself, and open its report with `warpline report counters`.");
        }
        if (command.isEmpty() || traces.size() > 1) {
            throw new Problem.Usage("The program to run must come after --.", hint(console));
        }
        if (top < 1 || recordNs <= 0 || timeoutNs <= 0) {
            throw new Problem.Usage(
                    "--top, --record-for and --timeout must be above 0.", "Write them like --top 3 --timeout 5m.");
        }
        if (ncu != null && !(Files.isRegularFile(ncu) && Files.isExecutable(ncu))) {
            throw new Problem.Usage(ncu + " is not a program.", "Give --ncu the path of Nsight Compute's ncu.");
        }
        if (export != null
                && (Files.exists(export)
                        || !Files.isWritable(export.toAbsolutePath().resolveSibling("")))) {
            throw new Problem.Usage(
                    export + " exists already, or can't be written.", "Give --ncu-report another name.");
        }
        if (!traces.isEmpty()) {
            checkTrace(traces.getFirst());
        }
    }

    private void checkTrace(Path trace) {
        if (newTrace != null) {
            throw new Problem.Usage("-o names a new trace, and " + trace + " was given.", "Leave one of them out.");
        }
        if (Files.exists(trace) && !(TraceFolder.isTrace(trace) && Files.isWritable(trace))) {
            throw new Problem(
                    "Counters are added to the trace, and " + trace
                            + " is no folder of Warpline's that you can write to.",
                    "Make one with `warpline merge " + CommandLines.quoteOne(trace) + " -o NEW.warpline`.");
        }
    }

    /** A trace may come from anyone, so its command is only shown. */
    private String hint(Console console) {
        String general = "Write it like `warpline analyze-kernels [TRACE] -- python train.py`.";
        if (traces.size() != 1 || !TraceFolder.isTrace(traces.getFirst())) {
            return general;
        }
        try (Session session = console.traces.open(traces.getFirst())) {
            return session
                    .database()
                    .list(
                            "SELECT command FROM processes WHERE command <> '' ORDER BY start_ns LIMIT 1",
                            row -> row.textOrEmpty(1))
                    .stream()
                    .map(stored -> "The trace says that it was recorded from: " + stored)
                    .findFirst()
                    .orElse(general);
        }
    }
}
