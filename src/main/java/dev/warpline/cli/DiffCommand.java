package dev.warpline.cli;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.diff.Comparison;
import dev.warpline.analysis.diff.Gate;
import dev.warpline.analysis.diff.Measures;
import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.FilterOptions;
import dev.warpline.cli.options.FormatOption;
import dev.warpline.cli.options.MineOption;
import dev.warpline.report.DiffReport;
import dev.warpline.report.DiffSentences;
import dev.warpline.report.Estimates;
import dev.warpline.report.GateFinding;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Page;
import dev.warpline.session.Session;
import dev.warpline.system.Problem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "diff",
        description = "Say what changed from one run to another, and whether that is more than noise.",
        customSynopsis = {"warpline diff [OPTIONS] A B", "       warpline diff [OPTIONS] A... --vs B..."})
final class DiffCommand implements Subcommand {
    private static final int REGRESSION = 3;

    @Option(
            names = "--fail-over",
            paramLabel = "PERCENT",
            description = "Exit with 3 if B is slower by more than this, such as 5%%, and by more than the noise,"
                    + " or if it ended worse.")
    private @Nullable String failOver;

    @Option(
            names = "--fail-memory-over",
            paramLabel = "PERCENT",
            description = "Exit with 3 if B's peak of memory is higher by more than this.")
    private @Nullable String failMemoryOver;

    @Option(names = "--vs", arity = "1..*", paramLabel = "B", description = "Repeated runs of B, after those of A.")
    private List<Path> repeated = new ArrayList<>();

    @Mixin
    private final FilterOptions.WithEnd filters = new FilterOptions.WithEnd();

    @Mixin
    private final MineOption mine = new MineOption();

    @Mixin
    private final FormatOption output = new FormatOption();

    @Parameters(paramLabel = "TRACE", hidden = true)
    private List<Path> traces = new ArrayList<>();

    @Override
    public int run(Console console) {
        if (repeated.isEmpty() ? traces.size() != 2 : traces.isEmpty()) {
            throw new Problem.Usage(
                    "A comparison needs two sides.",
                    "Write `warpline diff A B`, or `warpline diff A1 A2 A3 --vs B1 B2 B3` for repeated runs.");
        }
        Double timeLimit = share("--fail-over", failOver);
        Double memoryLimit = share("--fail-memory-over", failMemoryOver);
        Comparison comparison = repeated.isEmpty()
                ? Comparison.of(measure(console, traces.subList(0, 1)), measure(console, traces.subList(1, 2)))
                : Comparison.of(measure(console, traces), measure(console, repeated));
        List<GateFinding> findings = GateFinding.of(comparison, timeLimit, memoryLimit);
        DiffReport.print(comparison, output.format, console.out);
        if (!findings.isEmpty() && output.format == Output.Format.MARKDOWN) {
            Page page = Page.of(output.format, console.out);
            page.heading("Gate", GateFinding.anyFails(findings) ? "(failed)" : "");
            findings.forEach(finding -> page.prose(finding.sentence()));
        }
        console.out.out().flush();
        DiffSentences.noiseNote(comparison).ifPresent(console::note);
        findings.stream()
                .filter(finding -> finding.result() != Gate.Result.PASSED)
                .forEach(finding ->
                        console.err.say(finding.result().fails() ? "regression: " : "note: ", finding.sentence()));
        return GateFinding.anyFails(findings) ? REGRESSION : 0;
    }

    private static @Nullable Double share(String flag, @Nullable String percentage) {
        if (percentage != null && !percentage.matches("\\d{1,6}(\\.\\d{1,6})?%")) {
            throw new Problem.Usage(flag + " " + percentage + " is not a percentage.", "Write it like 5%.");
        }
        return percentage == null ? null : Double.parseDouble(percentage.replace("%", "")) / 100;
    }

    private List<Measures> measure(Console console, List<Path> runs) {
        Scope.Filter filter = filters.filter();
        List<Measures> measures = new ArrayList<>();
        for (Path run : runs) {
            try (Session session = console.open(run, opened -> mine.applyTo(opened, console::warn))) {
                console.progress.countSeconds("Measuring " + run);
                Scope scope = session.scope(filter);
                measures.add(Measures.of(scope));
                Estimates.note(scope).ifPresent(note -> console.note(run + ": " + note));
            }
        }
        return measures;
    }
}
