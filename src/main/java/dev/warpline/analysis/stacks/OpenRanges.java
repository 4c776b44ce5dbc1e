package dev.warpline.analysis.stacks;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Numbering;
import dev.warpline.analysis.graph.Order;
import dev.warpline.store.Database;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which ranges each thread was in, at each moment of a chunk. A range holds its start and not its end. This is the one
 * answer to "which range launched this kernel": see {@link #aroundLaunch}.
 */
public final class OpenRanges {
    /** A range that starts inside so many others is counted, but holds nothing. */
    private static final int MAX_DEPTH = 256;

    private static final String NAME_ID = "(hash(hash(source), hash(name), hash(domain), end_ns IS NULL) >> 1)::BIGINT";

    /** Takes a stretch of a thread's time in which no range starts or ends. */
    @FunctionalInterface
    public interface Visitor {
        void accept(long start, long end, @Nullable OpenRange innermost);
    }

    /** One thread's innermost range, from each of these times on. */
    private static final class Lane {
        final LongArrayList times = LongArrayList.of(Long.MIN_VALUE);
        final List<@Nullable OpenRange> innermost = new ArrayList<>();
        boolean hasMarks;
        boolean hasLayers;
        /** Searches mostly come in order of time. It is only a guess, so threads may share it. */
        int found;

        Lane() {
            innermost.add(null);
        }

        void set(long time, @Nullable OpenRange range) {
            times.add(time);
            innermost.add(range);
        }

        void closeUntil(long time) {
            for (OpenRange last = innermost.getLast();
                    last != null && last.firstEndNs <= time;
                    last = innermost.getLast()) {
                set(last.firstEndNs, last.leftAt(last.firstEndNs));
            }
        }

        int placeOf(long time) {
            int next = Order.firstAboveNear(found, times.elements(), times.size(), time);
            found = next;
            return next - 1;
        }

        @Nullable
        OpenRange at(long time) {
            return innermost.get(placeOf(time));
        }

        void split(long from, long to, Visitor visitor) {
            for (int place = placeOf(from); place < times.size() && times.getLong(place) < to; place++) {
                long start = Math.max(from, times.getLong(place));
                long end = place + 1 < times.size() ? Math.min(to, times.getLong(place + 1)) : to;
                if (start < end) {
                    visitor.accept(start, end, innermost.get(place));
                }
            }
        }
    }

    private final Lane noRanges = new Lane();
    private final Long2ObjectMap<Lane> lanes = new Long2ObjectOpenHashMap<>();
    private final Long2ObjectMap<List<Lane>> marking = new Long2ObjectOpenHashMap<>();
    private final Long2ObjectMap<List<Lane>> runningLayers = new Long2ObjectOpenHashMap<>();
    private final List<OpenRange> all = new ArrayList<>();

    /** For ranges that are at hand already: {@link #add} them, and then {@link #finish}. */
    public OpenRanges() {}

    /** @param database a scope's, whose ranges may be narrowed to those that reach into the chunk */
    public OpenRanges(Database database, long untilNs) {
        String rows = " FROM (FROM ranges WHERE end_ns >= start_ns UNION ALL FROM unfinished_ranges)"
                + " WHERE source IS DISTINCT FROM 'recording' AND start_ns < " + untilNs;
        Long2ObjectMap<OpenRange.Name> names = new Long2ObjectOpenHashMap<>();
        database.forEach(
                "SELECT DISTINCT " + NAME_ID + " AS id, coalesce(source, '') AS source, name, domain,"
                        + " regexp_replace(name, '(^ProfilerStep)#[0-9]+$|, (op_id|seq|stashed seq) = [0-9]+', '\\1', 'g') AS label,"
                        + " end_ns IS NOT NULL AS finished FROM (SELECT DISTINCT source, name, domain, end_ns * 0 AS end_ns"
                        + rows + ")",
                row -> names.put(row.number("id"), row.as(OpenRange.Name.class)));
        if (!names.isEmpty()) {
            database.scan(
                    "SELECT process, thread, start_ns, coalesce(end_ns, " + Long.MAX_VALUE + ") AS until, " + NAME_ID
                            + rows + " ORDER BY start_ns, until DESC, range_id",
                    row -> add(row[0], row[1], row[2], row[3], Objects.requireNonNull(names.get(row[4]))));
        }
        finish();
    }

    public void finish() {
        lanes.values().forEach(lane -> lane.closeUntil(Long.MAX_VALUE - 1));
    }

    /** Each thread's must come in order of start, the longer first. One that never ended lasts for ever. */
    public void add(long process, long thread, long start, long end, OpenRange.Name name) {
        Lane lane = lanes.computeIfAbsent(Numbering.pair(process, thread), _ -> new Lane());
        lane.closeUntil(start);
        OpenRange range = new OpenRange(lane.innermost.getLast(), name, thread, start, end);
        all.add(range);
        if (range.depth < MAX_DEPTH) {
            lane.set(start, range);
        }
        if (!lane.hasMarks && name.isMark()) {
            lane.hasMarks =
                    marking.computeIfAbsent(process, _ -> new ArrayList<>()).add(lane);
        }
        if (!lane.hasLayers && name.isLayer()) {
            lane.hasLayers = runningLayers
                    .computeIfAbsent(process, _ -> new ArrayList<>())
                    .add(lane);
        }
    }

    /** Each range as it started, in order of time. */
    public List<OpenRange> all() {
        return all;
    }

    private Lane lane(long process, long thread) {
        return lanes.getOrDefault(Numbering.pair(process, thread), noRanges);
    }

    /**
     * The ranges that the launching thread was in. Autograd launches from threads of its own while the program's waits,
     * so a backward launch also lies in the marks that the other threads of its process had open.
     */
    public @Nullable OpenRange aroundLaunch(long process, long thread, long timeNs, boolean backward) {
        Lane own = lane(process, thread);
        return backward ? withMarksOfOthers(own, process, timeNs) : own.at(timeNs);
    }

    private @Nullable OpenRange withMarksOfOthers(Lane own, long process, long timeNs) {
        OpenRange marks = null;
        for (Lane other : marking.getOrDefault(process, List.of())) {
            for (OpenRange range : OpenRange.pathOf(other == own ? null : other.at(timeNs))) {
                marks = range.name.isMark() ? range.inside(marks) : marks;
            }
        }
        if (marks == null) {
            return own.at(timeNs);
        }
        for (OpenRange range : OpenRange.pathOf(own.at(timeNs))) {
            marks = range.inside(marks);
        }
        return marks;
    }

    /** For an allocation, which names no thread: the layer that its process entered last, of those still open. */
    public @Nullable OpenRange latestLayer(long process, long timeNs) {
        OpenRange latest = null;
        for (Lane lane : runningLayers.getOrDefault(process, List.of())) {
            OpenRange range = lane.at(timeNs);
            if (range != null && range.layer != null && (latest == null || range.layer.startNs > latest.startNs)) {
                latest = range.layer;
            }
        }
        return latest;
    }

    public void split(long process, long thread, long from, long to, Visitor visitor) {
        lane(process, thread).split(from, to, visitor);
    }

    public void splitEachThread(Span span, Visitor visitor) {
        lanes.values().forEach(lane -> lane.split(span.start(), span.end(), visitor));
    }
}
