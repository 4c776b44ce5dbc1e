package dev.warpline.view.index;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Batch;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.store.Columns;
import dev.warpline.system.Background;
import dev.warpline.system.Progress;
import java.util.List;

/** Fills an index during the analyses' pass over the trace, so that the two read it once between them. */
public final class IndexPass implements Graphs.Observer {
    private final Scope scope;
    private final Progress progress;
    private final EventTracks ops;
    private final EventTracks calls;
    private final EventTracks ranges;
    private final LaunchTracks launches;
    private final AnalysisTracks analyses;
    private final Columns rangeColumns = new Columns();

    private IndexPass(Scope scope, IndexWriter index, Progress progress) {
        this.scope = scope;
        this.progress = progress;
        ops = new EventTracks(scope, index, EventTracks.OPS);
        calls = new EventTracks(scope, index, EventTracks.CALLS);
        ranges = new EventTracks(scope, index, EventTracks.RANGES);
        launches = new LaunchTracks(scope.database(), index);
        SampleTracks.add(scope.database(), index);
        CounterTracks.add(scope.database(), index);
        analyses = new AnalysisTracks(scope, index);
    }

    public static void fill(Scope scope, IndexWriter index, Progress progress) {
        progress.countSeconds("Listing names and tracks");
        IndexPass pass;
        try (Background background = new Background()) {
            Runnable findingLoop = background.run(() -> scope.graphs().loop());
            pass = new IndexPass(scope, index, progress);
            findingLoop.run();
        }
        // The pass has threads of its own, and handing rows from the engine's to them costs a quarter more.
        scope.database().execute("SET threads = 1");
        scope.graphs().observe(pass, () -> Phases.of(scope));
        scope.database().execute("RESET threads");
        pass.ops.finish();
        pass.launches.finish();
        pass.analyses.finish();
        UnfinishedOps.add(scope.database(), index);
    }

    @Override
    public List<String> moreOfCalls() {
        return EventRows.MORE_OF_CALLS;
    }

    @Override
    public List<String> moreOfOps() {
        return launches.hasOperators() ? EventRows.MORE_OF_OPERATORS : EventRows.MORE_OF_OPS;
    }

    @Override
    public void see(Chunk chunk) {
        analyses.add(chunk);
        progress.update(
                "Indexing", (chunk.number() + 1.0) / scope.graphs().chunks.count());
    }

    @Override
    public void see(Batch batch, Span cuts) {
        EventRows callRows = EventRows.ofCalls(batch.calls);
        calls.add(callRows, cuts.start());
        int[] opOrder = ops.add(EventRows.ofOps(batch.ops), cuts.start());
        EventRows rangeRows = EventRows.readRanges(scope.graphs().chunks.rowsWithin(cuts), cuts, rangeColumns);
        int[] rangeOrder = ranges.add(rangeRows, cuts.start());
        BatchLaunches own = new BatchLaunches(batch, cuts, calls, callRows);
        own.findMarks(ranges, rangeRows, rangeOrder);
        own.addTo(launches, opOrder, scope.database());
    }
}
