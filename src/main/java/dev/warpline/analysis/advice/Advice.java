package dev.warpline.analysis.advice;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.advice.step.StepAdvice;
import dev.warpline.analysis.derive.Derivation;
import dev.warpline.analysis.derive.Tables;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.ranks.Rounds;
import dev.warpline.store.Database;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** What to change. Each rule finds a symptom, describes the program without it, and has the replay price that. */
public final class Advice implements Derivation.Deriver {
    /** Several causes show as waits, so the rule on waits comes after theirs. */
    private static final List<Consumer<RuleContext>> RULES = List.of(
            LaunchBlocking::check,
            UnifiedMemory::check,
            Recompiling::check,
            SmallCopies::check,
            InputStarvation::check,
            PageableCopies::check,
            AllocationInLoop::check,
            WaitInLoop::check,
            OneStream::check,
            LaunchBound::check);

    /** A finding in one chunk of a trace. */
    private record Seen(Finding finding, Span chunk) {}

    /** How long the replay of the unchanged program takes, without the cost of recording it. */
    public record ReplayTime(long bareNs) {}

    private final Graphs graphs;
    private final Tables out;
    private final KernelFaults kernelFaults;
    private final List<Seen> seen = new ArrayList<>();
    private long unchangedNs;

    public Advice(Graphs graphs, Tables out) {
        this.graphs = graphs;
        this.out = out;
        kernelFaults = new KernelFaults(graphs.scope.database());
    }

    /** An urgent leak, and then the findings that matter, largest saving first. */
    public static List<Finding> of(Scope scope) {
        Database database = scope.database();
        // Ranks that wait for a straggler do so inside their collectives.
        String all = Rounds.hasRanks(database)
                ? "(FROM " + StepAdvice.TABLE
                        + " WHERE change <> 'overlap_communication' OR NOT EXISTS (FROM job_stragglers)"
                        + " UNION ALL FROM job_stragglers)"
                : StepAdvice.TABLE;
        List<Finding> found = database.list(
                "FROM (FROM " + Leaks.TABLE + " UNION ALL FROM " + all + ") ORDER BY saving_ns DESC, change",
                row -> row.as(Findings.class).finding());
        return found.stream()
                .sorted(Comparator.comparingLong(one -> Leaks.isUrgent(one) ? Long.MIN_VALUE : -one.weight()))
                .toList();
    }

    @Override
    public Runnable see(Chunk chunk) {
        Span span = chunk.graph().span;
        if (chunk.graph().ops.count == 0) {
            return () -> unchangedNs += span.length();
        }
        RuleContext context = new RuleContext(graphs, chunk);
        RULES.forEach(rule -> rule.accept(context));
        kernelFaults.check(context);
        long length = context.unchangedNs;
        List<Seen> found = context.findings.stream()
                .map(finding -> new Seen(finding, span))
                .toList();
        return () -> {
            unchangedNs += length;
            seen.addAll(found);
        };
    }

    @Override
    public void finish() {
        out.add(new ReplayTime(unchangedNs));
        seen.stream().collect(Collectors.groupingBy(one -> one.finding.kind())).values().stream()
                .map(this::joined)
                .forEach(finding -> out.add(Findings.of(finding)));
    }

    /** Savings and the number of times add up. All else is from the chunk that saves most. */
    private Finding joined(List<Seen> alike) {
        Seen best = Collections.max(
                alike, Comparator.comparingLong(one -> one.finding.saving().likelyNs()));
        Map<String, Object> evidence = new HashMap<>(best.finding.evidence());
        long times = 0;
        Finding.Saving saving = Finding.Saving.of(0);
        for (Seen one : alike) {
            times += one.finding.evidence().get(Tally.TIMES) instanceof Number number ? number.longValue() : 0;
            saving = saving.plus(one.finding.saving());
        }
        evidence.put(Tally.TIMES, graphs.catalog.sampling.scaled(times));
        if (graphs.chunks.count() > 1) {
            evidence.put("chunk_ns", best.chunk.length());
            evidence.put("chunk_from_ns", best.chunk.start() - graphs.scope.origin());
        }
        return new Finding(best.finding.place(), evidence, best.finding.change(), saving);
    }
}
