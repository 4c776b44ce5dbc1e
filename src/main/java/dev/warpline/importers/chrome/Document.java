package dev.warpline.importers.chrome;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Limits;
import dev.warpline.importers.SortedRecords;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.system.Problem;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that one trace of events holds. Events come in any order, and the names that say what they mean may come last, so they
 * wait here, on disk if they are many, to be played in order of time.
 */
final class Document implements AutoCloseable {
    final Texts texts;
    final SortedRecords events;
    /** Begins and ends: B and E of a thread, or b and e of an id. */
    final SortedRecords halves;
    /** The scalars at the top level, and those one level down as {@code outer.inner}. */
    final Map<String, String> facts = new HashMap<>();

    final List<Map<String, String>> devices = new ArrayList<>();
    boolean fromClIntercept;
    boolean fromRocprof;
    boolean fromOnnxRuntime;
    /** A thread's nth E ends its nth B, and not the innermost. {@link Arg#LINK} holds n. */
    boolean endsInOrder;

    private final Source source;
    private final TraceBuilder trace;
    private final Map<String, Lane.Group> groups = new LinkedHashMap<>();
    private final List<Lane> lanes = new ArrayList<>();

    private @Nullable Lane lastLane;
    private long unpaired;

    Document(Source source, TraceBuilder trace) throws IOException {
        this.source = source;
        this.trace = trace;
        texts = new Texts(source.scratch(), Texts.MEMORY_BYTES);
        events = new SortedRecords(source.scratch(), SortedRecords.RUN_VALUES);
        halves = new SortedRecords(source.scratch(), SortedRecords.RUN_VALUES);
    }

    Lane lane(String pid, String tid) {
        if (lastLane == null || !lastLane.tid.equals(tid) || !lastLane.group.pid.equals(pid)) {
            lastLane = findLane(pid, tid);
        }
        return lastLane;
    }

    private Lane findLane(String pid, String tid) {
        Lane.Group group = groups.computeIfAbsent(pid, Lane.Group::new);
        return group.lanes.computeIfAbsent(tid, _ -> {
            TraceBuilder.checkLanes(lanes.size());
            lanes.add(new Lane(lanes.size(), group, tid));
            return lanes.getLast();
        });
    }

    Collection<Lane.Group> groups() {
        return groups.values();
    }

    List<Lane> lanes() {
        return lanes;
    }

    long size() {
        return events.size() + halves.size();
    }

    /** By start; of those that start together, the longest first, and flows last. */
    void play(long baseNs, Consumer<Event> listener) throws IOException {
        pairHalves();
        String activity = "Linking the events of " + source.shortName();
        long[] done = {0};
        events.drain(record -> {
            if (done[0]++ % 4096 == 0) {
                source.progress().update(activity, (double) done[0] / events.size());
            }
            listener.accept(new Event(record, lanes.get((int) record[Event.LANE]), texts, baseNs));
        });
    }

    @Override
    public void close() throws IOException {
        try (texts;
                events) {
            halves.close();
        }
    }

    private void pairHalves() throws IOException {
        Map<Object, Deque<long[]>> open = new HashMap<>();
        halves.drain(half -> {
            long phase = half[Event.PHASE];
            Lane lane = lanes.get((int) half[Event.LANE]);
            Object track = phase == 'B' || phase == 'E'
                    ? endsInOrder ? List.of(lane, Event.find(half, Arg.LINK)) : lane
                    : List.of(lane.group, texts.get(half[Event.CATEGORY]), Event.find(half, Arg.LINK));
            if (phase == 'B' || phase == 'b') {
                if (++unpaired > Limits.LANES) {
                    throw new Problem(
                            source.name() + " has more than " + Limits.LANES
                                    + " spans open at once, which is the limit.",
                            "Check that the program ends the ranges that it starts.");
                }
                open.computeIfAbsent(track, _ -> new ArrayDeque<>(2)).push(half);
                return;
            }
            Deque<long[]> begun = open.get(track);
            if (begun == null) {
                trace.lose(Damage.UNMATCHED_END, texts.get(half[Event.NAME]));
                return;
            }
            unpaired--;
            addSpan(begun.pop(), half[Event.START], Arrays.copyOfRange(half, Event.FIXED, half.length));
            if (begun.isEmpty()) {
                open.remove(track);
            }
        });
        for (Deque<long[]> begun : open.values()) {
            for (long[] begin : begun) {
                addSpan(begin, Row.NULL, new long[0]);
            }
        }
    }

    private void addSpan(long[] begin, long end, long[] moreArgs) throws IOException {
        long[] span = Arrays.copyOf(begin, begin.length + moreArgs.length);
        System.arraycopy(moreArgs, 0, span, begin.length, moreArgs.length);
        span[Event.PHASE] = begin[Event.PHASE] == 'B' ? Event.SPAN : Event.ASYNC_SPAN;
        span[Event.NEGATED_END] = -end;
        events.add(span);
    }
}
