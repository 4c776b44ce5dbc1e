package dev.warpline.view.index;

import dev.warpline.report.output.Text;
import dev.warpline.store.Database;
import dev.warpline.store.Values;
import dev.warpline.symbols.DistinctNames;
import dev.warpline.symbols.ShortNames;
import dev.warpline.system.Progress;
import dev.warpline.trace.Row;
import dev.warpline.view.index.IndexWriter.TrackWriter;
import dev.warpline.view.index.Track.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Indexes the tables whose rows are named intervals, and how busy they keep each device. */
public final class EventTracks {
    /** A table and, as SQL, where its rows go and how they look. */
    public record Source(Kind kind, String table, String id, String owner, String part, String style, String title) {
        /** The five columns by which {@link #find} knows a row. */
        public String address() {
            return String.join(", ", "process", owner, part, "start_ns", id);
        }

        /** The address of a group's longest row. */
        public String longest() {
            return "unnest(arg_max(struct_pack(%s), end_ns - start_ns))".formatted(address());
        }

        public Index.@Nullable Place find(Index index, Values row, int firstColumn) {
            long start = row.number(firstColumn + 3);
            long id = row.number(firstColumn + 4);
            return start == Row.NULL
                    ? index.findUnfinished(kind, id)
                    : index.find(key(row, firstColumn), start - index.span.start(), id);
        }

        Track.Key key(Values row, int firstColumn) {
            return new Track.Key(
                    kind, row.number(firstColumn), row.number(firstColumn + 1), row.textOrEmpty(firstColumn + 2));
        }
    }

    public static final Source OPS =
            new Source(Kind.OPS, "gpu_ops", "op_id", "device", "stream", "kind", "Indexing GPU work");
    public static final Source CALLS = new Source(
            Kind.CALLS,
            "calls",
            "call_id",
            "thread",
            "''",
            "CASE WHEN error <> 0 THEN 'error' WHEN waits THEN 'wait' ELSE 'call' END",
            "Indexing calls");
    public static final Source RANGES =
            new Source(Kind.RANGES, "ranges", "range_id", "thread", "source", "'range:' || source", "Indexing ranges");

    /** Of each table. Past it, the names with least time are drawn under one label. */
    private static final int MAX_NAMES = 100_000;

    private static final Pattern TRANSFER = Pattern.compile("\\[(memcpy|migration) (\\w+)]");
    private static final int MAX_LABEL = 160;
    /** A kernel is rare if it ran at most twice, or is at most one in this many. */
    private static final long RARE = 100_000;
    /** From here a launch stands out. The deviation spares a kernel that is often run on inputs of very different sizes. */
    private static final String SLOW = "greatest(10 * time / n, time / n + 6 * deviation)";

    private static final int MIN_FOR_RARITY = 200;

    private final Database database;
    private final IndexWriter index;
    private final Source source;
    private final List<Known> names = new ArrayList<>();
    private final List<Target> targets = new ArrayList<>();
    private final Map<Track.Key, Chart> activities = new HashMap<>();
    private final int otherName;
    private final List<Chart.Level> busy;
    private long total;
    private long done;

    /** @param notableNs the length from which an event of this name stands out */
    private record Known(int number, long notableNs) {}

    /** @param activity the intervals in which its device is doing anything */
    private record Target(TrackWriter track, Chart activity) {}

    private EventTracks(Database database, IndexWriter index, Source source) {
        this.database = database.with(
                "drawn",
                () -> "(SELECT process, %s AS owner, %s AS part, %s AS style,"
                                .formatted(source.owner, source.part, source.style)
                        + " name, start_ns, end_ns, %s AS id FROM %s WHERE start_ns IS NOT NULL)"
                                .formatted(source.id, source.table));
        this.index = index;
        this.source = source;
        otherName = index.name(source.kind, "[one of many names]", "call");
        busy = List.of(new Chart.Level(index.name(Kind.ACTIVITY, "GPU busy", "busy"), 0));
    }

    public static void add(Database database, IndexWriter index, Progress progress) {
        for (Source source : List.of(OPS, CALLS, RANGES)) {
            new EventTracks(database, index, source).add(progress);
        }
    }

    private void add(Progress progress) {
        progress.update(source.title, 0);

        total = database.number("SELECT count(*) FROM drawn");
        numberNames();
        numberTracks();
        // Only numbers cross into Java: making a string for each row would take most of the time.
        database.scan("""
                SELECT start_ns, end_ns, id, t.number, coalesce(n.number, -1)
                FROM drawn d JOIN drawn_tracks t ON d.process IS NOT DISTINCT FROM t.process
                       AND d.owner IS NOT DISTINCT FROM t.owner AND d.part IS NOT DISTINCT FROM t.part
                     LEFT JOIN drawn_names n ON d.name IS NOT DISTINCT FROM n.name AND d.style IS NOT DISTINCT FROM n.style
                ORDER BY start_ns, end_ns DESC NULLS FIRST, id""", row -> {
            addEvent(row[0], row[1], row[2], targets.get((int) row[3]), (int) row[4]);
            if (++done % (1 << 16) == 0) {
                progress.update(source.title, (double) done / total);
            }
        });
        activities.values().forEach(Chart::close);
    }

    private void numberNames() {
        database.execute("CREATE OR REPLACE TABLE drawn_names AS SELECT *,"
                + " (row_number() OVER (ORDER BY time DESC, name, style) - 1) AS number"
                + " FROM (SELECT name, style, count(*) AS n, sum(end_ns - start_ns) AS time, stddev_pop(end_ns - start_ns) AS deviation FROM drawn GROUP BY ALL"
                + " ORDER BY time DESC, name, style LIMIT " + MAX_NAMES + ")");
        String named = "SELECT name FROM drawn_names WHERE style = 'kernel' AND name IS NOT NULL";
        Map<String, String> kernels =
                source.kind == Kind.OPS ? DistinctNames.of(database.list(named, row -> row.text(1))) : Map.of();
        database.forEach("SELECT name, style, n, " + SLOW + " FROM drawn_names ORDER BY number", row -> {
            String text = Objects.requireNonNullElse(row.text(1), "[unnamed]");
            String style = Objects.requireNonNullElse(row.text(2), "call");
            boolean isKernel = source.kind == Kind.OPS && style.equals("kernel");
            boolean isRare = total >= MIN_FOR_RARITY && row.numberOrZero(3) <= Math.max(2, total / RARE);
            String label = label(source.kind == Kind.OPS ? kernels.getOrDefault(text, operationLabel(text)) : text);
            long notableNs = !isKernel ? Long.MAX_VALUE : isRare ? 0 : 1 + (long) row.real(4);
            names.add(new Known(index.name(source.kind, text, label, style), notableNs));
        });
    }

    /** A box is often narrow, so a copy's direction comes first. */
    public static String operationLabel(String name) {
        Matcher transfer = TRANSFER.matcher(name);
        return transfer.matches() ? transfer.group(2) + " " + transfer.group(1) : ShortNames.of(name);
    }

    static String label(String text) {
        return Text.cut(text, MAX_LABEL);
    }

    private void numberTracks() {
        database.keep("drawn_tracks", """
                SELECT *, row_number() OVER (ORDER BY process, owner, part) - 1 AS number
                FROM (SELECT DISTINCT process, owner, part FROM drawn)""");
        database.forEach("SELECT process, owner, part FROM drawn_tracks ORDER BY number", row -> {
            Track.Key key = source.key(row, 1);
            Track.Key device = new Track.Key(Kind.ACTIVITY, key.process(), key.owner(), "");
            targets.add(new Target(
                    index.track(key), activities.computeIfAbsent(device, _ -> new Chart(index.track(device)))));
        });
    }

    private void addEvent(long start, long end, long id, Target target, int known) {
        int name = known < 0 ? otherName : names.get(known).number;
        if (end == Row.NULL) {
            target.track.add(start, index.span.end(), name, Cell.UNFINISHED, id);
            return;
        }
        target.track.add(
                start, end, name, known >= 0 && end - start >= names.get(known).notableNs ? Cell.NOTABLE : 0, id);
        if (source.kind == Kind.OPS) {
            target.activity.add(start, Math.max(start, end), busy, Row.NULL, start <= target.activity.until());
        }
    }
}
