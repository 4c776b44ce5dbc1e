package dev.warpline.report;

import dev.warpline.analysis.Failure;
import dev.warpline.analysis.Sampling;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.WallSplit;
import dev.warpline.analysis.graph.Catalog;
import dev.warpline.analysis.graph.RecordingCost;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Unit;
import dev.warpline.store.Database;
import dev.warpline.store.Values;
import dev.warpline.system.Background;
import dev.warpline.system.Words;
import dev.warpline.trace.GpuOp;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The facts of the first screen. Its tables are rows of their own reports, so that the two can't disagree. */
public record Summary(
        String command,
        List<Failure> failures,
        MemoryScreen memory,
        List<String> devices,
        Span span,
        boolean onlyTotals,
        WallSplit wall,
        Sampling sampling,
        @Nullable Phases phases,
        List<Values> kernels,
        List<Values> copies,
        List<Values> startUp,
        long recordingCostNs,
        List<Recommendation> advice,
        Diagnostics diagnostics) {

    static final Report REPORT = Report.of(
                    "summary",
                    "Where did the time go?",
                    10,
                    List.of(
                            Column.of("section", "Section", Unit.TEXT),
                            Column.of("name", "Name", Unit.TEXT),
                            Column.of("value", "Value", Unit.ID),
                            Column.of("unit", "Unit", Unit.TEXT)),
                    (scope, _, rows) -> of(scope).facts(lines(scope), rows))
            .withScreen((scope, options, page) -> new SummaryScreen(of(scope), page)
                    .print(scope, options.order().top()))
            .with(
                    Report.Trait.SHOWS_LOSSES,
                    Report.Trait.ROWS_FOR_PROGRAMS,
                    Report.Trait.SCREEN_TAKES_TOP,
                    Report.Trait.READS_TOTALS);

    public static final Report LINES = OwnLines.REPORT;
    public static final Report KERNELS = SqlReport.named("kernels");
    public static final Report COPIES = SqlReport.named("copies");
    public static final int TOP_ADVICE = 3;

    private static final int TOP = 5;

    /** The first program, or what it finally became by exec. */
    private static final String COMMAND = "SELECT (SELECT command " + Catalog.FIRST_PROCESS + ")";

    private static final String DEVICES = """
            SELECT if(n > 1, n || ' × ', '') || name FROM (
              SELECT name, count(DISTINCT coalesce(uuid, device::VARCHAR)) AS n FROM devices
              WHERE name <> '' AND (process, device) IN (
                SELECT (process, device) FROM op_kinds UNION ALL SELECT (process, device) FROM unfinished_work)
              GROUP BY name) ORDER BY name""";

    /** A row of its CSV or JSON. */
    private record Fact(
            String section, @Nullable String name, @Nullable Object value, String unit) {}

    public static Summary of(Scope scope) {
        Database database = scope.database();
        // Every recording waits for this, so the pass over the graphs runs beside the other queries.
        try (Background background = new Background()) {
            Supplier<WallSplit> wall = background.start(() -> WallSplit.of(scope));
            String command = command(database);
            List<Failure> failures = Failure.of(database);
            Diagnostics diagnostics = Diagnostics.of(database).withHang(scope).withEstimates(scope);
            List<String> devices = database.list(DEVICES, row -> row.textOrEmpty(1));
            List<Values> kernels = KERNELS.values(scope);
            List<Values> copies = COPIES.values(scope).stream()
                    .filter(row -> !GpuOp.MEMSET.equals(row.text("kind")))
                    .toList();
            List<Values> startUp = SqlReport.named("compile").values(scope).stream()
                    .filter(row -> row.value("total_ns") != null)
                    .toList();
            long cost = RecordingCost.of(scope);
            return new Summary(
                    command,
                    failures,
                    MemoryScreen.of(scope, !failures.isEmpty()),
                    devices,
                    scope.span(),
                    Span.isUnknown(database),
                    wall.get(),
                    scope.sampling(),
                    Phases.of(scope),
                    kernels,
                    copies,
                    startUp,
                    cost,
                    AdviceReport.findings(scope),
                    diagnostics);
        }
    }

    static String command(Database database) {
        return database.list(COMMAND, row -> row.textOrEmpty(1)).getFirst();
    }

    /** In the whole run, traced or not. */
    public long busyNs() {
        return Math.min(sampling.scaled(wall.busyNs()), Math.max(wall.busyNs(), span.length()));
    }

    /** The time that totals of GPU work stand for. It is 0 if none was traced. */
    public long gpuSpanNs() {
        return sampling.hasGaps() && !sampling.isRandom() ? sampling.tracedNs() : span.length();
    }

    /** What lies outside a few windows is neither start-up nor exit. */
    public boolean knowsPhases() {
        return !sampling.hasGaps() || sampling.bySteps();
    }

    public long kernelCount() {
        return kernels.stream().mapToLong(row -> row.numberOrZero("count")).sum();
    }

    /** The time of all kernels and copies. */
    long workNs() {
        return Stream.concat(kernels.stream(), copies.stream())
                .mapToLong(row -> row.numberOrZero("total_ns"))
                .sum();
    }

    /** The user's lines in the whole run, which a screen about the steps does without. */
    public static List<Values> lines(Scope scope) {
        return OwnLines.of(scope);
    }

    private void facts(List<Values> lines, Consumer<Record> rows) {
        runFacts(rows);
        memory.verdict().forEach(sentence -> rows.accept(new Fact("memory", sentence, 1, "count")));
        if (!onlyTotals) {
            wall.split().forEach((part, time) -> rows.accept(new Fact("wall", Words.of(part), time, "ns")));
        }
        top("line_gpu", lines, "location", "gpu_ns", rows);
        top("line_cpu", lines, "location", "cpu_ns", rows);
        top("kernel", kernels, "name", "total_ns", rows);
        top("start_up", startUp, "name", "total_ns", rows);
        for (Values copy : copies) {
            String name = (copy.text("operation") + " " + copy.textOrEmpty("memory")).strip();
            rows.accept(new Fact("bandwidth", name, copy.value("bytes_per_second"), "bytes_per_second"));
        }
        advice.stream()
                .limit(TOP_ADVICE)
                .forEach(finding -> rows.accept(
                        new Fact("advice", finding.headline(), finding.saving().likelyNs(), "ns")));
        diagnostics.losses().forEach(loss -> rows.accept(new Fact("loss", loss.cause(), loss.count(), "count")));
        diagnostics.notices().forEach(notice -> rows.accept(new Fact("notice", notice.message(), 1, "count")));
    }

    private void runFacts(Consumer<Record> rows) {
        long kernelNs =
                kernels.stream().mapToLong(row -> row.numberOrZero("total_ns")).sum();
        long lost =
                diagnostics.losses().stream().mapToLong(Diagnostics.Loss::count).sum();
        rows.accept(new Fact("run", "wall", onlyTotals ? null : span.length(), "ns"));
        rows.accept(new Fact("run", "gpu_busy", onlyTotals ? null : busyNs(), "ns"));
        rows.accept(new Fact("run", "stream_overlap", onlyTotals ? null : sampling.scaled(wall.overlapNs()), "ns"));
        rows.accept(new Fact("run", "streams", onlyTotals ? null : wall.streams(), "count"));
        rows.accept(new Fact("run", "kernels", kernelCount(), "count"));
        rows.accept(new Fact("run", "kernel_time", kernelNs, "ns"));
        rows.accept(new Fact("run", "lost", lost, "count"));
        if (!failures.isEmpty()) {
            rows.accept(new Fact("run", "exit_status", failures.getFirst().status(), "status"));
        }
        if (recordingCostNs > 0) {
            rows.accept(new Fact("run", "recording_cost", recordingCostNs, "ns"));
        }
        if (phases != null) {
            rows.accept(new Fact("run", "warm_up", phases.steadyFromNs() - span.start(), "ns"));
            rows.accept(new Fact("run", "steady_gpu_busy", phases.steadyBusyNs(), "ns"));
            rows.accept(new Fact("run", "steady", phases.steadyNs(), "ns"));
            rows.accept(new Fact("run", "steps", phases.steps(), "count"));
            rows.accept(new Fact("run", "step", phases.stepNs(), "ns"));
            rows.accept(new Fact("phase", "start_up", phases.startNs() - span.start(), "ns"));
            rows.accept(new Fact("phase", "steps", phases.endNs() - phases.startNs(), "ns"));
            rows.accept(new Fact("phase", "exit", span.end() - phases.endNs(), "ns"));
        }
    }

    private static void top(String section, List<Values> all, String name, String time, Consumer<Record> rows) {
        all.stream().limit(TOP).forEach(row -> rows.accept(new Fact(section, row.text(name), row.value(time), "ns")));
    }
}
