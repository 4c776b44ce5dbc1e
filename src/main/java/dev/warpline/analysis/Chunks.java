package dev.warpline.analysis;

import dev.warpline.analysis.derive.Tables;
import dev.warpline.analysis.graph.Order;
import dev.warpline.store.Database;
import dev.warpline.store.Database.Bounds;
import dev.warpline.store.Sql;
import dev.warpline.system.Background;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Cuts a long trace into chunks of time with about as many events each, so that memory does not grow with it. */
public final class Chunks {
    /** Internal: with it, tests cut small traces. */
    public static final String SIZE_PROPERTY = "warpline.chunkEvents";

    /** A trace of up to this many chunks is taken whole. */
    private static final int TAKEN_WHOLE = 6;

    private static final int EVENTS = 500_000;
    private static final long MAX_GARBAGE = 200 << 20;
    /** A sample stands for the time before it, so one that comes this long after a chunk may still reach into it. */
    private static final long MAX_SAMPLE_NS = 1_000_000_000;

    private static final int SAMPLES_EACH = 256;
    private static final int AT_ONCE = Math.min(4, Runtime.getRuntime().availableProcessors());

    private final Scope scope;
    /** Where each starts, and the last ends. The outer two lie beyond all times. */
    private final long[] cuts;

    private long heapAfterCollecting = heapInUse();

    /** A row for each cut between two chunks. */
    public record ChunkCuts(long timeNs) {}

    private Chunks(Scope scope, long[] cuts) {
        this.scope = scope;
        this.cuts = cuts;
    }

    public static int size() {
        return Integer.getInteger(SIZE_PROPERTY, EVENTS);
    }

    /** A time window has the cuts of the whole trace that fall in it. */
    public static Chunks of(Scope scope) {
        Span ends = scope.isWindow() ? scope.span() : new Span(Long.MIN_VALUE + 2, Long.MAX_VALUE);
        LongStream.Builder cuts = LongStream.builder().add(ends.start());
        scope.context()
                .database()
                .scan(
                        "SELECT DISTINCT time_ns FROM chunk_cuts WHERE "
                                + Sql.between("time_ns", ends.start() + 1, ends.end()) + " ORDER BY 1",
                        row -> cuts.add(row[0]));
        return new Chunks(scope, cuts.add(ends.end()).build().toArray());
    }

    public static void derive(Scope scope, Tables out) {
        Database database = scope.database();
        if (database.number(
                        "SELECT (SELECT count(*) FROM calls) + (SELECT count(*) FROM gpu_ops) + (SELECT count(*) FROM samples)"
                                + " + (SELECT count(*) FROM ranges)")
                <= (long) TAKEN_WHOLE * size()) {
            return;
        }
        int samplesEach = Math.min(SAMPLES_EACH, size());
        LongStream.Builder samples = LongStream.builder();
        database.scan(
                "SELECT start_ns FROM (SELECT start_ns FROM calls UNION ALL SELECT start_ns FROM gpu_ops UNION ALL SELECT time_ns FROM samples"
                        + " UNION ALL SELECT start_ns FROM ranges) WHERE hash(start_ns) % "
                        + size() / samplesEach + " = 0 AND "
                        + Sql.between(
                                "start_ns",
                                scope.span().start() + 1,
                                scope.span().end()),
                row -> samples.add(row[0]));
        long[] times = samples.build().sorted().toArray();
        int count = Math.ceilDiv(times.length, samplesEach);
        List<Span> windows = IntStream.range(1, count)
                .map(i -> (int) ((long) i * times.length / count))
                .mapToObj(sample -> new Span(times[sample], times[sample + samplesEach / 8]))
                .toList();
        Map<Span, Span> waits = longestWaits(database, windows);
        // When a wait returns, little or nothing is queued, so a cut there parts few launches from their work.
        windows.parallelStream()
                .map(window -> waits.containsKey(window) ? waits.get(window).end() : afterWork(database, window))
                .toList()
                .forEach(cut -> out.add(new ChunkCuts(cut)));
    }

    /** Of the waits that lie inside each window, if it has any. */
    private static Map<Span, Span> longestWaits(Database database, List<Span> windows) {
        Map<Span, Span> longest = new HashMap<>();
        BinaryOperator<Span> longer =
                BinaryOperator.maxBy(Comparator.comparingLong(Span::length).thenComparingLong(Span::end));
        database.scan("SELECT start_ns, end_ns FROM calls WHERE waits AND end_ns IS NOT NULL", row -> {
            int place = Order.firstAbove(i -> windows.get(i).start(), 0, windows.size(), row[0]) - 1;
            if (place >= 0
                    && row[0] < windows.get(place).end()
                    && row[1] <= windows.get(place).end()) {
                longest.merge(windows.get(place), new Span(row[0], row[1]), longer);
            }
        });
        return longest;
    }

    private static long afterWork(Database database, Span window) {
        long cut = database.between(Table.GPU_OPS, "start_ns", window.start(), window.end())
                .number("SELECT min(end_ns) FROM gpu_ops WHERE end_ns <= " + window.end());
        return cut != Row.NULL ? cut : window.start();
    }

    public int count() {
        return cuts.length - 1;
    }

    /** Where a chunk starts. For {@link #count} it is where the last ends. */
    public long cut(int chunk) {
        return cuts[chunk];
    }

    public Span cuts(int chunk) {
        return new Span(cuts[chunk], cuts[chunk + 1]);
    }

    public List<Integer> all() {
        return IntStream.range(0, count()).boxed().toList();
    }

    public List<Integer> touching(Span window) {
        return all().stream()
                .filter(chunk -> cuts(chunk).within(window).length() > 0)
                .toList();
    }

    /** The rows that start in a part of the trace, or reach into it. A free is in its own part. */
    public Database rowsWithin(Span part) {
        Database whole = scope.context().database();
        if (part.start() < Long.MIN_VALUE + 3 && part.end() == Long.MAX_VALUE) {
            return whole;
        }
        collectGarbage();
        Database rows = whole.between(Table.ALLOCATIONS, "end_ns", part.start(), part.end())
                .between(Table.SAMPLES, "time_ns", part.start(), samplesUntil(part));
        for (Table table : List.of(Table.CALLS, Table.GPU_OPS, Table.RANGES)) {
            rows = rows.between(table, "start_ns", Long.MIN_VALUE + 1, part.end())
                    .withinAny(
                            table,
                            List.of(
                                    new Bounds("end_ns", part.start(), Long.MAX_VALUE),
                                    new Bounds("start_ns", part.start(), Long.MAX_VALUE)));
        }
        return rows;
    }

    public static long samplesUntil(Span part) {
        return Math.max(part.end(), part.end() + MAX_SAMPLE_NS);
    }

    /** The collector would sooner grow the heap than look for the large arrays of earlier chunks. */
    private synchronized void collectGarbage() {
        heapAfterCollecting = Math.min(heapAfterCollecting, heapInUse());
        if (heapInUse() > heapAfterCollecting + MAX_GARBAGE) {
            System.gc();
            heapAfterCollecting = heapInUse();
        }
    }

    private static long heapInUse() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    /** Works on a few chunks at once, and hands their results over in order, on this thread. */
    public <T> void inOrder(List<Integer> chunks, Function<Integer, T> work, Consumer<T> results) {
        if (chunks.size() == 1) {
            results.accept(work.apply(chunks.getFirst()));
            return;
        }
        ArrayDeque<Supplier<T>> running = new ArrayDeque<>();
        try (Background background = new Background()) {
            for (int next = 0; next < chunks.size() || !running.isEmpty(); ) {
                while (next < chunks.size() && running.size() < AT_ONCE) {
                    int chunk = chunks.get(next++);
                    running.add(background.start(() -> work.apply(chunk)));
                }
                results.accept(running.remove().get());
            }
        }
    }
}
