package dev.warpline.analysis.steps;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Catalog;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.graph.Order;
import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.store.SqlFiles;
import dev.warpline.symbols.ShortNames;
import dev.warpline.trace.Row;
import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A program's main loop, in the process that launches most: by which marks or launches its steps can be told.
 *
 * @param marks spans that each end a step, in order
 */
public record Loop(
        Catalog catalog,
        StepOrigin origin,
        long process,
        Int2LongMap frames,
        List<Span> marks,
        @Nullable LaunchPattern pattern) {
    private static final double MIN_COVER = 0.5;
    private static final double MIN_FILL = 0.8;
    /** If a long trace's first chunk has fewer steps than this, the loop is sought in several chunks. */
    private static final int ENOUGH_STEPS = 20;

    private static final int MAX_CHUNKS = 6;

    /** What the marks of one loop have in common. SGLang's also say what kind of step each is. */
    private static final String FAMILY =
            "regexp_replace(regexp_replace(name, '^step\\[.*', 'step[…]'), '\\d+', 'N', 'g')";

    private static final String FRAMES =
            "SELECT stack_id, (bit_xor(hash(depth, function, line)) >> 1)::BIGINT FROM stacks GROUP BY stack_id";

    /** Where the steps come from, in words. */
    public record StepOrigin(String origin, boolean marked, boolean estimated) {}

    private record Family(String name, String source, long process, long thread, boolean repeats) {}

    /** Of a long trace it reads the start, and the middle in case the loop at the start is only set-up. */
    public static Loop of(Graphs graphs) {
        int count = graphs.chunks.count();
        Chunk first = graphs.recall(0);
        Loop loop = find(graphs, first);
        if (count == 1) {
            return loop;
        }
        if (loop.stepsIn(first).size() < ENOUGH_STEPS) {
            loop = find(graphs, several(graphs, 0));
        }
        if (count > MAX_CHUNKS && loop.stepsIn(graphs.recall(count / 2)).isEmpty()) {
            Chunk middle = several(graphs, (count - MAX_CHUNKS) / 2);
            Loop later = find(graphs, middle);
            return later.stepsIn(middle).size() > loop.stepsIn(middle).size() ? later : loop;
        }
        return loop;
    }

    private static Chunk several(Graphs graphs, int from) {
        int to = Math.min(graphs.chunks.count(), from + MAX_CHUNKS);
        return graphs.load(from, new Span(graphs.chunks.cut(from), graphs.chunks.cut(to)));
    }

    private static Loop find(Graphs graphs, Chunk sample) {
        Database database = graphs.scope.database();
        long process = busiestProcess(sample.graph().ops);
        Int2LongMap frames = new Int2LongOpenHashMap();
        database.scan(FRAMES, row -> frames.put(Long.hashCode(row[0]), row[1]));
        String mark = graphs.catalog.sampling.mark();
        // Windows of tracing hold whole steps of the clock, so where it ran, its steps are the loop's.
        if (mark != null && database.number("SELECT count(*) " + tracedSteps(mark, process)) > 0) {
            String steps = "SELECT start_ns, end_ns " + tracedSteps(mark, process);
            StepOrigin origin = new StepOrigin("the calls of " + ShortNames.of(mark), true, false);
            return new Loop(graphs.catalog, origin, process, frames, outermost(graphs, steps), null);
        }
        Launches launches = new Launches(sample, process, frames);
        String families = SqlFiles.read(
                Loop.class, "mark_families", Map.of("family", FAMILY, "owner", process, "launches", launches.count));
        for (Family family : database.records(families, Family.class)) {
            String ranges = "SELECT start_ns, end_ns FROM ranges WHERE source = " + Sql.text(family.source)
                    + " AND " + Sql.is("process", family.process) + " AND " + Sql.is("thread", family.thread)
                    + " AND " + FAMILY + " = " + Sql.text(family.name);
            StepOrigin origin = new StepOrigin("the ranges named " + family.name, true, false);
            Loop loop = new Loop(graphs.catalog, origin, process, frames, outermost(graphs, ranges), null);
            List<Span> marks = loop.marksIn(launches.span);
            if (family.source.equals("step")
                    || (marks.size() > (family.repeats ? 1 : 0) && holdMost(marks, launches))) {
                return loop;
            }
        }
        int[] kept = launches.withoutTrials(sample.host().compiling(process));
        LaunchPattern pattern = LaunchPattern.of(
                Arrays.stream(kept).mapToLong(i -> launches.symbols[i]).toArray(),
                Arrays.stream(kept).mapToLong(i -> launches.durations[i]).toArray(),
                launches.span.end() == graphs.scope.span().end());
        if (pattern != null && !launches.comeAtOnce(pattern.landmark().getFirst())) {
            StepOrigin origin = new StepOrigin("the pattern of launches", false, false);
            return new Loop(graphs.catalog, origin, process, frames, List.of(), pattern);
        }
        List<Span> visits = outermost(graphs, SqlFiles.read(Loop.class, "sampled_visits"));
        return new Loop(
                graphs.catalog, new StepOrigin("the samples' stacks", false, true), process, frames, visits, null);
    }

    private static String tracedSteps(String mark, long process) {
        return "FROM clock_steps WHERE tracing IN ('first', 'on') AND mark = " + Sql.text(mark) + " AND "
                + Sql.is("process", process);
    }

    private static long busiestProcess(Operations ops) {
        long[] perStream = new long[ops.streams.size()];
        Arrays.stream(ops.stream).forEach(stream -> perStream[stream]++);
        Map<Long, Long> perProcess = new TreeMap<>();
        for (int stream = 0; stream < perStream.length; stream++) {
            perProcess.merge(ops.streams.get(stream).process(), perStream[stream], Long::sum);
        }
        return perProcess.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(Row.NULL);
    }

    private static List<Span> outermost(Graphs graphs, String spans) {
        List<Span> found = new ArrayList<>();
        graphs.scope
                .database()
                .scan(
                        "SELECT start_ns, least(end_ns, " + graphs.scope.span().end() + ") AS until_ns FROM (" + spans
                                + ") WHERE end_ns > start_ns QUALIFY coalesce(until_ns > max(until_ns) OVER"
                                + " (ORDER BY start_ns, end_ns DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), true)"
                                + " ORDER BY until_ns",
                        row -> found.add(new Span(row[0], row[1])));
        return found;
    }

    /** A range around only a part of each step, such as the forward pass, is not the step. */
    private static boolean holdMost(List<Span> marks, Launches launches) {
        long inside = marks.stream()
                .mapToLong(mark -> launches.before(mark.end()) - launches.before(mark.start()))
                .sum();
        int between = launches.before(marks.getLast().end())
                - launches.before(marks.getFirst().start());
        return inside >= MIN_COVER * launches.count && inside >= MIN_FILL * between;
    }

    boolean isTraced(long fromNs, long toNs) {
        return catalog.tracedUntil(process, fromNs, toNs) == toNs;
    }

    Launches launchesIn(Chunk chunk) {
        return new Launches(chunk, process, frames);
    }

    List<Span> marksIn(Span span) {
        int from = Order.firstAbove(i -> marks.get(i).end(), 0, marks.size(), span.start());
        return marks.subList(from, Order.firstAbove(i -> marks.get(i).start(), from, marks.size(), span.end() - 1));
    }

    /** For work within the pass, which can't wait for {@code step_times}. */
    public List<StepSpan> stepsIn(Chunk chunk) {
        List<StepSpan> steps = new ArrayList<>();
        Cutter cutter = new Cutter(this, steps::add);
        cutter.add(launchesIn(chunk), marksIn(chunk.graph().span));
        cutter.finish();
        return steps;
    }
}
