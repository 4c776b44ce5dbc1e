package dev.warpline.analysis.advice;

import dev.warpline.analysis.graph.Calls;
import dev.warpline.analysis.graph.Catalog;
import dev.warpline.analysis.graph.Change;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.graph.HostTime;
import dev.warpline.analysis.graph.Intervals;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.graph.Replay;
import dev.warpline.analysis.steps.StepSpan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the rules have at hand: the trace, a replay to try a fix on, and the findings so far. */
final class RuleContext {
    /** How often something must come back to count as a loop's. */
    static final int LOOP = 5;

    /** A pause between two calls that is no longer than this is the cost of making them, not other work. */
    static final long DISPATCH_NS = 150_000;

    private static final double MIN_SHARE = 0.02;

    final Chunk chunk;
    final Catalog catalog;
    final Graph graph;
    final Calls calls;
    final Operations ops;
    final HostTime host;
    final Intervals busy;
    final long unchangedNs;
    final List<Finding> findings = new ArrayList<>();

    /** Calls that a finding already covers, so that no later one offers the same saving again. */
    final BitSet explained = new BitSet();

    private final Framework framework;
    private final Replay replay;
    private final double leastNs;
    private final Graphs graphs;
    private @Nullable List<StepSpan> steps;

    RuleContext(Graphs graphs, Chunk chunk) {
        this.graphs = graphs;
        this.chunk = chunk;
        catalog = graphs.catalog;
        graph = chunk.graph();
        host = chunk.host();
        calls = graph.calls;
        ops = graph.ops;
        busy = graph.busy();
        framework = Framework.of(catalog);
        replay = Replay.withoutProfiler(graph, catalog);
        unchangedNs = replay.length(new Change());
        // Start-up must not hide a finding, so this goes by the pace of the middle half of the launches.
        long middleNs = ops.start[ops.byStart[3 * ops.count / 4]] - ops.start[ops.byStart[ops.count / 4]];
        leastNs = MIN_SHARE * (double) Math.min(unchangedNs, 2 * middleNs) / catalog.sampling.scale();
    }

    List<StepSpan> steps() {
        steps = steps == null ? graphs.loop().stepsIn(chunk) : steps;
        return steps;
    }

    Framework framework(int site) {
        return Objects.requireNonNullElse(
                Framework.ofLibrary(graph.sites.get(site).library()), framework);
    }

    long saving(Change change) {
        return unchangedNs - replay.length(change);
    }

    boolean matters(long savingNs) {
        return savingNs > 0 && savingNs >= leastNs;
    }

    long idleWithin(long from, long to) {
        return Math.max(0, to - from) - busy.within(from, to);
    }

    /** A call that does nothing but wait. */
    boolean isPlainWait(int call) {
        Calls.Function function = calls.function(call);
        return function.waits() && function.isPlain() && ops.launchedBy(call) < 0;
    }

    /**
     * Adds a finding on the tally's worst line, if the saving matters, and tells whether it did.
     *
     * @param facts what the finding's words need beyond {@link Tally#facts}
     */
    boolean advise(Fix fix, Tally tally, Finding.Saving saving, Map<String, ?> facts) {
        if (!matters(saving.likelyNs())) {
            return false;
        }
        int site = tally.worst();
        Map<String, Object> evidence = new HashMap<>(tally.facts());
        evidence.putAll(facts);
        Finding.Place place = new Finding.Place(graph.sites.get(site), framework(site), tally.example(site));
        findings.add(new Finding(place, evidence, fix, saving));
        return true;
    }

    /** The same, for a change whose replay needs no assumption. */
    boolean advise(Fix fix, Tally tally, Change change, Map<String, ?> facts) {
        return advise(fix, tally, Finding.Saving.of(saving(change)), facts);
    }
}
