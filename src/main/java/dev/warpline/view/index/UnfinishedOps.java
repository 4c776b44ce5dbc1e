package dev.warpline.view.index;

import dev.warpline.store.Database;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Row;
import java.util.Objects;

/** Indexes the operation with no times that each stream was left at. Those queued behind it could never start. */
final class UnfinishedOps {
    private static final String FIRST_OF_EACH_STREAM = """
            SELECT process, device, stream, * EXCLUDE (process, device, stream) FROM unfinished_ops
            QUALIFY row_number() OVER (PARTITION BY process, device, stream ORDER BY launch_ns, op_id) = 1 AND NOT started
            ORDER BY 1, 2, 3""";

    private UnfinishedOps() {}

    /** After the streams' other work. */
    static void add(Database database, IndexWriter index) {
        database.forEach(FIRST_OF_EACH_STREAM, row -> {
            String text = Objects.requireNonNullElse(row.text("name"), "[unnamed]");
            // A style of its own keeps it out of the totals of its name.
            String style = Objects.requireNonNullElse(row.text("kind"), GpuOp.KERNEL) + ":unfinished";
            int name = index.name(Track.Kind.OPS, text, EventTracks.label(EventTracks.operationLabel(text)), style);
            long end = row.number("end_ns") == Row.NULL ? index.span.end() : row.number("end_ns");
            index.track(EventTracks.OPS.key(row, 1))
                    .add(row.number("start_ns"), end, name, Cell.UNFINISHED, row.number("op_id"));
        });
    }
}
