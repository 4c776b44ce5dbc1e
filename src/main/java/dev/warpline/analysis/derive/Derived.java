package dev.warpline.analysis.derive;

import dev.warpline.analysis.Chunks;
import dev.warpline.analysis.Overlaps;
import dev.warpline.analysis.Sampling;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.advice.Advice;
import dev.warpline.analysis.advice.Findings;
import dev.warpline.analysis.advice.Leaks;
import dev.warpline.analysis.advice.step.StepAdvice;
import dev.warpline.analysis.derive.Derivation.Deriver;
import dev.warpline.analysis.derive.Derivation.InPass;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.memory.Explanations;
import dev.warpline.analysis.memory.Moment;
import dev.warpline.analysis.memory.Predictions;
import dev.warpline.analysis.operators.KernelClass;
import dev.warpline.analysis.operators.OperatorCounts;
import dev.warpline.analysis.ranks.Job;
import dev.warpline.analysis.ranks.RankTimes;
import dev.warpline.analysis.stacks.Stacks;
import dev.warpline.analysis.steps.Loop;
import dev.warpline.analysis.steps.StepReason;
import dev.warpline.analysis.steps.StepSpan;
import dev.warpline.analysis.steps.StepSpans;
import dev.warpline.store.Database;
import dev.warpline.store.Engine;
import dev.warpline.store.Sql;
import dev.warpline.store.SqlFiles;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tables that are worked out from a scope, each when a query first names it. Every report reads these, so no two
 * can disagree. Those of a whole trace are cached; a time window reuses the chunks that lie inside it.
 */
public final class Derived {
    private static final List<Derivation> ALL = List.of(
            Derivation.alone((scope, out) -> out.add(scope.sampling()), Sampling.class),
            Derivation.query("untraced_time"),
            Derivation.query("sampling_errors"),
            Derivation.query("call_kinds"),
            Derivation.alone(CallRoles::derive, CallRoles.FunctionRole.class),
            Derivation.query("op_kinds"),
            Derivation.query("unfinished_ops"),
            Derivation.query("unfinished_work"),
            Derivation.query("stack_lines"),
            Derivation.query("stack_shares"),
            Derivation.query("stack_costs"),
            Derivation.query("launched_work"),
            Derivation.query("stack_work"),
            Derivation.alone(FunctionLabel::derive, FunctionLabel.class),
            Derivation.query("unfinished_ranges"),
            Derivation.alone(RangeTimes::derive, RangeTimes.RangePath.class, RangeTimes.RangeCharge.class),
            Derivation.query("range_paths"),
            Derivation.query("range_work"),
            Derivation.query("range_totals"),
            Derivation.alone(KernelClass::derive, KernelClass.class),
            Derivation.query("operators/operator_work"),
            Derivation.alone(OperatorCounts::derive, OperatorCounts.class),
            Derivation.query("operators/operator_costs"),
            Derivation.query("operators/stack_efficiency"),
            Derivation.query("layer_costs"),
            Derivation.query("layer_tree"),
            Derivation.query("sampled_compiles"),
            Derivation.query("start_up_work"),
            Derivation.query("starting_up"),
            Derivation.query("kernel_occupancy"),
            Derivation.query("counters/profiled_shapes"),
            Derivation.query("counters/kernel_stalls"),
            Derivation.query("counters/kernel_counters"),
            Derivation.query("counters/kernel_faults"),
            Derivation.query("memory_use"),
            Derivation.query("tensor_peaks"),
            Derivation.portable(
                    (_, out) -> out.addQuery("memory_growth", SqlFiles.read(Moment.class, "memory_growth")),
                    "memory_growth"),
            Derivation.alone(
                    Explanations::derive,
                    Explanations.MemoryMoment.class,
                    Explanations.MemoryPart.class,
                    Explanations.MemoryHolder.class,
                    Explanations.MemoryVerdict.class),
            Derivation.alone(Predictions::derive, Predictions.MemoryPrediction.class),
            new Derivation.Alone(List.of(Leaks.TABLE), Leaks::derive),
            Derivation.portable(RankTimes::derive, "rank_times"),
            Derivation.portable(
                    Job::derive,
                    "job_ranks",
                    "job_collectives",
                    "job_verdicts",
                    "job_hangs",
                    "job_stragglers",
                    "job_size",
                    "job_notes"),
            Derivation.alone(Chunks::derive, Chunks.ChunkCuts.class),
            Derivation.clipped(WallTimes::new, WallTimes.WallTime.class),
            Derivation.query("estimated_wall_time"),
            Derivation.clipped(StreamTimes::new, StreamTimes.StreamTime.class, StreamTimes.StreamOverlap.class),
            Derivation.clipped(PathTimes::new, PathTimes.PathTime.class),
            Derivation.inPass(StepSpans::new, StepSpan.class, Loop.StepOrigin.class),
            Derivation.query("step_times"),
            Derivation.query("phases"),
            Derivation.query("step_activity"),
            Derivation.query("serving_steps"),
            Derivation.query("operators/step_operators"),
            Derivation.query("operators/step_operator_costs"),
            Derivation.query("operators/step_efficiency"),
            new InPass(PieceCosts.TABLES, false, PieceCosts::deriver),
            Derivation.alone(StepCosts::derive, StepCosts.StepCost.class),
            new Derivation.Alone(List.of(StepCosts.SAMPLE, StepCosts.SAMPLED_STEPS), StepCosts::deriveSample),
            Derivation.query("mean_step"),
            Derivation.alone(StepReason::derive, StepReason.class),
            Derivation.inPass(Coverages::new, Coverages.Coverage.class),
            Derivation.inPass(Overlaps::deriver, Overlaps.OverlapTime.class),
            Derivation.inPass(Advice::new, Findings.class, Advice.ReplayTime.class),
            new Derivation.Alone(List.of(StepAdvice.TABLE, "verdict"), StepAdvice::derive));

    private final Scope scope;
    private final @Nullable Derived context;
    private final @Nullable String key;
    private final Map<Derivation, Object> locks = new ConcurrentHashMap<>();
    private final Map<String, String> stored = new ConcurrentHashMap<>();

    /**
     * Works nothing out yet.
     *
     * @param context for a time window, the same scope without it
     * @param key tells this scope from all others, in the cache; null keeps it out of there
     */
    public Derived(Scope scope, @Nullable Derived context, @Nullable String key) {
        this.scope = scope;
        this.context = context;
        this.key = key;
    }

    /** For an engine that has only the stored tables. */
    public static void keepIn(Engine engine, List<String> tables) {
        for (Derivation derivation : ALL) {
            if (derivation instanceof Derivation.Portable portable
                    && !Collections.disjoint(portable.tables(), tables)) {
                Tables out = new Tables(engine);
                portable.work().accept(engine, out);
                out.finish().forEach((table, rows) -> engine.keep(table, "SELECT * FROM " + rows));
            }
        }
    }

    /** {@link Span#of}, which reads every event, through the cache. */
    public static Span spanOf(Database trace) {
        Optional<TableCache> cache = TableCache.of(trace, trace.fingerprint());
        String known = cache.map(entry -> entry.load("span")).orElse(null);
        Span span = known == null
                ? Span.of(trace)
                : trace.records("FROM " + known, Span.class).getFirst();
        if (known == null) {
            cache.ifPresent(entry -> entry.save(Map.of("span", trace.scratch(Span.class, List.of(span)))));
        }
        return span;
    }

    public Database addTo(Database trace) {
        Database database = trace.with("stack_frames", () -> Stacks.FRAMES).with("memory_blocks", () -> Moment.BLOCKS);
        for (Derivation derivation : ALL) {
            for (String table : derivation.tables()) {
                database = database.with(table, () -> estimated(table, rowsOf(derivation, table)));
            }
        }
        return database;
    }

    private String estimated(String table, String rows) {
        return Sampling.scales(table) ? scope.sampling().scaled(table, rows) : rows;
    }

    private String rowsOf(Derivation derivation, String table) {
        List<Derivation> group = groupOf(derivation);
        // A pass's threads may read tables of other groups meanwhile.
        synchronized (locks.computeIfAbsent(group.getFirst(), _ -> new Object())) {
            if (known(group, table) == null) {
                Map<String, String> tables = derive(group);
                stored.putAll(tables);
                cacheOf(group).ifPresent(cache -> cache.save(tables));
            }
            return Objects.requireNonNull(stored.get(table));
        }
    }

    private @Nullable String known(List<Derivation> group, String table) {
        if (!stored.containsKey(table)) {
            cacheOf(group).map(cache -> cache.load(table)).ifPresent(rows -> stored.put(table, rows));
        }
        return stored.get(table);
    }

    private List<Derivation> groupOf(Derivation derivation) {
        Predicate<Derivation> isShared = one -> one instanceof InPass pass && (context == null || !pass.clips());
        return isShared.test(derivation) ? ALL.stream().filter(isShared).toList() : List.of(derivation);
    }

    private Optional<TableCache> cacheOf(List<Derivation> group) {
        return context != null || key == null
                ? Optional.empty()
                : TableCache.of(scope.database(), key + group.getFirst().tables() + Chunks.size());
    }

    private Map<String, String> derive(List<Derivation> group) {

        Tables out = new Tables(scope.database());
        switch (group.getFirst()) {
            case Derivation.Portable portable -> portable.work().accept(scope.database(), out);
            case Derivation.Alone alone -> alone.work().accept(scope, out);
            case InPass pass
            when context != null && pass.clips() -> {
                return cutOut(pass, context);
            }
            case InPass _ -> pass(group, scope.graphs(), scope.graphs().chunks.all(), scope.span(), out);
        }
        return out.finish();
    }

    private Map<String, String> cutOut(InPass derivation, Derived whole) {

        Graphs graphs = scope.context().graphs();
        List<Derivation> group = whole.groupOf(derivation);
        List<Integer> touched = graphs.chunks.touching(scope.span());
        boolean isDerived =
                touched.size() > 2 && derivation.tables().stream().allMatch(table -> whole.known(group, table) != null);
        Tables out = new Tables(scope.database());
        pass(
                List.of(derivation),
                graphs,
                isDerived ? List.of(touched.getFirst(), touched.getLast()) : touched,
                scope.span(),
                out);
        Map<String, String> tables = out.finish();
        if (isDerived) {
            tables.replaceAll((table, edges) -> "(FROM " + edges + " UNION ALL FROM " + whole.stored.get(table)
                    + " WHERE " + Sql.between("chunk", touched.getFirst() + 1, touched.getLast()) + ")");
        }
        return tables;
    }

    private static void pass(List<Derivation> group, Graphs graphs, List<Integer> chunks, Span clip, Tables out) {
        List<Deriver> derivers = group.stream()
                .map(one -> ((InPass) one).start().apply(graphs, out))
                .toList();
        graphs.forEach(
                chunks,
                chunk ->
                        // A trace of one chunk would leave the other cores idle.
                        (chunks.size() == 1 ? derivers.parallelStream() : derivers.stream())
                                .map(deriver -> deriver.see(chunk.clippedTo(clip)))
                                .toList(),
                results -> results.forEach(Runnable::run));
        derivers.forEach(Deriver::finish);
    }
}
