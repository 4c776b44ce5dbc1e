package dev.warpline.report;

import static dev.warpline.report.output.Column.optional;

import dev.warpline.analysis.Sampling;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.graph.Catalog;
import dev.warpline.analysis.graph.Change;
import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.graph.Replay;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Unit;
import dev.warpline.symbols.ShortNames;
import dev.warpline.system.Problem;
import dev.warpline.trace.Row;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Replays the trace with some kernels made faster. */
final class WhatIfReport {
    static final Report REPORT = Report.of(
                    "what-if",
                    "How long would the run take with faster kernels (--speedup 'gemm*=2')?",
                    30,
                    List.of(
                            Column.of("scenario", "If", Unit.TEXT),
                            optional("operations", "Operations", Unit.COUNT),
                            optional("gpu_ns", "Their time now", Unit.DURATION),
                            Column.of("wall_ns", "The run takes", Unit.DURATION),
                            optional("saving_ns", "Saves", Unit.DURATION),
                            optional("percent", "Share", Unit.PERCENT)),
                    WhatIfReport::produce)
            .with(Report.Trait.TAKES_SPEEDUPS);

    private record Scenario(
            String scenario,
            long operations,
            long gpuNs,
            long wallNs,
            long savingNs,
            @Nullable Double percent) {
        static Scenario unchanged(String name, long wallNs) {
            return new Scenario(name, Row.NULL, Row.NULL, wallNs, Row.NULL, null);
        }
    }

    private record Outcome(long operations, long gpuNs, long savingNs) {
        Outcome scaled(Sampling sampling) {
            return new Outcome(sampling.scaled(operations), sampling.scaled(gpuNs), sampling.scaled(savingNs));
        }

        Outcome plus(Outcome other) {
            return new Outcome(operations + other.operations, gpuNs + other.gpuNs, savingNs + other.savingNs);
        }
    }

    private WhatIfReport() {}

    private static void produce(Scope scope, Report.Options options, Consumer<Record> rows) {
        Map<String, Outcome> outcomes = new LinkedHashMap<>();
        SqlReport.addNotes("missing-links", scope, options);
        SqlReport.addNotes("replay-limits", scope, options);
        if (options.speedups().isEmpty()) {
            options.notes().accept("Name kernels to speed up, as in --speedup 'gemm*=2'.");
        } else {
            Graphs graphs = scope.graphs();
            Map<String, double[]> scenarios = scenarios(graphs.catalog.types, options.speedups());
            graphs.forEach(
                    graphs.chunks.all(),
                    chunk -> outcomes(chunk.graph(), graphs.catalog, scenarios),
                    some -> some.forEach((name, outcome) -> outcomes.merge(name, outcome, Outcome::plus)));
        }
        long bare = scope.database().number("SELECT bare_ns FROM replay_time");
        rows.accept(Scenario.unchanged("nothing changes", scope.span().length()));
        if (bare != scope.span().length()) {
            rows.accept(Scenario.unchanged("Warpline is not recording", bare));
        }
        outcomes.replaceAll((_, traced) -> traced.scaled(scope.sampling()));
        outcomes.forEach((name, all) -> rows.accept(new Scenario(
                name,
                all.operations,
                all.gpuNs,
                bare - all.savingNs,
                all.savingNs,
                Column.percent(all.savingNs, bare))));
    }

    private static Map<String, Outcome> outcomes(Graph graph, Catalog catalog, Map<String, double[]> scenarios) {
        Replay replay = Replay.withoutProfiler(graph, catalog);
        long unchangedNs = replay.length(new Change());
        Map<String, Outcome> outcomes = new LinkedHashMap<>();
        scenarios.forEach((name, factors) -> outcomes.put(name, outcome(graph, replay, unchangedNs, factors)));
        return outcomes;
    }

    private static Outcome outcome(Graph graph, Replay replay, long unchangedNs, double[] factors) {
        Operations ops = graph.ops;
        Change change = new Change();
        change.duration = (op, duration) ->
                factors[ops.type[op]] == 0 ? duration : Math.round((double) duration / factors[ops.type[op]]);
        int[] matched = IntStream.range(0, ops.count)
                .filter(op -> factors[ops.type[op]] != 0)
                .toArray();
        return new Outcome(
                Arrays.stream(matched).filter(op -> !graph.isCarried(op)).count(),
                Arrays.stream(matched).mapToLong(ops::duration).sum(),
                unchangedNs - replay.length(change));
    }

    /** Each has a factor for every type of operation, or 0 for those that it leaves alone. */
    private static Map<String, double[]> scenarios(List<Operations.Type> types, Map<String, Double> speedups) {
        Map<String, double[]> scenarios = new LinkedHashMap<>();
        double[] together = new double[types.size()];
        speedups.forEach((pattern, factor) -> {
            double[] factors = new double[together.length];
            for (int type = 0; type < factors.length; type++) {
                String name = types.get(type).name();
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
