package dev.warpline.analysis.graph;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.stacks.OpenRanges;
import dev.warpline.store.Database;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the host did outside its calls, as far as samples and ranges tell. */
public final class HostTime {
    /** A shorter gap is not worth explaining by a sample from another iteration of its loop. */
    private static final long MIN_BORROWING_NS = 100_000;

    private final Graph graph;
    private final Catalog catalog;
    private final ThreadStates threads;
    private final Span[] callingTime;
    private final Database database;
    private @Nullable OpenRanges ranges;

    /** The first call from each line. */
    private final int[] firstCall;

    /** For each pair of lines with a gap between them, the samples that fell in such gaps. */
    private final Long2ObjectOpenHashMap<List<Sampled>> similarGapSamples = new Long2ObjectOpenHashMap<>();

    private record Sampled(Cause cause, int site) {}

    HostTime(Graph graph, Catalog catalog, Database database, Batch batch, Span cuts) {
        this.graph = graph;
        this.catalog = catalog;
        this.database = database;
        threads = new ThreadStates(graph, catalog, database, batch, cuts);
        callingTime = graph.calls.callers.stream()
                .map(caller -> catalog.callingTime(caller.process()))
                .toArray(Span[]::new);
        firstCall = new int[graph.sites.count()];
        Arrays.fill(firstCall, Integer.MAX_VALUE);
        for (int call = graph.calls.count - 1; call >= 0; call--) {
            firstCall[graph.calls.site[call]] = call;
        }
        for (int call = 0; call < graph.calls.count; call++) {
            if (graph.gap(call) >= MIN_BORROWING_NS) {
                Samples samples = threads.ofCaller(graph.calls.caller[call]);
                int last = samples.firstAfter(graph.calls.start[call]);
                for (int sample = samples.firstAfter(graph.gapStart(call)); sample < last; sample++) {
                    similarGapSamples
                            .computeIfAbsent(gapKey(call), _ -> new ArrayList<>())
                            .add(new Sampled(samples.cause(sample), samples.site(sample)));
                }
            }
        }
    }

    /** Gaps between the same lines, and of about the same length, are taken to be spent alike. */
    private long gapKey(int call) {
        int previous = graph.previous(call);
        long lines = Numbering.pair(previous < 0 ? -1 : graph.calls.site[previous], graph.calls.site[call]);
        return Numbering.pair(lines, Long.numberOfLeadingZeros(graph.gap(call)) / 2);
    }

    /** Only a trace with no lines of the user's needs {@link #splitByRange}. */
    public boolean goesByRanges() {
        return graph.sites.count() <= 1;
    }

    /**
     * Splits a piece of time by the innermost range of a call's thread.
     *
     * @param call -1 if none is known
     * @param isOfCall whether the time is the call's or its work's, and so goes whole to the range that the call was in
     */
    public void splitByRange(long from, long to, int call, boolean isOfCall, OpenRanges.Visitor visitor) {
        if (call < 0) {
            visitor.accept(from, to, null);
            return;
        }
        Calls.Caller caller = graph.calls.caller(call);
        if (isOfCall) {
            visitor.accept(
                    from, to, ranges().aroundLaunch(caller.process(), caller.thread(), graph.calls.start[call], false));
        } else {
            ranges().split(caller.process(), caller.thread(), from, to, visitor);
        }
    }

    private synchronized OpenRanges ranges() {
        ranges = ranges != null ? ranges : new OpenRanges(database, graph.span.end());
        return ranges;
    }

    /** See {@link Catalog#tracedUntil}. */
    public long tracedUntil(long process, long from, long to) {
        return catalog.tracedUntil(process, from, to);
    }

    public boolean hasSamples() {
        return threads.hasSamples();
    }

    /** When the process was importing, making contexts, compiling or autotuning. */
    public Intervals startingUp(long process) {
        return threads.startingUp(process);
    }

    public boolean hasCompiling() {
        return threads.hasCompiling();
    }

    /** When it was compiling, loading code or autotuning. */
    public Intervals compiling(long process) {
        return threads.compiling(process);
    }

    /** Splits the gap before a call. Between two calls, where no sample tells better, the host computed on the later's line. */
    public void splitGap(int call, Cause.Visitor visitor) {
        long end = graph.calls.start[call];
        long traced = tracedUntil(graph.calls.caller(call).process(), graph.gapStart(call), end);
        splitGap(call, traced, visitor);
        if (traced < end) {
            visitor.accept(traced, end, Cause.NOT_TRACED, 0);
        }
    }

    private void splitGap(int call, long to, Cause.Visitor visitor) {
        long from = graph.gapStart(call);
        int site = graph.calls.site[call];
        long begun = Math.min(to, callingTime[graph.calls.caller[call]].start());
        if (from < begun) {
            threads.splitProcess(graph.calls.caller(call).process(), from, begun, visitor);
            from = begun;
        }
        if (to - from < MIN_BORROWING_NS) {
            visitor.accept(from, to, Cause.HOST, site);
            return;
        }
        // A sample with no line of the user's goes to the call's, unless that has yet to run.
        int otherwise = firstCall[site] < call || graph.span.start() > begun ? site : 0;
        if (!split(graph.calls.caller[call], from, to, otherwise, site, visitor)) {
            List<Sampled> alike = similarGapSamples.getOrDefault(gapKey(call), List.of(new Sampled(Cause.HOST, site)));
            // Each stands for an equal share of the gaps that no sample met.
            Sampled pick = alike.get((int) (((call * 0x9e3779b97f4a7c15L) >>> 33) % alike.size()));
            visitor.accept(from, to, pick.cause, pick.site == 0 ? otherwise : pick.site);
        }
    }

    /** Splits the time from a call's end on. */
    public void splitAfter(int call, long to, Cause.Visitor visitor) {
        long from = graph.calls.end[call];
        long done = Math.clamp(callingTime[graph.calls.caller[call]].end(), from, Math.max(from, to));
        if (from < done && !split(graph.calls.caller[call], from, done, 0, 0, visitor)) {
            visitor.accept(from, done, Cause.HOST, 0);
        }
        threads.splitProcess(graph.calls.caller(call).process(), done, to, visitor);
    }

    /** Splits time in which a process made no call. */
    public void splitWithoutCalls(long process, long from, long to, Cause.Visitor visitor) {
        threads.splitProcess(process, from, to, visitor);
    }

    private boolean split(int caller, long from, long to, int otherwise, int unsampled, Cause.Visitor visitor) {
        Samples samples = threads.ofCaller(caller);
        int first = samples.firstAfter(from);
        int last = samples.firstAfter(to);
        long reached = from;
        for (int sample = first; sample < last; sample++) {
            // What the thread did changed somewhere between two samples: on average, halfway.
            long until = sample == last - 1
                    ? to
                    : samples.time(sample) + (samples.time(sample + 1) - samples.time(sample)) / 2;
            visitor.accept(
                    reached,
                    until,
                    samples.cause(sample),
                    samples.site(sample) == 0 ? otherwise : samples.site(sample));
            reached = until;
        }
        Intervals loading = threads.loading(caller);
        if (first >= last && loading.within(from, to) > 0) {
            loading.split(
                    from,
                    to,
                    (start, end, inside) -> visitor.accept(start, end, inside ? Cause.INPUT : Cause.HOST, unsampled));
            return true;
        }
        return first < last;
    }

    /** Whether the chunk may hold any of the things that {@link #outrank} looks for. Most of a long run's don't. */
    public boolean mayOutrank() {
        return !catalog.unfinished.isEmpty()
                || catalog.hasUntracedTime()
                || startingUp(Catalog.ANY_PROCESS).count() > 0;
    }

    /**
     * Hands a piece of a device's idle time on, but for what outranks its cause: work that never finished, then time
     * that was not traced, then start-up and compiling.
     *
     * @param gpu -1 for any
     */
    public void outrank(long process, int gpu, long from, long to, Cause cause, int site, Cause.Visitor visitor) {
        for (Catalog.Unfinished work : catalog.unfinished) {
            Span hung = work.span().within(new Span(from, to));
            if (hung.length() > 0 && (gpu < 0 || work.gpu() == gpu)) {
                outrank(process, gpu, from, hung.start(), cause, site, visitor);
                visitor.accept(hung.start(), hung.end(), Cause.UNFINISHED, work.site());
                outrank(process, gpu, hung.end(), to, cause, site, visitor);
                return;
            }
        }
        long traced = cause == Cause.NOT_TRACED ? from : tracedUntil(process, from, to);
        if (traced < to) {
            if (traced > from) {
                outrank(process, gpu, from, traced, cause, site, visitor);
            }
            visitor.accept(traced, to, Cause.NOT_TRACED, 0);
            return;
        }
        Intervals startingUp = threads.startingUp(process);
        if (startingUp.within(from, to) > 0) {
            startingUp.split(
                    from, to, (start, end, inside) -> visitor.accept(start, end, inside ? Cause.COMPILE : cause, site));
        } else if (from < to) {
            visitor.accept(from, to, cause, site);
        }
    }
}
