package dev.warpline.view.endpoints;

import dev.warpline.report.output.Text;
import dev.warpline.report.output.Unit;
import dev.warpline.store.Database;
import dev.warpline.store.Digest;
import dev.warpline.trace.Range;
import dev.warpline.trace.Row;
import dev.warpline.view.index.CounterTracks;
import dev.warpline.view.index.Index;
import dev.warpline.view.index.Lane;
import dev.warpline.view.index.LaunchTracks;
import dev.warpline.view.index.Track;
import dev.warpline.view.index.Track.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The timeline's tracks, named and in order. */
public record Layout(long length, List<Group> groups) {
    /** A thread with this little of the busiest thread's events starts folded. */
    private static final double QUIET = 0.002;

    private static final int ID_LENGTH = 8;

    /** @param summary the lane that stands for the group in its heading */
    public record Group(
            String id,
            String icon,
            String title,
            String detail,
            boolean folded,
            @Nullable Integer summary,
            List<Line> tracks) {}

    /**
     * A track.
     *
     * @param peak of a counter
     * @param readOnce whether it is a counter with one reading, which says nothing of other times
     * @param critical the lane that says when it is on the critical path
     */
    public record Line(
            String id,
            String title,
            Kind kind,
            int firstLane,
            int lanes,
            Unit unit,
            double peak,
            boolean readOnce,
            @Nullable Integer critical) {}

    public static Layout of(ViewedTrace trace) {
        return new Maker(trace.index, trace.database()).layout();
    }

    private static final class Maker {
        private final Index index;
        /** By what it is, its process and its number. */
        private final Map<List<Object>, String> names = new HashMap<>();

        /** In a large job, only the first ranks start out open. */
        private static final int MAX_OPEN = 32;

        private final List<Long> processes;
        private final List<Group> groups = new ArrayList<>();

        Maker(Index index, Database database) {
            this.index = index;
            database.forEach(
                    """
                    SELECT 'thread', process, thread, name FROM threads
                    UNION ALL SELECT 'device', process, device, name FROM devices
                    UNION ALL SELECT 'stream', process, stream, name FROM streams
                    UNION ALL SELECT 'queue', process, device, api FROM devices WHERE api = 'opencl'
                    UNION ALL SELECT 'main', process, pid, 'main' FROM processes
                    UNION ALL SELECT 'command', process, 0, command FROM processes
                    UNION ALL SELECT 'process', process, 0, coalesce('Rank ' || rank, 'Process ' || pid) FROM processes""", row -> names.put(List.of(row.text(1), row.number(2), row.number(3)), row.textOrEmpty(4)));
            processes =
                    database.list("SELECT process FROM processes ORDER BY rank, start_ns, pid", row -> row.number(1));
        }

        Layout layout() {
            Map<Long, List<Track>> byProcess = new LinkedHashMap<>();
            processes.forEach(process -> byProcess.put(process, new ArrayList<>()));
            for (Track track : index.tracks) {
                Kind kind = track.key().kind();

                if (kind == Kind.STEPS) {
                    groups.add(new Group("steps", "steps", "Steps", "", false, track.firstLane(), List.of()));
                } else if (kind != Kind.CRITICAL
                        && !(track.key().part().equals(Range.RECORDING) && events(List.of(track)) == 1)) {
                    byProcess
                            .computeIfAbsent(track.key().process(), _ -> new ArrayList<>())
                            .add(track);
                }
            }
            byProcess.values().removeIf(List::isEmpty);
            Predicate<List<Track>> usesGpu =
                    tracks -> tracks.stream().anyMatch(track -> track.key().kind() == Kind.OPS);
            boolean hasWork = byProcess.values().stream().anyMatch(usesGpu);
            byProcess.values().stream()
                    .sorted(Comparator.comparing(usesGpu.negate()::test))
                    .forEach(tracks -> addProcess(tracks, byProcess.size() > 1, hasWork && !usesGpu.test(tracks)));
            return new Layout(index.span.length(), groups);
        }

        private void addProcess(List<Track> tracks, boolean named, boolean isHelper) {
            long process = tracks.getFirst().key().process();
            if (named) {
                String title = name("process", process, 0);
                boolean folded = isHelper || (processes.size() > MAX_OPEN && groups.size() > MAX_OPEN);
                add(
                        idOf("p", process),
                        "process",
                        title.isEmpty() ? "Process" : title,
                        name("command", process, 0),
                        folded,
                        List.of());
            }
            owned(tracks, kind -> !kind.onThread() && kind != Kind.COUNTER)
                    .forEach((id, own) -> add(
                            idOf("d", process, id), "gpu", deviceTitle(id), name("device", process, id), false, own));
            addThreads(process, tracks);
            owned(tracks, kind -> kind == Kind.COUNTER)
                    .forEach((id, own) -> add(
                            idOf("c", process, id),
                            "counter",
                            "Counters",
                            id == Row.NULL ? "" : deviceTitle(id),
                            false,
                            own));
        }

        private void addThreads(long process, List<Track> tracks) {
            List<List<Track>> threads =
                    new ArrayList<>(owned(tracks, Kind::onThread).values());
            threads.sort(
                    Comparator.comparing((List<Track> own) -> !isMain(own)).thenComparingLong(own -> -events(own)));
            long most = threads.stream().mapToLong(this::events).max().orElse(0);
            List<Line> others = new ArrayList<>();
            for (List<Track> own : threads) {
                long id = own.getFirst().key().owner();
                // The PyTorch profiler repeats the number in the name.
                String name = name("thread", process, id).replaceFirst("^thread \\d+ \\((.*)\\)$", "$1");
                String number = id == Row.NULL ? "" : "thread " + id;
                if (own.size() == 1 && own.getFirst().key().kind() == Kind.STATES && threads.size() > 1) {
                    others.add(line(own.getFirst(), (name + " " + number).strip()));
                } else if (isMain(own)) {
                    add(idOf("t", process, id), "thread", "Main thread", name.isEmpty() ? number : name, false, own);
                } else {
                    add(
                            idOf("t", process, id),
                            "thread",
                            name.isEmpty() ? "Thread" : name,
                            number,
                            events(own) < QUIET * most,
                            own);
                }
            }
            if (!others.isEmpty()) {
                groups.add(new Group(
                        idOf("o", process), "thread", "Other threads", "" + others.size(), true, null, others));
            }
        }

        /** For the address. It stays the same while a recording grows. */
        private static String idOf(Object... identity) {
            return Digest.of(Arrays.toString(identity)).substring(0, ID_LENGTH);
        }

        private boolean isMain(List<Track> thread) {
            Track.Key key = thread.getFirst().key();
            return !name("main", key.process(), key.owner()).isEmpty();
        }

        private static String deviceTitle(long device) {
            return device == Row.NULL ? "GPU" : "GPU " + device;
        }

        /** A device's activity, or a thread's states, go in the group's heading. */
        private void add(String id, String icon, String title, String detail, boolean folded, List<Track> tracks) {
            Integer summary = null;
            List<Line> lines = new ArrayList<>();
            for (Track track : tracks) {
                if (track.key().kind() == Kind.ACTIVITY || track.key().kind() == Kind.STATES) {
                    summary = track.firstLane();
                } else {
                    lines.add(line(track, title(track.key())));
                }
            }
            groups.add(new Group(id, icon, title, detail, folded, summary, lines));
        }

        /** By device or thread. A stream's launchers follow it. */
        private static Map<Long, List<Track>> owned(List<Track> tracks, Predicate<Kind> wanted) {
            Comparator<Track.Key> order = Comparator.comparing((Track.Key key) -> key.owner() == Row.NULL)
                    .thenComparingLong(Track.Key::owner)
                    .thenComparing(key -> key.kind() == Kind.LAUNCHERS ? Kind.OPS : key.kind())
                    .thenComparingLong(
                            key -> key.kind().onStream() && !key.part().isEmpty()
                                    ? Long.parseLong(key.stream())
                                    : Long.MAX_VALUE);
            return tracks.stream()
                    .filter(track -> wanted.test(track.key().kind()))
                    .sorted(Comparator.comparing(Track::key, order))
                    .collect(Collectors.groupingBy(
                            track -> track.key().owner(), LinkedHashMap::new, Collectors.toList()));
        }

        private String title(Track.Key key) {
            String part = key.part();
            return switch (key.kind()) {
                case OPS -> part.isEmpty() ? "No stream" : streamTitle(key);
                case IDLE -> "Why it is idle";
                case FRAMES -> "Your code";
                case CALLS -> "API calls";
                case COUNTER -> CounterTracks.title(part);
                case LAUNCHERS ->
                    switch (part.substring(part.indexOf(' ') + 1)) {
                        case LaunchTracks.CODE -> "From your code";
                        case LaunchTracks.OPERATORS -> "From operators";
                        case "layer" -> "From layers";
                        default -> "From NVTX ranges";
                    };
                default ->
                    switch (part) {
                        case "nvtx" -> "NVTX";
                        case "op" -> "Operators";
                        case "gc" -> "Garbage collection";
                        case "compile" -> "Start-up, compiling";
                        case "layer", "step", "import" -> Text.capitalised(part + "s");
                        default -> part.isEmpty() ? "Ranges" : Text.capitalised(part);
                    };
            };
        }

        private String streamTitle(Track.Key key) {
            String title = (name("queue", key.process(), key.owner()).isEmpty() ? "Stream " : "Queue ") + key.part();
            String name = name("stream", key.process(), Long.parseLong(key.part()));
            return name.isEmpty() || name.equalsIgnoreCase(title) ? title : title + " · " + name;
        }

        private Line line(Track track, String title) {
            Track.Key key = track.key();
            double[] peak = {0};
            if (key.kind() == Kind.COUNTER) {
                index.reader(track.firstLane())
                        .picture(Math.max(1, index.span.length()), cell -> peak[0] = Math.max(peak[0], cell.reading()));
            }
            Track critical = index.track(key.onCriticalPath());
            return new Line(
                    idOf(key.kind(), key.process(), key.owner(), key.part()),
                    title,
                    key.kind(),
                    track.firstLane(),
                    track.lanes(),
                    CounterTracks.unit(key.part()),
                    peak[0],
                    isReadOnce(track),
                    critical == null ? null : critical.firstLane());
        }

        private boolean isReadOnce(Track track) {
            if (track.key().kind() != Kind.COUNTER || events(List.of(track)) != 1) {
                return false;
            }
            int name = index.reader(track.firstLane()).event(0).name;
            return !index.names.get(name).style().equals(CounterTracks.SUMMED);
        }

        private long events(List<Track> tracks) {
            return tracks.stream()
                    .flatMap(
                            track -> index.lanes.subList(track.firstLane(), track.firstLane() + track.lanes()).stream())
                    .mapToLong(Lane::events)
                    .sum();
        }

        private String name(String what, long process, long id) {
            return names.getOrDefault(List.of(what, process, id), "");
        }
    }
}
