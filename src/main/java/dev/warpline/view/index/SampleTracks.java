package dev.warpline.view.index;

import dev.warpline.analysis.graph.Calls;
import dev.warpline.analysis.stacks.Stacks;
import dev.warpline.store.Database;
import dev.warpline.view.index.Chart.Level;
import dev.warpline.view.index.Track.Kind;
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
            "runnable", "Waiting for a core",
            "gpu", "Waiting for the GPU",
            "lock", "Waiting for a lock",
            "gil", "Waiting for the GIL",
            "io", "Waiting for I/O",
            "sleep", "Sleeping",
            "child", "Waiting for a child process");

    /** Only numbers cross into Java: making a string for each row would take most of the time. */
    private static final String STATE = "(hash(state) >> 1)::BIGINT";

    private record Charts(Chart states, Chart frames) {
        static Charts of(Calls.Caller thread, IndexWriter index) {
            return new Charts(
                    new Chart(index.track(new Track.Key(Kind.STATES, thread.process(), thread.thread(), ""))),
                    new Chart(index.track(new Track.Key(Kind.FRAMES, thread.process(), thread.thread(), ""))));
        }
    }

    private SampleTracks() {}

    /** Such as {@code loss.backward() · train.py:41}. */
    static String title(Stacks.Frame frame) {
        String file = frame.file();
        return EventTracks.label(frame.label()) + (file == null ? "" : titleEnding(file, frame.line()));
    }

    /** What the titles of one line's frames have in common. */
    public static String titleEnding(String file, long line) {
        return AnalysisTracks.SEPARATOR + file.substring(file.lastIndexOf('/') + 1) + (line > 0 ? ":" + line : "");
    }

    static void add(Database database, IndexWriter index) {
        Map<Long, List<Level>> lines = new HashMap<>();
        Stacks.where(database, "NOT library AND stack_id IN (SELECT stack_id FROM samples)")
                .forEach((id, frames) -> lines.put(
                        id,
                        frames.stream()
                                .skip(Math.max(0, frames.size() - MAX_DEPTH))
                                .map(frame -> new Level(index.name(Kind.FRAMES, title(frame), "frame"), 0))
                                .toList()));
        Map<Long, Integer> states = new HashMap<>();
        database.forEach(
                "SELECT " + STATE + ", coalesce(state, 'running') FROM (SELECT DISTINCT state FROM samples) ORDER BY 2",
                row -> {
                    String word = row.textOrEmpty(2);
                    states.put(
                            row.number(1), index.name(Kind.STATES, STATES.getOrDefault(word, word), "state:" + word));
                });
        Map<Calls.Caller, Charts> threads = new HashMap<>();
        database.scan(
                "SELECT process, thread, time_ns, coalesce(weight_ns, " + USUAL_WEIGHT_NS + "), stack_id, " + STATE
                        + " FROM samples WHERE time_ns IS NOT NULL ORDER BY time_ns",
                row -> {
                    Charts own = threads.computeIfAbsent(
                            new Calls.Caller(row[0], row[1]), thread -> Charts.of(thread, index));
                    long stack = row[4];
                    // A state is kept apart for each stack, so that selecting one shows what was sampled there.
                    add(
                            own.states,
                            row[2],
                            row[3],
                            List.of(new Level(Objects.requireNonNull(states.get(row[5])), stack)),
                            stack);
                    add(own.frames, row[2], row[3], lines.getOrDefault(stack, List.of()), stack);
                });
        for (Charts own : threads.values()) {
            own.states.close();
            own.frames.close();
        }
    }

    private static void add(Chart chart, long end, long weight, List<Level> levels, long stack) {
        boolean follows = end - weight - weight / 2 <= chart.until();
        chart.add(follows ? chart.until() : end - weight, end, levels, stack, follows);
    }
}
