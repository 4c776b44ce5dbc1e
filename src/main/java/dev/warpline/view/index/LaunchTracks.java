package dev.warpline.view.index;

import dev.warpline.analysis.graph.Batch;
import dev.warpline.analysis.graph.Catalog;
import dev.warpline.analysis.graph.Numbering;
import dev.warpline.analysis.stacks.OpenRange;
import dev.warpline.analysis.stacks.Stacks;
import dev.warpline.store.Columns;
import dev.warpline.store.Database;
import dev.warpline.trace.framework.Layer;
import dev.warpline.view.index.Chart.Level;
import dev.warpline.view.index.Track.Kind;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Shows under a stream, on the GPU's time, the user's line, the operator and the marked ranges that launched its work. */
public final class LaunchTracks {
    public static final String CODE = "code";
    public static final String OPERATORS = "op";

    /** Sources of ranges. */
    static final List<String> MARKS = List.of("nvtx", "layer");

    private static final int MAX_DEPTH = 4;
    private static final int MAX_ANCESTORS = 32;
    private static final int MAX_NAMES = 100_000;
    /** A stream with less than this share of its process's GPU time goes without. */
    private static final double MIN_SHARE = 0.02;
    /** A line's box does not reach across a longer pause. */
    private static final long MAX_PAUSE_NS = 500_000;

    private static final String STREAMS = """
            WITH streams AS (
              SELECT process, device, stream FROM op_kinds WHERE stream IS NOT NULL GROUP BY process, device, stream
              QUALIFY sum(total_ns) >= %s * sum(sum(total_ns)) OVER (PARTITION BY process, device))
            SELECT process, device, stream, %s FROM op_kinds JOIN streams USING (process, device, stream)
            ORDER BY 1, 2, 3""".formatted(MIN_SHARE, Catalog.OP_KIND);

    private final IndexWriter index;
    private final Map<Track.Key, Stream> streams = new HashMap<>();
    private final Long2ObjectMap<Stream> streamOfKind = Numbering.sparseMap();
    /** By stack: the name of its line forward, and then backward. */
    private final Long2ObjectMap<int[]> lines = Numbering.sparseMap();

    private final Long2IntMap operators = new Long2IntOpenHashMap();
    /** By source and text. */
    private final Map<String, Map<String, Integer>> markNames = new HashMap<>();
    /** The same by {@link OpenRange.Name#id}, which is faster. */
    private final Long2IntMap markNumbers = new Long2IntOpenHashMap();
    /** From a layer's name to that of the layer around it. */
    private final Map<String, String> parents = new HashMap<>();

    private final List<Level> levels = new ArrayList<>();
    private int markCount;

    private record Stream(Chart code, Chart operators, Marks[] marks) {}

    /** The ranges of one source, and the innermost that was drawn last. */
    private static final class Marks {
        final String source;
        final Chart chart;

        @Nullable
        OpenRange last;

        Marks(String source, Chart chart) {
            this.source = source;
            this.chart = chart;
        }

        @Nullable
        OpenRange innermostOf(@Nullable OpenRange path) {
            OpenRange range = path;
            while (range != null
                    && (range.name.name() == null || !range.name.source().equals(source))) {
                range = range.outer;
            }
            return range;
        }
    }

    LaunchTracks(Database database, IndexWriter index) {
        this.index = index;
        database.forEach(STREAMS, row -> {
            Track.Key key = new Track.Key(Kind.LAUNCHERS, row.number(1), row.number(2), row.textOrEmpty(3));
            streamOfKind.put(row.number(4), streams.computeIfAbsent(key, this::newStream));
        });
        Stacks.where(
                        database,
                        "NOT library AND stack_id IN (SELECT stack_id FROM stack_costs WHERE gpu_ns + launches + bytes > 0)")
                .forEach((id, frames) -> {
                    String text = SampleTracks.title(frames.getLast());
                    lines.put((long) id, new int[] {
                        index.name(Kind.LAUNCHERS, text, "frame"),
                        index.name(Kind.LAUNCHERS, "backward of " + text, "backward")
                    });
                });
        operators.defaultReturnValue(Chart.NOTHING);
        database.forEach("SELECT operator_id, operator, concat_ws('  ', operator, label) FROM operator_counts", row -> {
            String text = markCount < MAX_NAMES / 2 ? row.textOrEmpty(3) : row.textOrEmpty(2);
            operators.put(row.number(1), name(OPERATORS, text));
        });
        database.forEach(
                "SELECT DISTINCT name, parent FROM layers WHERE parent IN (SELECT name FROM ranges WHERE source = 'layer')",
                row -> parents.put(row.text(1), row.text(2)));
    }

    private Stream newStream(Track.Key key) {
        return new Stream(
                chart(key, CODE),
                chart(key, OPERATORS),
                MARKS.stream()
                        .map(source -> new Marks(source, chart(key, source)))
                        .toArray(Marks[]::new));
    }

    private Chart chart(Track.Key stream, String source) {
        return new Chart(index.track(
                new Track.Key(stream.kind(), stream.process(), stream.owner(), stream.part() + " " + source)));
    }

    boolean hasOperators() {
        return !operators.isEmpty();
    }

    /** Null for an operation that has no launchers drawn. */
    private @Nullable Stream streamOf(Columns ops, int op) {
        return ops.get(Batch.END)[op] < ops.get(Batch.START)[op] ? null : streamOfKind.get(ops.get(Batch.KIND)[op]);
    }

    /** Each stream's operations must come in order of start, here and below. A box of an operator is one call. */
    void addCode(Columns ops, int op) {
        Stream stream = streamOf(ops, op);
        if (stream == null) {
            return;
        }
        long start = ops.get(Batch.START)[op];
        long end = ops.get(Batch.END)[op];
        long stack = ops.get(Batch.STACK)[op];
        if (end > stream.code.until()) {
            int[] line = lines.get(stack);
            int name = line == null ? Chart.NOTHING : line[ops.get(EventRows.BACKWARD)[op] == 1 ? 1 : 0];
            stream.code.add(start, end, name, stack, start - MAX_PAUSE_NS < stream.code.until());
            if (hasOperators()) {
                int operator = operators.get(ops.get(EventRows.OPERATOR)[op]);
                stream.operators.add(start, end, operator, stack, ops.get(EventRows.STARTS_OPERATOR)[op] != 1);
            }
        }
    }

    /** @param innermost the range around its launch */
    void addMarks(Columns ops, int op, @Nullable OpenRange innermost) {
        Stream stream = streamOf(ops, op);
        long end = ops.get(Batch.END)[op];
        if (stream == null || end <= stream.marks[0].chart.until()) {
            return;
        }
        for (Marks marks : stream.marks) {
            OpenRange range = marks.innermostOf(innermost);
            if (range == marks.last) {
                marks.chart.reach(end);
            } else {
                levels.clear();
                addLevels(range, marks);
                marks.chart.add(ops.get(Batch.START)[op], end, levels, ops.get(Batch.STACK)[op], true);
                marks.last = range;
            }
        }
    }

    /** From the outermost in. */
    private void addLevels(@Nullable OpenRange range, Marks marks) {
        if (range == null) {
            return;
        }
        addLevels(marks.innermostOf(range.outer), marks);
        if (levels.isEmpty() && marks.source.equals(Layer.SOURCE)) {
            addAncestors(range.name.name());
        }
        if (levels.size() < MAX_DEPTH) {
            levels.add(new Level(numberOf(range.name), range.startNs));
        }
    }

    /** The backward pass has ranges only for the innermost layers. */
    private void addAncestors(@Nullable String layer) {
        String parent = parents.get(layer);
        for (; parent != null && levels.size() < MAX_ANCESTORS; parent = parents.get(parent)) {
            levels.addFirst(new Level(name(Layer.SOURCE, parent), 0));
        }
        while (levels.size() > MAX_DEPTH) {
            levels.removeLast();
        }
    }

    private int numberOf(OpenRange.Name mark) {
        int number = markNumbers.getOrDefault(mark.id(), Chart.NOTHING);
        if (number == Chart.NOTHING) {
            number = name(mark.source(), String.valueOf(mark.name()));
            markNumbers.put(mark.id(), number);
        }
        return number;
    }

    private int name(String source, String name) {
        Map<String, Integer> known = markNames.computeIfAbsent(source, _ -> new HashMap<>());
        String text = markCount < MAX_NAMES || known.containsKey(name) ? name : "[other ranges]";
        Integer number = known.get(text);
        if (number == null) {
            number = index.name(Kind.LAUNCHERS, text, EventTracks.label(text), "range:" + source);
            known.put(text, number);
            markCount++;
        }
        return number;
    }

    void finish() {
        for (Stream stream : streams.values()) {
            stream.code.close();
            stream.operators.close();
            Arrays.stream(stream.marks).forEach(marks -> marks.chart.close());
        }
    }
}
