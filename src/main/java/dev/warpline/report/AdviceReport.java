package dev.warpline.report;

import static dev.warpline.report.Column.data;
import static dev.warpline.report.Column.optional;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.advice.Advice;
import dev.warpline.analysis.advice.Finding;
import dev.warpline.analysis.graph.Change;
import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.HostTime;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.graph.Replay;
import dev.warpline.analysis.graph.Site;
import dev.warpline.store.Database;
import dev.warpline.symbols.ShortNames;
import dev.warpline.trace.Problem;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The reports that predict, by replaying the trace. */
public final class AdviceReports {
    static final Report ADVICE = new Report(
            "advice",
            "What should I change, and how much will that save?",
            List.of(
                    Column.of("saving_ns", "Saves", Unit.DURATION),
                    optional("least_saving_ns", "At least", Unit.DURATION),
                    optional("most_saving_ns", "At most", Unit.DURATION),
                    data("percent", Unit.PERCENT),
                    data("kind", Unit.TEXT),
                    data("location", Unit.PLACE),
                    data("file", Unit.TEXT),
                    data("line", Unit.ID),
                    data("source", Unit.TEXT),
                    data("example_ns", Unit.TIME),
                    Column.of("finding", "Finding", Unit.TEXT),
                    Column.of("evidence", "Evidence", Unit.TEXT),
                    Column.of("fix", "Fix", Unit.TEXT)),
            (scope, options, rows) -> findings(scope, options).forEach(finding -> rows.accept(row(finding, scope))));

    static final Report WHAT_IF = new Report(
            "what-if",
            "How long would the run take with faster kernels (--speedup 'gemm*=2')?",
            List.of(
                    Column.of("scenario", "If", Unit.TEXT),
                    optional("operations", "Operations", Unit.COUNT),
                    optional("gpu_ns", "Their time now", Unit.DURATION),
                    Column.of("wall_ns", "The run takes", Unit.DURATION),
                    optional("saving_ns", "Saves", Unit.DURATION),
                    optional("percent", "Share", Unit.PERCENT)),
            AdviceReports::whatIf);

    private AdviceReports() {}

    public static List<Finding> findings(Scope scope, Report.Options options) {
        List<Finding> ofRanks = RankReports.findings(scope.database());
        if (!ofRanks.isEmpty() && Graph.eventsIn(scope.database()) > Graph.mostEvents()) {
            options.notes().accept("This trace is too large to replay whole. --process gives the advice for one rank.");
            return ofRanks;
        }
        Graph graph = Graph.of(scope);
        HostTime host = HostTime.of(graph, scope.database());
        Lacks.ofHost(graph, host, options.notes());
        List<Finding> findings = Advice.of(graph, host, scope.database());
        if (!findings.isEmpty()) {
            noteLimitsOfReplay(graph, scope.database(), options.notes());
        }
        return Stream.concat(ofRanks.stream(), findings.stream())
                .sorted(Comparator.comparingLong(finding -> -finding.saving().likelyNs()))
                .toList();
    }

    private static void noteLimitsOfReplay(Graph graph, Database database, Consumer<String> notes) {
        if (!Replay.isRecorded(database)) {
            notes.accept(
                    "The cost of the profiler that made this trace is not known, and is still in the predictions.");
        }
        if (graph.ops.streams.stream()
                        .map(Operations.Stream::process)
                        .distinct()
                        .count()
                > 1) {
            notes.accept("Processes are replayed apart: what one waits for in another keeps its length.");
        }
    }

    private static List<@Nullable Object> row(Finding finding, Scope scope) {
        Site site = finding.site();
        return Arrays.<@Nullable Object>asList(
                finding.saving().likelyNs(),
                finding.saving().leastNs(),
                finding.saving().mostNs(),
                Column.percent(finding.saving().likelyNs(), scope.span().length()),
                finding.kind(),
                site.location(),
                site.file(),
                site.file() == null ? null : site.line(),
                site.source(),
                finding.example().start() - scope.origin(),
                finding.headline(),
                finding.evidence(),
                finding.fix());
    }

    private static void whatIf(Scope scope, Report.Options options, Consumer<List<? extends @Nullable Object>> rows) {
        Graph graph = Graph.of(scope);
        Map<String, double[]> scenarios = scenarios(graph.ops, options.speedups());
        Lacks.ofGraph(graph, options.notes());
        noteLimitsOfReplay(graph, scope.database(), options.notes());
        if (scenarios.isEmpty()) {
            options.notes().accept("Name kernels to speed up, as in --speedup 'gemm*=2'.");
        }
        long recorded = new Replay(graph, 0).length(new Change());
        rows.accept(Arrays.<@Nullable Object>asList("nothing changes", null, null, recorded, null, null));
        Replay replay = Replay.withoutProfiler(graph, scope.database());
        long bare = replay.length(new Change());
        if (bare != recorded) {
            rows.accept(Arrays.<@Nullable Object>asList("Warpline is not recording", null, null, bare, null, null));
        }
        Operations ops = graph.ops;
        scenarios.forEach((name, factors) -> {
            Change change = new Change();
            change.duration = (op, duration) ->
                    factors[ops.type[op]] == 0 ? duration : Math.round((double) duration / factors[ops.type[op]]);
            long length = replay.length(change);
            LongSummaryStatistics matched = IntStream.range(0, ops.count)
                    .filter(op -> factors[ops.type[op]] != 0)
                    .mapToLong(ops::duration)
                    .summaryStatistics();
            rows.accept(List.of(
                    name,
                    matched.getCount(),
                    matched.getSum(),
                    length,
                    bare - length,
                    Column.percent(bare - length, bare)));
        });
    }

    /** Each has a factor for every type of operation, or 0 for those that it leaves alone. */
    private static Map<String, double[]> scenarios(Operations ops, Map<String, Double> speedups) {
        Map<String, double[]> scenarios = new LinkedHashMap<>();
        double[] together = new double[ops.types.size()];
        speedups.forEach((pattern, factor) -> {
            double[] factors = new double[together.length];
            for (int type = 0; type < factors.length; type++) {
                String name = ops.types.get(type).name();
                if (matches(pattern, name) || matches(pattern, ShortNames.of(name))) {
                    factors[type] = factor;
                    together[type] = factor;
                }
            }
            if (Arrays.stream(factors).sum() == 0) {
                throw new Problem(
                        "No kernel or copy in this trace is named " + pattern + ".",
                        "`warpline report kernels TRACE` lists the names. A * stands for any text, as in '*gemm*=2'.");
            }
            String times = BigDecimal.valueOf(factor).stripTrailingZeros().toPlainString();
            scenarios.put(pattern + " runs " + times + "× as fast", factors);
        });
        if (scenarios.size() > 1) {
            scenarios.put("all of these", together);
        }
        return scenarios;
    }

    private static boolean matches(String pattern, String name) {
        String[] pieces = pattern.split("\\*", -1);
        if (pieces.length == 1 || !name.startsWith(pieces[0])) {
            return pattern.equals(name);
        }
        int reached = pieces[0].length();
        for (int i = 1; i < pieces.length - 1 && reached >= 0; i++) {
            int found = name.indexOf(pieces[i], reached);
            reached = found < 0 ? -1 : found + pieces[i].length();
        }
        return reached >= 0 && name.substring(reached).endsWith(pieces[pieces.length - 1]);
    }
}
