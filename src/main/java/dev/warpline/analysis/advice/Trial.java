package dev.warpline.analysis.advice;

import dev.warpline.analysis.Steps;
import dev.warpline.analysis.graph.Calls;
import dev.warpline.analysis.graph.Change;
import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.HostTime;
import dev.warpline.analysis.graph.Intervals;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.graph.Replay;
import dev.warpline.store.Database;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the rules have at hand: the trace, a replay to try a fix on, and the findings so far. */
final class Trial {
    /** How often something must come back to count as a loop's. */
    static final int LOOP = 5;

    /** A pause between two calls that is no longer than this is the cost of making them, not other work. */
    static final long DISPATCH_NS = 150_000;

    private static final double LEAST_SHARE = 0.02;

    final Database database;
    final Graph graph;
    final Calls calls;
    final Operations ops;
    final HostTime host;
    final Intervals busy;
    final List<Finding> findings = new ArrayList<>();
    /** Calls that a finding already covers, so that no later one offers the same saving again. */
    final BitSet explained = new BitSet();

    private final Framework framework;
    private final Replay replay;
    private final long unchangedNs;
    private @Nullable Steps steps;

    Trial(Graph graph, HostTime host, Database database) {
        this.database = database;
        this.graph = graph;
        this.host = host;
        calls = graph.calls;
        ops = graph.ops;
        busy = graph.busy();
        framework = Framework.of(graph, database);
        replay = Replay.withoutProfiler(graph, database);
        unchangedNs = replay.length(new Change());
    }

    Steps steps() {
        steps = steps == null ? Steps.of(graph, database) : steps;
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
        return savingNs > 0 && savingNs >= LEAST_SHARE * (double) unchangedNs;
    }

    long idleWithin(long from, long to) {
        return Math.max(0, to - from) - busy.within(from, to);
    }

    /** A call that does nothing but wait. */
    boolean isPlainWait(int call) {
        Calls.Function function = calls.function(call);
        return function.waits() && function.role() == Calls.Role.OTHER && ops.launchedBy(call) < 0;
    }

    /** Adds a finding on the tally's worst line, if the saving matters, and tells whether it did. */
    boolean advise(String kind, Tally tally, Finding.Saving saving, String title, String evidence, String fix) {
        int site = tally.worst();
        if (matters(saving.likelyNs())) {
            findings.add(new Finding(
                    kind,
                    graph.sites.get(site),
                    title,
                    evidence + tally.otherLines(),
                    fix,
                    saving,
                    tally.example(site)));
        }
        return matters(saving.likelyNs());
    }
}
