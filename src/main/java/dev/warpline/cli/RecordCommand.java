package dev.warpline.cli;

import dev.warpline.analysis.Scope;
import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.SettingFlags;
import dev.warpline.doctor.FailedRun;
import dev.warpline.record.ErrorFile;
import dev.warpline.record.Job;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.RecorderUnavailable;
import dev.warpline.record.Recording;
import dev.warpline.report.Diagnostics;
import dev.warpline.report.Report;
import dev.warpline.report.Reports;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Text;
import dev.warpline.session.Session;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.CommandLines;
import dev.warpline.system.Problem;
import dev.warpline.trace.Notice;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "record",
        description = "Run a program, store a trace and print its summary. `record` may be left out.",
        customSynopsis = "warpline [record] [OPTIONS] [--] PROGRAM [ARGS...]")
final class RecordCommand implements Subcommand {

    private static final Duration WAIT_FOR_RANKS = Duration.ofSeconds(3);

    /** A larger job should not hold its machines while one of them sums up. */
    private static final int MAX_RANKS = 16;

    @Mixin
    private final SettingFlags flags = SettingFlags.all();

    @Parameters(arity = "1..*", paramLabel = "PROGRAM", hidden = true)
    private List<String> command = List.of();

    private record Alerting(Terminal err) implements Recording.Listener {
        @Override
        public void started(long pid) {}

        @Override
        public void alert(List<String> lines) {
            err.say("warpline: ", lines.getFirst());
            lines.stream().skip(1).forEach(line -> err.out().println("  " + Text.safe(line)));
            err.out().flush();
        }
    }

    @Override
    public int run(Console console) throws IOException {
        RecordOptions options = flags.load(console).options();
        console.releaseOutput();
        try {
            return record(console, options, command, console.err);
        } catch (RecorderUnavailable e) {
            String reason = command.getFirst() + " runs unrecorded. " + e.getMessage() + " " + e.fix();
            console.err.out().println("warpline: " + Text.safe(reason));
            console.err.out().flush();
            console.launcher().startUnrecorded(options, command);
            return 0;
        }
    }

    static int record(Console console, RecordOptions options, List<String> command, Terminal to) throws IOException {
        Session.startEngine();
        ErrorFile errors = console.launcher().errorFile();
        Recording.Result result =
                Recording.run(console.launcher(), options, command, console.progress, new Alerting(console.err));
        if (result.warning() != null) {
            console.warn(result.warning());
            return result.status();
        }
        if (result.metricsWarning() != null) {
            console.warn(result.metricsWarning());
        }
        if (result.status() != 0) {
            explain(result, errors, console);
        }
        if (!printsSummary(result.trace(), options.quiet, console)) {
            return result.status();
        }
        try (Session session = new Session(result.trace())) {
            sumUp(console, session, options.quiet, to);
        }
        return result.status();
    }

    static void sumUp(Console console, Session session, boolean quiet, Terminal to) {
        if (quiet) {
            Diagnostics.of(session.database())
                    .without("no_gpu")
                    .without(Notice.INTERRUPTED)
                    .without(Notice.DIAGNOSIS)
                    .print(console.err);
        } else {
            console.progress.countSeconds("Summing up");
            Scope scope = session.scope(Scope.Filter.NONE);
            to.out().println();
            Reports.DEFAULT.print(scope, Report.Options.DEFAULT, Output.Format.TABLE, to);
            to.out().println();
            String trace = Text.safe(CommandLines.quoteOne(session.folder().path()));
            to.out().println("More: warpline report lines " + trace);
            to.out().println("      warpline view " + trace);
        }
    }

    /** The program's status must stay its own, whatever becomes of this. */
    private static void explain(Recording.Result result, ErrorFile errors, Console console) {
        try {
            FailedRun.explain(result.trace(), result.exceptions(), errors.added());
        } catch (IOException | Problem e) {
            console.warn("The doctor could not look at the failure: " + e.getMessage());
        }
    }

    /** Of the recorders of one job, only the first rank's does. */
    private static boolean printsSummary(TraceFolder trace, boolean quiet, Console console) throws IOException {
        Job job = Job.of(System.getenv());
        if (job == null || job.rank() != 0) {
            return job == null;
        }
        if (job.size() != Row.NULL && job.size() <= MAX_RANKS && job.awaitOthers(trace, WAIT_FOR_RANKS)) {
            console.traces.open(trace.path()).close();
            return true;
        }
        if (!quiet) {
            console.tell("Once all ranks have ended: warpline report ranks " + CommandLines.quoteOne(trace.path()));
        }
        return false;
    }
}
