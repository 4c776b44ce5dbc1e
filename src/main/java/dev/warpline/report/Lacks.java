package dev.warpline.report;

import static dev.warpline.analysis.Figures.count;

import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.HostTime;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Says what a trace lacks of what the explaining reports need. */
public final class Lacks {
    private Lacks() {}

    /** Of launches, waits and lines. */
    static void ofGraph(Graph graph, Consumer<String> notes) {
        long unlinked = IntStream.range(0, graph.ops.count)
                .filter(op -> graph.ops.call[op] < 0 && !graph.ops.isPaging(op))
                .count();
        if (graph.ops.count == 0) {
            notes.accept("This trace has no finished GPU work.");
            return;
        }
        if (unlinked > graph.ops.count / 10) {
            notes.accept("The trace has no launch for " + count(unlinked) + " of its "
                    + count(graph.ops.count, "operation") + ", so what delayed those is not known.");
        } else if (!graph.hasLinks && graph.ops.streams.size() > 1) {
            notes.accept(
                    "The trace does not say which streams and events were waited for. That is inferred from the times.");
        }
        if (graph.sites.count() == 1) {
            notes.accept("The trace has no stacks with lines of yours, so no line is named.");
        }
    }

    /** Of those, and of what the host did between its calls. */
    public static void ofHost(Graph graph, HostTime host, Consumer<String> notes) {
        ofGraph(graph, notes);
        if (!host.hasSamples() && graph.calls.count > 0 && graph.ops.count > 0) {
            notes.accept("The trace has no CPU samples, so time between calls counts as computing, unless a range"
                    + " marks it as a data loader's.");
        }
    }
}
