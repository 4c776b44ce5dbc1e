package dev.warpline.cli;

import dev.warpline.analysis.Scope;
import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.FilterOptions;
import dev.warpline.cli.options.FormatOption;
import dev.warpline.cli.options.MineOption;
import dev.warpline.report.Report;
import dev.warpline.report.Reports;
import dev.warpline.report.RowOrder;
import dev.warpline.report.Speedups;
import dev.warpline.session.Session;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "report",
        description = "Print a report on a trace: the summary, or one of those that --list names.",
        customSynopsis = "warpline report [OPTIONS] [NAME] TRACE")
final class ReportCommand implements Subcommand {

    @Option(names = "--list", description = "Name the reports.")
    private boolean list;

    @Mixin
    private final FormatOption output = new FormatOption();

    @Mixin
    private final FilterOptions.WithEnd filters = new FilterOptions.WithEnd();

    @Mixin
    private final MineOption mine = new MineOption();

    @Option(
            names = "--sort",
            paramLabel = "COLUMN",
            description = "Order the rows by this field or heading. Add :asc or :desc to choose the way.")
    private @Nullable String sort;

    @Option(names = "--top", paramLabel = "N", description = "Only the first N rows.")
    private int top;

    @Option(names = "--all-frames", description = "Show library frames, and do not fold them into your lines.")
    private boolean allFrames;

    @Option(names = "--bottom-up", description = "Turn `tree` over: callers under what they call.")
    private boolean bottomUp;

    @Option(
            names = "--speedup",
            paramLabel = "NAME=FACTOR",
            description = "For `what-if`: make the kernels that match so many times faster, as in 'gemm*=2'.")
    private List<String> speedups = new ArrayList<>();

    @Mixin
    private final EngineOption engine = new EngineOption();

    @Parameters(arity = "0..2", paramLabel = "[NAME] TRACE", hidden = true)
    private List<String> words = List.of();

    @Override
    public int run(Console console) throws IOException {
        if (list) {
            Reports.printList(output.format, console.out);
            return 0;
        }
        if (words.isEmpty()
                || (words.size() == 1
                        && Reports.named(words.getFirst()).isPresent()
                        && !Files.exists(Path.of(words.getFirst())))) {
            throw new Problem.Usage("No trace was named.", "Write `warpline report [NAME] TRACE`.");
        }
        Scope.Filter filter = filters.filter();
        String name = words.size() == 2 ? words.getFirst() : Reports.DEFAULT.name();
        Report report = Reports.required(name);
        RowOrder order = new RowOrder(sort, top);
        if (engine.isSpark()) {
            return engine.report(report, order, Path.of(words.getLast()), output.format, console);
        }
        Map<String, Double> factors = speedups(report);
        boolean isTable = output.format.isForPeople();
        try (Session session = mine.applyTo(console.traces.open(Path.of(words.getLast())), console::warn)) {
            // The summary has the losses in it, but they must reach a user who sends it elsewhere too.
            if (!(isTable && report.has(Report.Trait.SHOWS_LOSSES) && console.out.columns() > 0)) {
                console.printDiagnostics(session);
            }
            console.progress.countSeconds("Working out the report");
            Scope scope = session.scope(filter);
            List<String> notes = new ArrayList<>();
            Report.Options options = new Report.Options(allFrames, bottomUp, isTable, factors, notes::add, order);
            report.print(scope, options, output.format, console.out);
            console.out.out().flush();
            notes.forEach(console::note);
        }
        return 0;
    }

    private Map<String, Double> speedups(Report report) {
        if (!speedups.isEmpty() && !report.has(Report.Trait.TAKES_SPEEDUPS)) {
            throw new Problem.Usage(
                    "--speedup belongs to the report what-if.", "Write `warpline report what-if TRACE --speedup ...`.");
        }
        return Speedups.parse(speedups);
    }
}
