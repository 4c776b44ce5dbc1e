package dev.warpline.view.index;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Batch;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.graph.IdIndex;
import dev.warpline.analysis.graph.Numbering;
import dev.warpline.analysis.stacks.LaunchChunk;
import dev.warpline.analysis.stacks.OpenRange;
import dev.warpline.analysis.stacks.OpenRanges;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.store.Columns;
import dev.warpline.store.Database;
import dev.warpline.system.Background;
import dev.warpline.system.Progress;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.util.List;
import java.util.function.Supplier;

/** Fills an index during the analyses' pass over the trace, so that the two read it once between them. */
public final class IndexPass implements Graphs.Observer {
    private static final String TITLE = "Indexing";

    private final Scope scope;
    private final Progress progress;
    private final EventTracks ops;
    private final EventTracks calls;
    private final EventTracks ranges;
    private final LaunchTracks launches;
    private final AnalysisTracks analyses;
    private final Columns rangeRows = new Columns();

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
            Supplier<?> cutting = background.start(() -> scope.graphs().loop());
            pass = new IndexPass(scope, index, progress);
            cutting.get();
        }
        // The pass has threads of its own, and handing rows from the engine's to them costs a quarter more.
        scope.database().execute("SET threads = 1");
        scope.graphs().observe(pass, () -> Phases.of(scope));
        pass.ops.finish();
        pass.launches.finish();
        UnfinishedOps.add(scope.database(), index);
        progress.countSeconds("Explaining slow steps");
        pass.analyses.finish();
    }

    @Override
    public List<String> moreOfCalls() {
        return EventRows.MORE_OF_CALLS;
    }

    @Override
    public List<String> moreOfOps() {
        return EventRows.MORE_OF_OPS.subList(0, launches.hasOperators() ? 4 : 2);
    }

    @Override
    public void see(Chunk chunk) {
        analyses.add(chunk);
        progress.update(TITLE, (chunk.number() + 1.0) / scope.graphs().chunks.count());
    }

    @Override
    public void see(Batch batch, Span cuts) {
        EventRows callRows = EventRows.ofCalls(batch.calls);
        calls.add(callRows, cuts.start());
        int[] order = ops.add(EventRows.ofOps(batch.ops), cuts.start());
        long[] starts = batch.ops.get(Batch.START);
        Database rows = scope.graphs().chunks.rowsWithin(cuts);
        OpenRanges marks = addRanges(EventRows.readRanges(rows, cuts, rangeRows), cuts);
        Launchers launchers = new Launchers(callRows, new IdIndex(callRows.ids(), callRows.count()), marks, cuts);
        Columns strays = marks.all().isEmpty() ? new Columns() : readStrays(batch, cuts);
        int stray = 0;
        for (; stray < strays.count() && strays.get(Batch.START)[stray] < cuts.start(); stray++) {
            addMarks(strays, stray, launchers);
        }
        for (int op : order) {
            if (starts[op] >= cuts.start()) {
                launches.addCode(batch.ops, op);
                addMarks(batch.ops, op, launchers);
            }
        }
        for (; stray < strays.count(); stray++) {
            addMarks(strays, stray, launchers);
        }
    }

    /** Gives those that are drawn over the work that they launched, too. */
    private OpenRanges addRanges(EventRows rows, Span cuts) {
        OpenRanges marks = new OpenRanges();
        Long2ObjectMap<OpenRange.Name> names = Numbering.sparseMap();
        for (int row : ranges.add(rows, cuts.start())) {
            Track.Key track = ranges.trackOf(rows, row);
            if (LaunchTracks.MARKS.contains(track.part()) && rows.until(row) >= rows.starts()[row]) {
                boolean finished = rows.ends()[row] != Row.NULL;
                long key = Numbering.pair(rows.nameKeys()[row], finished ? 1 : 0);
                OpenRange.Name name = names.get(key);
                if (name == null) {
                    String text = ranges.nameOf(rows, row);
                    name = new OpenRange.Name(key, track.part(), text, text, null, finished);
                    names.put(key, name);
                }
                marks.add(track.process(), track.owner(), rows.starts()[row], rows.until(row), name);
            }
        }
        marks.finish();
        return marks;
    }

    /** The operations that were launched between the cuts, and started outside them. */
    private Columns readStrays(Batch batch, Span cuts) {
        Database rows = scope.database().between(Table.CALLS, "start_ns", cuts.start(), cuts.end());
        return batch.readOps(
                rows.withinAny(Table.GPU_OPS, LaunchChunk.idsOfCalls(rows))
                        .withinAny(
                                Table.GPU_OPS,
                                List.of(
                                        new Database.Bounds("start_ns", Long.MIN_VALUE + 1, cuts.start()),
                                        new Database.Bounds("start_ns", cuts.end(), Long.MAX_VALUE))),
                new Columns());
    }

    private record Launchers(EventRows calls, IdIndex ids, OpenRanges marks, Span cuts) {}

    /** An operation gets its marks with the batch in which it was launched. */
    private void addMarks(Columns rows, int op, Launchers launchers) {
        long id = rows.get(Batch.CALL)[op];
        int call = id == Row.NULL ? -1 : launchers.ids.rowOf(id);
        if (call >= 0 && launchers.calls.starts()[call] >= launchers.cuts.start()) {
            Track.Key thread = calls.trackOf(launchers.calls, call);
            boolean backward = rows.get(EventRows.BACKWARD)[op] == 1;
            long time = launchers.calls.starts()[call];
            launches.addMarks(rows, op, launchers.marks.aroundLaunch(thread.process(), thread.owner(), time, backward));
        }
    }
}
