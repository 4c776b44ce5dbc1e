package dev.warpline.view.index;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Batch;
import dev.warpline.analysis.graph.IdIndex;
import dev.warpline.analysis.graph.Numbering;
import dev.warpline.analysis.stacks.OpenRange;
import dev.warpline.analysis.stacks.OpenRanges;
import dev.warpline.store.Columns;
import dev.warpline.store.Database;
import dev.warpline.store.Database.Bounds;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.util.List;

/** Joins a batch's operations to their launches, and to the ranges around those, for {@link LaunchTracks}. */
final class BatchLaunches {
    private final Batch batch;
    private final Span cuts;
    private final EventTracks threads;
    private final EventRows calls;
    private final IdIndex callIds;
    private final OpenRanges marks = new OpenRanges();

    BatchLaunches(Batch batch, Span cuts, EventTracks threads, EventRows calls) {
        this.batch = batch;
        this.cuts = cuts;
        this.threads = threads;
        this.calls = calls;
        callIds = new IdIndex(calls.ids(), calls.count());
    }

    /** @param order by thread, and then by start */
    void findMarks(EventTracks tracks, EventRows ranges, int[] order) {
        Long2ObjectMap<OpenRange.Name> names = Numbering.sparseMap();
        for (int row : order) {
            Track.Key track = tracks.trackOf(ranges, row);
            if (LaunchTracks.MARKS.contains(track.part()) && ranges.until(row) >= ranges.starts()[row]) {
                boolean finished = ranges.ends()[row] != Row.NULL;
                long key = Numbering.pair(ranges.nameKeys()[row], finished ? 1 : 0);
                OpenRange.Name name = names.get(key);
                if (name == null) {
                    // Sources are compared for each launch, which is quick if they are the same object.
                    String text = tracks.nameOf(ranges, row);
                    name = new OpenRange.Name(key, track.part().intern(), text, text, null, finished);
                    names.put(key, name);
                }
                marks.add(track.process(), track.owner(), ranges.starts()[row], ranges.until(row), name);
            }
        }
        marks.finish();
    }

    /**
     * An operation gets its line and its operator with the batch in which it starts, but its marks with the one in which
     * it was launched.
     *
     * @param order of the batch's operations: by device, and then by start
     */
    void addTo(LaunchTracks tracks, int[] order, Database trace) {
        Columns strays = marks.all().isEmpty() ? new Columns() : readStrays(trace);
        int stray = 0;
        for (; stray < strays.count() && strays.get(Batch.START)[stray] < cuts.start(); stray++) {
            addMarks(tracks, strays, stray);
        }
        for (int op : order) {
            if (batch.ops.get(Batch.START)[op] >= cuts.start()) {
                tracks.addCode(batch.ops, op);
                addMarks(tracks, batch.ops, op);
            }
        }
        for (; stray < strays.count(); stray++) {
            addMarks(tracks, strays, stray);
        }
    }

    /** The operations of these calls that start outside the cuts: later or, by a skewed clock, earlier. */
    private Columns readStrays(Database trace) {
        List<Bounds> outside = List.of(
                new Bounds("start_ns", Long.MIN_VALUE + 1, cuts.start()),
                new Bounds("start_ns", cuts.end(), Long.MAX_VALUE));
        return batch.readOps(
                trace.withinAny(Table.GPU_OPS, callIds.bounds("call_id")).withinAny(Table.GPU_OPS, outside));
    }

    private void addMarks(LaunchTracks tracks, Columns ops, int op) {
        long id = ops.get(Batch.CALL)[op];
        int call = id == Row.NULL ? -1 : callIds.rowOf(id);
        if (call >= 0 && calls.starts()[call] >= cuts.start()) {
            Track.Key thread = threads.trackOf(calls, call);
            boolean backward = ops.get(EventRows.BACKWARD)[op] == 1;
            tracks.addMarks(
                    ops, op, marks.aroundLaunch(thread.process(), thread.owner(), calls.starts()[call], backward));
        }
    }
}
