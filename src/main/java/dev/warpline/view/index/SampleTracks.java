package dev.warpline.view.index;

import dev.warpline.store.Database;
import dev.warpline.view.index.IndexWriter.TrackWriter;
import dev.warpline.view.index.Track.Key;
import dev.warpline.view.index.Track.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Indexes CPU samples twice: as each thread's state, and as a chart of the user's lines on its stack. */
public final class SampleTracks {
    /** The innermost are kept. */
    private static final int MAX_DEPTH = 12;
    /** For a sample whose source does not say how long it stands for. */
    private static final long USUAL_WEIGHT_NS = 1_000_000;

    private static final Map<String, String> STATES = Map.of(
            "running", "Running",
            "gpu", "Waiting for the GPU",
            "lock", "Waiting for a lock",
            "gil", "Waiting for the GIL",
            "io", "Waiting for I/O",
            "sleep", "Sleeping",
            "child", "Waiting for a child process");

    private SampleTracks() {}

    public static String describe(String state) {
        return STATES.getOrDefault(state, state);
    }

    public static void add(Database database, IndexWriter index) {
        Map<Long, int[]> lines = new HashMap<>();
        Stacks.where(database, "NOT library AND stack_id IN (SELECT stack_id FROM samples)")
                .forEach((id, frames) -> lines.put(
                        id,
                        frames.stream()
                                .skip(Math.max(0, frames.size() - MAX_DEPTH))
                                .mapToInt(frame -> {
                                    String text = EventTracks.label(frame.label()) + "  " + frame.place();
                                    return index.name(Kind.FRAMES, text, text, "frame");
                                })
                                .toArray()));
        Map<String, int[]> states = new HashMap<>();
        Map<Key, Chart> charts = new HashMap<>();
        int[] none = {};
        database.forEach(
                "SELECT process, thread, time_ns, coalesce(weight_ns, " + USUAL_WEIGHT_NS + "), stack_id, state"
                        + " FROM samples WHERE time_ns IS NOT NULL ORDER BY time_ns",
                row -> {
                    long process = Database.longOrNull(row, 1);
                    long thread = Database.longOrNull(row, 2);
                    long end = row.getLong(3);
                    long start = end - row.getLong(4);
                    long stack = Database.longOrNull(row, 5);
                    int[] state = states.computeIfAbsent(
                            Objects.requireNonNullElse(row.getString(6), "running"),
                            word -> new int[] {index.name(Kind.STATES, describe(word), describe(word), "state:" + word)
                            });
                    charts.computeIfAbsent(new Key(Kind.STATES, process, thread, ""), key -> new Chart(index, key))
                            .add(start, end, state, stack);
                    charts.computeIfAbsent(new Key(Kind.FRAMES, process, thread, ""), key -> new Chart(index, key))
                            .add(start, end, lines.getOrDefault(stack, none), stack);
                });
        charts.values().forEach(chart -> chart.closeFrom(0));
    }

    /** Joins samples that follow one another and agree down to some depth. */
    private static final class Chart {
        private final TrackWriter track;
        /** A state is kept apart for each stack, so that selecting one shows what was sampled there. */
        private final boolean byStack;

        private final List<Open> open = new ArrayList<>();
        private long until = Long.MIN_VALUE;

        private record Open(int name, long start, long stack) {}

        Chart(IndexWriter index, Key key) {
            track = index.track(key);
            byStack = key.kind() == Kind.STATES;
        }

        void add(long start, long end, int[] names, long stack) {
            boolean follows = start - (end - start) / 2 <= until;
            int same = 0;
            while (follows
                    && same < Math.min(names.length, open.size())
                    && open.get(same).name == names[same]
                    && (!byStack || open.get(same).stack == stack)) {
                same++;
            }
            closeFrom(same);
            for (int depth = same; depth < names.length; depth++) {
                open.add(new Open(names[depth], follows ? until : start, stack));
            }
            until = end;
        }

        void closeFrom(int depth) {
            while (open.size() > depth) {
                Open last = open.removeLast();
                track.addTo(open.size(), last.start, until, last.name, 0, last.stack);
            }
        }
    }
}
