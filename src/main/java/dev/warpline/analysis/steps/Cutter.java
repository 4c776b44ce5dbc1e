package dev.warpline.analysis.steps;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Intervals;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Cuts chunks, in order, into steps. A step starts where the one before ends. It lasts until the work that it launched is
 * done, so that a host which runs ahead of the device does not make steps look short. One that was not traced from
 * the end of the one before is left out.
 */
final class Cutter {
    /** A moment, with the last launch, the busy time and the launches before it. */
    private record Edge(long timeNs, long launchedNs, LongUnaryOperator busyBefore, long launches) {
        /** Most edges are never cut at, so this is put off. */
        long busyNs() {
            return busyBefore.applyAsLong(timeNs);
        }
    }

    private final Loop loop;
    private final Consumer<StepSpan> steps;
    private final @Nullable Turns<Edge> turns;
    /** The end of what the chunks so far launched. */
    private Edge done = new Edge(Long.MIN_VALUE, Long.MIN_VALUE, _ -> 0, 0);

    private long busyBefore;
    private LongUnaryOperator busy = done.busyBefore;
    private @Nullable Edge last;
    private long count;
    private boolean hasLaunched;
    /** A step with no launches after one with some counts only if another follows: PyTorch's profiler ends with one. */
    private @Nullable StepSpan empty;

    Cutter(Loop loop, Consumer<StepSpan> steps) {
        LaunchPattern pattern = loop.pattern();
        this.loop = loop;
        this.steps = steps;
        turns = pattern == null ? null : new Turns<>(pattern, this::cut);
    }

    /** @param marks those that reach into the chunk */
    void add(Launches launches, List<Span> marks) {
        long earlier = busyBefore;
        Intervals own = launches.busy;
        long from = launches.span.start();
        busy = time -> earlier + own.within(from, time);
        for (Span mark : marks) {
            if (last == null) {
                cut(edge(launches, launches.before(mark.start()), mark.start()));
            }
            if (mark.end() <= launches.span.end()) {
                cut(edge(launches, launches.before(mark.end()), mark.end()));
            }
        }
        for (int i = 0; turns != null && i < launches.count; i++) {
            turns.add(launches.symbols[i], edge(launches, i, last == null ? launches.times[i] : Long.MIN_VALUE));
        }
        done = edge(launches, launches.count, Long.MIN_VALUE);
        busyBefore = busy.applyAsLong(launches.span.end());
    }

    void finish() {
        if (turns != null) {
            turns.finish(done);
        }
    }

    private Edge edge(Launches launches, int next, long earliest) {
        long time = Math.min(Math.max(earliest, launches.doneBefore[next]), launches.span.end());
        long launched = Math.max(earliest, next > 0 ? launches.times[next - 1] : done.launchedNs);
        return new Edge(
                Math.max(time, done.timeNs),
                launched,
                time <= done.timeNs ? done.busyBefore : busy,
                done.launches + next);
    }

    private void cut(Edge edge) {
        Edge start = last == null ? edge : last;
        Edge end = edge.timeNs < start.timeNs
                ? new Edge(start.timeNs, edge.launchedNs, start.busyBefore, edge.launches)
                : edge;
        if (last != null && loop.isTraced(start.launchedNs, end.launchedNs)) {
            accept(new StepSpan(
                    ++count,
                    start.timeNs,
                    end.timeNs,
                    end.launchedNs,
                    end.busyNs() - start.busyNs(),
                    end.launches - start.launches));
        }
        last = end;
    }

    private void accept(StepSpan step) {
        if (empty != null) {
            steps.accept(empty);
        }
        empty = step.launches() == 0 && hasLaunched ? step : null;
        hasLaunched = step.launches() > 0;
        if (empty == null) {
            steps.accept(step);
        }
    }
}
