package dev.warpline.view.index;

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

    private SampleTracks() {}

    /** Such as {@code loss.backward() · train.py:41}. */
    static String title(Stacks.Frame frame) {
        String file = frame.file();
        String place = file == null ? "" : AnalysisTracks.SEPARATOR + file.substring(file.lastIndexOf('/') + 1);
        return EventTracks.label(frame.label()) + place + (file != null && frame.line() > 0 ? ":" + frame.line() : "");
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
        Map<String, Integer> states = new HashMap<>();
        Map<Track.Key, Chart> charts = new HashMap<>();
        database.forEach(
                "SELECT process, thread, time_ns, coalesce(weight_ns, " + USUAL_WEIGHT_NS + "), stack_id, state"
                        + " FROM samples WHERE time_ns IS NOT NULL ORDER BY time_ns",
                row -> {
                    long end = row.numberOrZero(3);
                    long weight = row.numberOrZero(4);
                    long stack = row.number(5);
                    int state = states.computeIfAbsent(
                            Objects.requireNonNullElse(row.text(6), "running"),
                            word -> index.name(Kind.STATES, STATES.getOrDefault(word, word), "state:" + word));
                    for (Kind kind : List.of(Kind.STATES, Kind.FRAMES)) {
                        Track.Key key = new Track.Key(kind, row.number(1), row.number(2), "");
                        Chart chart = charts.computeIfAbsent(key, _ -> new Chart(index.track(key)));
                        boolean follows = end - weight - weight / 2 <= chart.until();
                        // A state is kept apart for each stack, so that selecting one shows what was sampled there.
                        List<Level> levels = kind == Kind.STATES
                                ? List.of(new Level(state, stack))
                                : lines.getOrDefault(stack, List.of());
                        chart.add(follows ? chart.until() : end - weight, end, levels, stack, follows);
                    }
                });
        charts.values().forEach(Chart::close);
    }
}
