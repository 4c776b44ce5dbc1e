package dev.warpline.analysis.advice;

import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.HostTime;
import dev.warpline.store.Database;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** What to change. Each rule finds a symptom, describes the program without it, and has the replay price that. */
public final class Advice {
    /** Several causes show as waits, so the rule on waits comes after theirs. */
    private static final List<Consumer<Trial>> RULES = List.of(
            LaunchBlocking::check,
            UnifiedMemory::check,
            Recompiling::check,
            SmallCopies::check,
            PageableCopies::check,
            AllocationInLoop::check,
            WaitInLoop::check,
            OneStream::check,
            InputStarvation::check,
            LaunchBound::check);

    private Advice() {}

    /** The findings that save at least 2% of the run, largest first. */
    public static List<Finding> of(Graph graph, HostTime host, Database database) {
        if (graph.ops.count == 0) {
            return List.of();
        }
        Trial trial = new Trial(graph, host, database);
        RULES.forEach(rule -> rule.accept(trial));
        return trial.findings.stream()
                .sorted(Comparator.comparingLong(finding -> -finding.saving().likelyNs()))
                .toList();
    }
}
