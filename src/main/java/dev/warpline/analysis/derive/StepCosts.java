package dev.warpline.analysis.derive;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Idle;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.graph.Intervals;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.graph.Site;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the steps consist of: wall time by cause, as in {@code wall_time}, and the operations that started in them. */
final class StepCosts {
    static final String SAMPLE = "step_cost_sample";
    static final String SAMPLED_STEPS = "sampled_steps";

    private static final int NO_PART = 8;

    /** Where each run of steps of one part begins. Between windows of tracing there are none. */
    private static final String RUNS = """
            SELECT start_ns, if(explained, -step, coalesce(stretch, 8)) AS part FROM step_times
            QUALIFY (part, start_ns) IS DISTINCT FROM (lag(part) OVER (ORDER BY step), lag(end_ns) OVER (ORDER BY step))
            UNION ALL SELECT end_ns, 8 FROM step_times QUALIFY end_ns IS DISTINCT FROM lead(start_ns) OVER (ORDER BY step)
            ORDER BY 1""";

    /** Counted steps with about 200,000 operations. */
    private static final String MIDDLE_STEPS = """
            SELECT min(start_ns) AS start, max(end_ns) AS "end", count(*) AS steps FROM (
              SELECT *, sum(launches) OVER (ORDER BY step) - sum(launches) OVER () / 2 AS past_middle
              FROM step_times WHERE stretch IS NOT NULL)
            WHERE past_middle >= -100000 AND past_middle - launches <= 100000 HAVING count(*) > 0""";

    private static final int WALL = -1;

    /**
     * The time of a cause, or of an operation, on one line.
     *
     * @param part a stretch of {@code step_times}, minus the number of an explained step, or 8 for the rest of the run
     * @param cause NULL for an operation
     */
    record StepCost(
            int part,
            @Nullable Cause cause,
            boolean kernel,
            String name,
            @Nullable String file,
            long line,
            @Nullable String source,
            long totalNs,
            long count) {}

    /** A stretch of time that is all in one part. */
    record Part(int number, long start, long end) {
        /** @param parts where each begins */
        static Part from(long time, NavigableMap<Long, Integer> parts) {
            long end = Objects.requireNonNullElse(parts.higherKey(time), Long.MAX_VALUE);
            return new Part(parts.floorEntry(time).getValue(), time, end);
        }
    }

    /** The times of each part in one chunk. They come nearly in order, so the last part is kept at hand. */
    private static final class Times {
        final NavigableMap<Long, Integer> parts;
        final Map<Integer, TimeByKey> byPart = new TreeMap<>();
        Part part = new Part(NO_PART, 0, 0);
        TimeByKey own = new TimeByKey();

        Times(NavigableMap<Long, Integer> parts) {
            this.parts = parts;
        }

        TimeByKey at(long time) {
            if (time < part.start || time >= part.end) {
                part = Part.from(time, parts);
                own = byPart.computeIfAbsent(part.number, _ -> new TimeByKey());
            }
            return own;
        }

        void addWall(long start, long end, Cause cause, int site) {
            for (long from = start; from < end; from = part.end) {
                at(from).add(cause.ordinal(), WALL, site, Math.min(end, part.end) - from);
            }
        }
    }

    /** The steps that {@link #SAMPLE} is of. */
    record SampledSteps(long start, long end, long steps) {}

    private record Share(int site, double fraction) {}

    private final Graphs graphs;

    /** The lesser parts of each fused {@link Operations#stack}. */
    private final Int2ObjectMap<List<Share>> fused = new Int2ObjectOpenHashMap<>();

    StepCosts(Scope scope) {
        graphs = scope.context().graphs();
        scope.database()
                .forEach(
                        "SELECT stack_id, part, high - low AS fraction FROM stack_shares WHERE NOT leads",
                        row -> fused.computeIfAbsent(Long.hashCode(row.number(1)), _ -> new ArrayList<>())
                                .add(new Share(graphs.catalog.sites.ofStack(row.number(2)), row.real("fraction"))));
    }

    private static NavigableMap<Long, Integer> partsOf(Scope scope) {
        NavigableMap<Long, Integer> parts = new TreeMap<>(Map.of(Long.MIN_VALUE, NO_PART));
        scope.database().scan(RUNS, row -> parts.put(row[0], (int) row[1]));
        return parts;
    }

    static void derive(Scope scope, Tables out) {
        StepCosts costs = new StepCosts(scope);
        NavigableMap<Long, Integer> parts = partsOf(scope);
        List<Integer> chunks = new ArrayList<>(costs.graphs.chunks.touching(scope.span()));
        chunks.removeAll(PieceCosts.addKnown(scope, parts, out));
        costs.add(chunks, scope.span(), parts, out);
    }

    /** The same rows, for only the middle of a long loop. The summary can't wait for a second pass over all of it. */
    static void deriveSample(Scope scope, Tables out) {
        out.put(SAMPLE, StepCost.class, List.of());
        List<SampledSteps> sampled = scope.database().records(MIDDLE_STEPS, SampledSteps.class);
        out.put(SAMPLED_STEPS, SampledSteps.class, sampled);
        for (SampledSteps steps : sampled) {
            Span middle = new Span(steps.start, steps.end);
            StepCosts costs = new StepCosts(scope);
            costs.add(costs.graphs.chunks.touching(middle), middle.within(scope.span()), partsOf(scope), out);
        }
    }

    private void add(List<Integer> chunks, Span clip, NavigableMap<Long, Integer> parts, Tables out) {
        graphs.forEach(chunks, chunk -> of(chunk.clippedTo(clip), parts), rows -> rows.forEach(out::add));
    }

    List<StepCost> of(Chunk chunk, NavigableMap<Long, Integer> parts) {
        Times times = new Times(parts);
        Idle.ofAllDevices(chunk, (_, start, end, cause, site, _) -> times.addWall(start, end, cause, site));
        Operations ops = chunk.graph().ops;
        Span clip = chunk.clip();
        Intervals computing = new Intervals();
        for (int op : ops.byStart) {
            if (ops.end[op] < clip.start() || ops.start[op] > clip.end()) {
                continue;
            }
            computing.add(ops.start[op], ops.type(op).isKernel() ? ops.end[op] : ops.start[op]);
            Span own = new Span(ops.start[op], ops.end[op]).within(clip);
            if (own.length() > 0) {
                addWork(ops, op, own.length(), times.at(own.start()));
            }
        }
        chunk.graph().busy().split(clip.start(), clip.end(), (start, end, busy) -> {
            if (busy) {
                computing.split(
                        start,
                        end,
                        (from, to, kernel) -> times.addWall(from, to, kernel ? Cause.KERNELS : Cause.COPIES, 0));
            }
        });
        List<StepCost> rows = new ArrayList<>();
        times.byPart.forEach((part, own) -> own.entries().forEach(entry -> rows.add(row(part, entry))));
        return rows;
    }

    private void addWork(Operations ops, int op, long nanoseconds, TimeByKey times) {
        times.add(0, ops.type[op], ops.site[op], nanoseconds);
        for (Share share : fused.getOrDefault(ops.stack[op], List.of())) {
            times.move(0, ops.type[op], ops.site[op], share.site, (long) (nanoseconds * share.fraction));
        }
    }

    private StepCost row(int part, TimeByKey.Entry entry) {
        Site site = graphs.catalog.sites.get(entry.site);
        Cause cause = Cause.values()[entry.kind];
        Operations.Type work = entry.name == WALL ? null : graphs.catalog.types.get(entry.name);
        return new StepCost(
                part,
                work == null ? cause : null,
                work != null && work.isKernel(),
                work == null ? cause.label : work.name(),
                site.file(),
                site.lineOrNull(),
                site.source(),
                entry.totalNs,
                entry.count);
    }
}
