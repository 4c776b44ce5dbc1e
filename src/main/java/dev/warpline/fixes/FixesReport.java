package dev.warpline.fixes;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.advice.Candidate;
import dev.warpline.fixes.Trial.Measured;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Page;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Text;
import dev.warpline.report.output.Unit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows what each change did, and the lines to paste. */
public final class FixesReport {
    public static final List<Column> COLUMNS = List.of(
            new Column("change", "", Unit.TEXT, false),
            new Column("step_ns", "Step", Unit.DURATION, false),
            new Column("noise_ns", "±", Unit.DURATION, false),
            new Column("speedup", "", Unit.ID, false),
            new Column("", "Speed-up", Unit.ID, false),
            new Column("peak_bytes", "Peak memory", Unit.BYTES, true),
            new Column("result_difference", "", Unit.ID, false),
            new Column("", "Loss moved", Unit.ID, true),
            new Column("start_up_ns", "Start-up", Unit.DURATION, true),
            new Column("verdict", "Verdict", Unit.TEXT, false),
            new Column("", "Change", Unit.TEXT, false),
            new Column("fix", "", Unit.TEXT, false),
            new Column("best", "", Unit.ID, false),
            new Column("detail", "", Unit.TEXT, false));

    private final Search.Findings findings;
    private final String method;

    FixesReport(Search.Findings findings, String method) {
        this.findings = findings;
        this.method = method;
    }

    void print(Output.Format format, Terminal terminal) {
        if (!format.isForPeople()) {
            table(format.open(COLUMNS, terminal));
            return;
        }
        Page page = Page.of(format, terminal);
        page.lead(lead());
        page.prose(method);
        page.heading("Measured", "");
        table(page.table(COLUMNS));
        if (findings.tried().stream().anyMatch(this::addsChangesForNothing)) {
            page.prose("The rows above the chosen one need more changes, and gain no more than the noise by them.");
        }
        List<Result> explained = findings.tried().stream()
                .filter(result -> !result.detail().isEmpty())
                .toList();
        if (!explained.isEmpty()) {
            page.heading("What went wrong", "");
            explained.forEach(result -> page.prose(Result.name(result.changes()) + ": " + result.detail()));
        }
        paste("Lines to paste", findings.best().changes(), page);
        paste("Also faster alone", findings.otherWinners(), page);
    }

    private boolean addsChangesForNothing(Result result) {
        return result.verdict() == Verdict.FASTER && speedup(result) > speedup(findings.best());
    }

    private String lead() {
        Result best = findings.best();
        String before = Figures.time(findings.baseline().timing().stepNs());
        if (findings.tried().isEmpty()) {
            return "A step takes " + before
                    + ", and the trace supports no candidate. Add your own with --candidate-env.";
        }
        return best.changes().isEmpty()
                ? "A step takes " + before + ", and no change made it faster."
                : times(speedup(best)) + " faster with " + Result.name(best.changes()) + ": a step goes from " + before
                        + " to " + Figures.time(best.timing().stepNs()) + ".";
    }

    private static void paste(String title, List<Candidate> changes, Page page) {
        if (changes.isEmpty()) {
            return;
        }
        page.heading(title, "");
        page.verbatim(terminal -> changes.forEach(change -> {
            terminal.out()
                    .println(Text.safe("# " + change.name()) + (change.changesResults() ? " (changes rounding)" : ""));
            change.fix().lines().map(Text::safe).forEach(terminal.out()::println);
        }));
    }

    private void table(Output output) {
        Stream.concat(Stream.of(findings.baseline()), findings.tried().stream())
                .map(this::cells)
                .forEach(output::row);
        output.end();
    }

    private List<@Nullable Object> cells(Result result) {
        Measured measured = result.trial() instanceof Measured one ? one : null;
        double difference = result.resultDifference();
        return Arrays.<@Nullable Object>asList(
                Result.name(result.changes()),
                whole(result.timing().stepNs()),
                measured == null ? null : whole(measured.timing().noiseNs()),
                measured == null ? null : speedup(result),
                measured == null ? null : times(speedup(result)),
                measured == null ? null : whole(measured.facts().get("peak_bytes")),
                Double.isFinite(difference) ? difference : null,
                Double.isFinite(difference) ? String.format(Locale.ROOT, "%.3f%%", 100 * difference) : null,
                measured == null ? null : measured.startUpNs(),
                result.verdict().label(),
                Result.name(result.changes()),
                result.changes().isEmpty() ? null : result.fix(),
                result.equals(findings.best()),
                result.detail().isEmpty() ? null : result.detail());
    }

    private double speedup(Result result) {
        return findings.baseline().timing().stepNs() / result.timing().stepNs();
    }

    private static String times(double factor) {
        return String.format(Locale.ROOT, "%.2f×", factor);
    }

    private static @Nullable Long whole(double value) {
        return Double.isFinite(value) ? Math.round(value) : null;
    }
}
