package dev.warpline.view.index;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.graph.Catalog;
import dev.warpline.analysis.graph.Numbering;
import dev.warpline.analysis.graph.Order;
import dev.warpline.report.output.Text;
import dev.warpline.store.Database;
import dev.warpline.store.SqlFiles;
import dev.warpline.store.Values;
import dev.warpline.symbols.DistinctNames;
import dev.warpline.symbols.ShortNames;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Row;
import dev.warpline.view.index.IndexWriter.TrackWriter;
import dev.warpline.view.index.Track.Kind;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Indexes the tables whose rows are named intervals, and how busy they keep each device. */
public final class EventTracks {
    /** A table and, as SQL, where its rows go. The resource of the table's name lists the kinds of row that it has. */
    public record Source(Kind kind, String table, String id, String owner, String part) {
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

    public static final Source OPS = new Source(Kind.OPS, "gpu_ops", "op_id", "device", "stream");
    public static final Source CALLS = new Source(Kind.CALLS, "calls", "call_id", "thread", "''");
    public static final Source RANGES = new Source(Kind.RANGES, "ranges", "range_id", "thread", "source");

    /** Of each table. Past it, the names with least time are drawn under one label. */
    private static final int MAX_NAMES = 100_000;

    private static final Pattern TRANSFER = Pattern.compile("\\[(memcpy|migration) (\\w+)]");
    private static final int MAX_LABEL = 160;
    /** A kernel is rare if it ran at most twice, or is at most one in this many. */
    private static final long RARE = 100_000;
    /** From here a launch stands out. The deviation spares a kernel that is often run on inputs of very different sizes. */
    private static final String SLOW = "greatest(10 * time / n, time / n + 6 * deviation)";

    private static final int MIN_FOR_RARITY = 200;

    private static final String NAMES = """
            WITH heaviest AS (
              SELECT name, style, sum(n) AS n, sum(n) FILTER (time IS NOT NULL) AS finished, sum(time) AS time, sum(squares) AS squares
              FROM drawn GROUP BY ALL ORDER BY time DESC, name, style LIMIT %d),
            keyed AS (
              SELECT h.*, string_agg(DISTINCT name_key, ' ') AS keys
              FROM heaviest h JOIN drawn d ON h.name IS NOT DISTINCT FROM d.name AND h.style IS NOT DISTINCT FROM d.style GROUP BY ALL)
            SELECT name, style, n, %s, keys
            FROM (SELECT *, sqrt(greatest(0, squares / finished - (time / finished) ** 2)) AS deviation FROM keyed)
            ORDER BY time DESC, name, style""".formatted(MAX_NAMES, SLOW);

    private final IndexWriter index;
    private final Source source;
    private final Long2ObjectMap<Known> names = Numbering.sparseMap();
    private final Long2ObjectMap<Target> targets = Numbering.sparseMap();
    /** For each device or thread, the intervals in which it does anything. Only a device's are drawn. */
    private final List<Chart> activities = new ArrayList<>();

    private final int busy;

    /** @param notableNs the length from which an event of this name stands out */
    private record Known(
            int number, long notableNs, @Nullable String text) {}

    /** @param owner the number of its device or thread */
    private record Target(Track.Key key, TrackWriter track, int owner) {}

    EventTracks(Scope scope, IndexWriter index, Source source) {
        this.index = index;
        this.source = source;
        String many = "[one of many names]";
        names.defaultReturnValue(new Known(index.name(source.kind, many, "call"), Long.MAX_VALUE, many));
        busy = index.name(Kind.ACTIVITY, "GPU busy", "busy");
        Database database = scope.database();
        Map<String, String> parameters = Map.ofEntries(
                Map.entry("kind", source.kind == Kind.OPS ? Catalog.OP_KIND : Catalog.CALL_KIND),
                Map.entry("scale", scope.sampling().scale() + "::DOUBLE"),
                Map.entry("track", EventRows.TRACK_OF_RANGE),
                Map.entry("name", EventRows.NAME_OF_RANGE));
        database.keep("drawn", SqlFiles.read(EventTracks.class, source.table, parameters));
        numberNames(database);
        numberTracks(database);
        database.execute("DROP TABLE drawn");
    }

    private void numberNames(Database database) {
        long total = database.number("SELECT coalesce(sum(n), 0)::BIGINT FROM drawn");
        List<Values> rows = database.list(NAMES, Values::copy);
        Predicate<Values> isKernel = row -> source.kind == Kind.OPS && GpuOp.KERNEL.equals(row.text(2));
        Map<String, String> kernels = DistinctNames.of(rows.stream()
                .filter(isKernel)
                .map(row -> row.text(1))
                .filter(Objects::nonNull)
                .toList());
        for (Values row : rows) {
            String text = Objects.requireNonNullElse(row.text(1), "[unnamed]");
            String style = Objects.requireNonNullElse(row.text(2), "call");
            boolean isRare = total >= MIN_FOR_RARITY && row.real(3) <= Math.max(2, total / RARE);
            String label = label(source.kind == Kind.OPS ? kernels.getOrDefault(text, operationLabel(text)) : text);
            long notableNs = !isKernel.test(row) ? Long.MAX_VALUE : isRare ? 0 : 1 + (long) row.real(4);
            Known known = new Known(index.name(source.kind, text, label, style), notableNs, row.text(1));
            for (String key : row.textOrEmpty(5).split(" ", -1)) {
                names.put(Long.parseLong(key), known);
            }
        }
    }

    /** A box is often narrow, so a copy's direction comes first. */
    public static String operationLabel(String name) {
        Matcher transfer = TRANSFER.matcher(name);
        return transfer.matches() ? transfer.group(2) + " " + transfer.group(1) : ShortNames.of(name);
    }

    static String label(String text) {
        return Text.cut(text, MAX_LABEL);
    }

    private void numberTracks(Database database) {
        Map<Track.Key, Integer> owners = new HashMap<>();
        database.forEach("SELECT DISTINCT process, owner, part, track_key FROM drawn ORDER BY ALL", row -> {
            Track.Key key = source.key(row, 1);
            TrackWriter track = index.track(key);
            int owner = owners.computeIfAbsent(new Track.Key(Kind.ACTIVITY, key.process(), key.owner(), ""), device -> {
                activities.add(new Chart(index.track(device)));
                return activities.size() - 1;
            });
            targets.put(row.number(4), new Target(key, track, owner));
        });
    }

    Track.Key trackOf(EventRows rows, int row) {
        return targets.get(rows.trackKeys()[row]).key;
    }

    @Nullable
    String nameOf(EventRows rows, int row) {
        return names.get(rows.nameKeys()[row]).text;
    }

    /** Draws those that start from a time on. It gives the order of all: by device or thread, and then by start. */
    int[] add(EventRows rows, long from) {
        int[] order = orderOf(rows);
        for (int row : order) {
            if (rows.starts()[row] >= from) {
                addEvent(rows, row);
            }
        }
        return order;
    }

    /** One device's or thread's rows are stored nearly in order, so sorting them apart costs next to nothing. */
    private int[] orderOf(EventRows rows) {
        int[] next = new int[activities.size() + 1];
        for (int row = 0; row < rows.count(); row++) {
            next[targets.get(rows.trackKeys()[row]).owner + 1]++;
        }
        Arrays.parallelPrefix(next, Integer::sum);
        int[] firsts = next.clone();
        int[] order = new int[rows.count()];
        for (int row = 0; row < rows.count(); row++) {
            order[next[targets.get(rows.trackKeys()[row]).owner]++] = row;
        }
        for (int owner = 0; owner < activities.size(); owner++) {
            sort(rows, order, firsts[owner], firsts[owner + 1]);
        }
        return order;
    }

    private static void sort(EventRows rows, int[] order, int from, int to) {
        long[] starts = rows.starts();
        Order.sort(order, starts, from, to);
        for (int first = from, place = from + 1; place <= to; place++) {
            if (place == to || starts[order[place]] != starts[order[first]]) {
                if (place - first > 1) {
                    IntArrays.quickSort(order, first, place, rows::compareTied);
                }
                first = place;
            }
        }
    }

    private void addEvent(EventRows rows, int row) {
        Target target = targets.get(rows.trackKeys()[row]);
        Known name = names.get(rows.nameKeys()[row]);
        long start = rows.starts()[row];
        long end = rows.ends()[row];
        if (end == Row.NULL) {
            target.track.add(start, index.span.end(), name.number, Cell.UNFINISHED, rows.ids()[row]);
            return;
        }
        target.track.add(start, end, name.number, end - start >= name.notableNs ? Cell.NOTABLE : 0, rows.ids()[row]);
        if (source.kind == Kind.OPS) {
            Chart activity = activities.get(target.owner);
            activity.add(start, Math.max(start, end), busy, Row.NULL, start <= activity.until());
        }
    }

    void finish() {
        activities.forEach(Chart::close);
    }
}
