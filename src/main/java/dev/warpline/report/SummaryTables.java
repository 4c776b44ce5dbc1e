package dev.warpline.report;

import static dev.warpline.analysis.Figures.count;
import static dev.warpline.analysis.Figures.time;

import dev.warpline.analysis.Scope;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Page;
import dev.warpline.report.output.Unit;
import dev.warpline.store.Values;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;

/** The middle of the first screen: where the time of a step goes or, with no main loop, that of the run. */
public final class SummaryTables {
    private static final int TOP_LINES = 5;
    private static final int TOP_STEP_LINES = 4;
    private static final int TOP_WORK = 5;
    private static final int TOP_COPIES = 3;
    private static final int TOP_FUNCTIONS = 3;
    private static final int TOP_START_UP = 2;

    private final Scope scope;
    private final Summary summary;
    private final Page page;
    private final int top;
    /** Advice takes its room from the tables. */
    private final int fewer;

    /** @param top the length of each table, or 0 for what fits a screen */
    SummaryTables(Scope scope, Summary summary, Page page, int top) {
        this.scope = scope;
        this.summary = summary;
        this.page = page;
        this.top = top;
        fewer = Math.min(summary.advice().size(), 2);
    }

    void print() {
        StepSummary step = StepSummary.of(scope, summary.phases());
        if (step == null) {
            run();
        } else {
            step(step);
        }
    }

    private void run() {
        List<String> startUp = summary.startUp().stream()
                .limit(TOP_START_UP)
                .map(SummaryTables::timed)
                .toList();
        SplitBars bars = new SplitBars(summary.wall().split(), summary.span().length(), startUp);
        if (bars.isKnown()) {
            page.heading("Wall time", "");
            page.verbatim(bars::print);
        }
        Reports.notes("serving", scope).forEach(page::prose);
        List<Values> lines = OwnLines.of(scope);
        table("Your lines", Summary.LINES, lines, TOP_LINES, Set.of("bytes", "backward_ns"));
        boolean hasOperators = operators("Where the GPU's time goes", "summary/run-operators", summary.workNs());
        boolean isOpened = openUp(lines, row -> row.numberOrZero("gpu_ns") + row.numberOrZero("cpu_ns"), hasOperators);
        if (!hasOperators) {
            table(
                    "Kernels",
                    Summary.KERNELS,
                    summary.kernels(),
                    TOP_WORK - (isOpened ? 2 : fewer),
                    Set.of("min_ns", "max_ns"));
        }
        table("Copies", Summary.COPIES, summary.copies(), TOP_COPIES - (isOpened ? 2 : fewer), Set.of());
    }

    private void step(StepSummary step) {
        List<String> outside = step.outside().stream()
                .filter(row ->
                        row.numberOrZero("total_ns") * 20 > summary.span().length())
                .map(SummaryTables::timed)
                .toList();
        if (!outside.isEmpty()) {
            page.prose("Outside the steps: " + String.join(", ", outside));
        }
        long counted = Objects.requireNonNull(summary.phases()).countedSteps();
        page.heading(
                "A step " + step.bottleneck().words + ": " + time(step.stepNs()),
                step.seenSteps() < counted ? "(estimated from " + count(step.seenSteps(), "step") + ")" : "");
        if (!step.facts().isEmpty()) {
            page.prose(String.join(" ", step.facts()));
        }
        page.verbatim(new SplitBars(step.split(), step.stepNs(), List.of())::print);
        String inStep = ", in a step" + (step.devices() > 1 ? ", over all devices and processes" : "");
        table("Your lines" + inStep, StepSummary.LINES, step.lines(), TOP_STEP_LINES, Set.of());
        long workNs = step.work().stream()
                .mapToLong(row -> row.numberOrZero("total_ns"))
                .sum();
        boolean hasOperators = operators("The GPU's time" + inStep, "summary/step-operators", workNs);
        if (!hasOperators) {
            table("Kernels and copies" + inStep, StepSummary.WORK, step.work(), TOP_WORK - fewer, Set.of());
        }
        openUp(step.lines(), row -> row.numberOrZero("gpu_ns") + row.numberOrZero("idle_ns"), hasOperators);
    }

    /** In place of the kernels, if operators have most of their time. */
    private boolean operators(String title, String file, long workNs) {
        if (scope.database().number("SELECT count(*) FROM operators") == 0) {
            return false;
        }
        Report report = SqlReport.named(file);
        List<Values> rows = report.values(scope);
        boolean haveMost =
                2 * rows.stream().mapToLong(row -> row.numberOrZero("gpu_ns")).sum() > workNs;
        if (haveMost) {
            table(title, report, rows, TOP_WORK + 1 - fewer, Set.of());
        }
        return haveMost;
    }

    /** A line that holds most of the time is shown by the library's functions, unless operators have shown it already. */
    private boolean openUp(List<Values> lines, ToLongFunction<Values> weight, boolean hasOperators) {
        Values line = lines.stream().max(Comparator.comparingLong(weight)).orElse(null);
        if (line == null
                || 2 * weight.applyAsLong(line)
                        <= lines.stream().mapToLong(weight).sum()) {
            return false;
        }
        boolean isOnGpu = 2 * line.numberOrZero("gpu_ns") > weight.applyAsLong(line);
        if (isOnGpu && hasOperators) {
            return false;
        }
        String order = isOnGpu ? "gpu_ns" : "cpu_ns";
        Report report = SqlReport.named("summary/inside-lines");
        List<Values> rows = report.values(scope).stream()
                .filter(row -> Objects.equals(row.text("file"), line.text("file"))
                        && row.number("line") == line.number("line"))
                .filter(row -> row.numberOrZero(order) > 0)
                .sorted(Comparator.comparingLong(row -> -row.numberOrZero(order)))
                .toList();
        // One function says no more than the line does.
        if (rows.size() > 1) {
            table("Inside " + line.text("place") + ", in the whole run", report, rows, TOP_FUNCTIONS, Set.of());
        }
        return rows.size() > 1;
    }

    private static String timed(Values row) {
        return Unit.TEXT.show(row.value("label")) + " " + time(row.number("total_ns"));
    }

    private void table(String title, Report report, List<Values> rows, int fitting, Set<String> hidden) {
        table(page, title, report, rows, top > 0 ? top : fitting, hidden);
    }

    /** The first rows of a report, under a heading and without some of its columns. */
    public static void table(Page page, String title, Report report, List<Values> rows, int most, Set<String> hidden) {
        if (rows.isEmpty()) {
            return;
        }
        page.heading(title, most, rows.size());
        List<Column> columns = report.columns().stream()
                .map(column -> hidden.contains(column.name()) ? Column.data(column.name(), column.unit()) : column)
                .toList();
        Output table = page.table(columns);
        rows.stream().limit(most).map(report::cells).forEach(table::row);
        table.end();
    }
}
