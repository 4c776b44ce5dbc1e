package dev.warpline.analysis.stacks;

import dev.warpline.analysis.Chunks;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.IdIndex;
import dev.warpline.store.Columns;
import dev.warpline.store.Database;
import dev.warpline.store.Database.Bounds;
import dev.warpline.trace.Table;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The launches of one chunk, with the ranges around them. GPU work goes with its launch, whenever the device ran it.
 *
 * @param database has the chunk's calls, and the table {@code launched}: the finished operations of those, each with
 *     {@code launch_process}, {@code thread} and {@code launch_ns}
 */
public record LaunchChunk(Database database, Span cuts, OpenRanges ranges) {
    private static final String LAUNCHED = """
            (SELECT o.*, c.process AS launch_process, c.thread, c.start_ns AS launch_ns
             FROM gpu_ops o JOIN calls c USING (call_id) WHERE o.end_ns IS NOT NULL)""";

    /** Works on a few chunks at once, and hands the results over in order, on this thread. */
    public static <T> void forEach(Scope scope, Function<LaunchChunk, T> work, Consumer<T> results) {
        Chunks chunks = Chunks.of(scope);
        // A range that starts in a time window counts whole, as a kernel does.
        Function<Integer, Span> cuts = chunk ->
                new Span(chunks.cut(chunk), chunk + 1 < chunks.count() ? chunks.cut(chunk + 1) : Long.MAX_VALUE);
        chunks.inOrder(
                chunks.all(), cuts.andThen(span -> of(scope.database(), span)).andThen(work), results);
    }

    private static LaunchChunk of(Database whole, Span cuts) {
        Database rows = whole.between(Table.CALLS, "start_ns", cuts.start(), cuts.end())
                .between(Table.RANGES, "start_ns", Long.MIN_VALUE + 1, cuts.end())
                .between(Table.RANGES, "end_ns", cuts.start(), Long.MAX_VALUE);
        OpenRanges ranges = new OpenRanges(rows, cuts.end());
        // With no ranges there is nothing to say of launches, and none is read.
        rows = rows.withinAny(Table.GPU_OPS, ranges.all().isEmpty() ? List.of() : idsOfCalls(rows));
        return new LaunchChunk(rows.with("launched", () -> LAUNCHED), cuts, ranges);
    }

    private static List<Bounds> idsOfCalls(Database rows) {
        Columns ids = rows.read("SELECT call_id FROM calls", new Columns());
        return new IdIndex(ids.get(0), ids.count()).bounds("call_id");
    }

    /**
     * As {@link Database#scan}, with the innermost range around each launch.
     *
     * @param rest what follows SELECT in a query of {@code launched}; its columns start at index 4, after the launch's
     *     process, thread, time and whether it is backward
     */
    public void scan(String rest, BiConsumer<@Nullable OpenRange, long[]> handler) {
        database.scan(
                "SELECT launch_process, thread, launch_ns, coalesce(backward, false)::BIGINT, " + rest,
                row -> handler.accept(ranges.aroundLaunch(row[0], row[1], row[2], row[3] == 1), row));
    }
}
