package dev.warpline.export;

import dev.warpline.analysis.stacks.Profile;
import dev.warpline.analysis.stacks.Stacks;
import dev.warpline.analysis.stacks.Stacks.Frame;
import dev.warpline.store.Values;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** A trace as stacks that weigh nanoseconds, for flame graphs. Memory grows with distinct stacks, not with events. */
final class Profiles {
    static final String GPU_TIME = "GPU time";
    static final String CPU_TIME = "CPU time";
    static final String WAIT_TIME = "Wait time";

    private static final String SAMPLES = """
            SELECT stack_id, state, coalesce(weight_ns, 1) AS weight, time_ns, s.process, s.thread,
                   concat_ws(' ', 'CPU', 'process ' || pid, 'thread ' || s.thread, '(' || t.name || ')') AS title
            FROM samples s LEFT JOIN (SELECT process, min(pid) AS pid FROM processes GROUP BY 1) p USING (process)
            LEFT JOIN (SELECT process, thread, min(name) AS name FROM threads GROUP BY 1, 2) t
                 ON s.process = t.process AND s.thread = t.thread""";

    private final Export export;
    private final Listener listener;
    private final Map<Long, List<Frame>> stacks;

    /** A frame; {@code line} is 0 where it is not known. */
    record Site(String name, @Nullable String file, long line) {
        Site(@Nullable String name) {
            this(name == null || name.isEmpty() ? "[unknown]" : name, null, 0);
        }
    }

    interface Listener {
        /** The path starts at the outermost frame. */
        void add(String profile, List<Site> path, long weightNs) throws IOException;
    }

    Profiles(Export export, Listener listener) {
        this.export = export;
        this.listener = listener;
        export.expect("samples");
        stacks = Stacks.inFull(export.database());
    }

    /** Which profiles there are, of those that the user asked for; never none. */
    static List<Export.Stacks> available(Export export) {
        List<Export.Stacks> kinds = new ArrayList<>();
        if (export.stacks() != Export.Stacks.CPU
                && export.count("gpu_ops WHERE end_ns >= start_ns") + export.count("kernel_totals") > 0) {
            kinds.add(Export.Stacks.GPU);
        }
        if (export.stacks() != Export.Stacks.GPU && export.count("samples") > 0) {
            kinds.add(Export.Stacks.CPU);
        }
        if (kinds.isEmpty()) {
            throw new Problem(
                    "The trace has no "
                            + switch (export.stacks()) {
                                case GPU -> "finished GPU work";
                                case CPU -> "CPU samples";
                                case AUTO -> "finished GPU work and no CPU samples";
                            }
                            + " to make stacks from.",
                    "Use --to chrome or --to perfetto to see the calls and ranges that it has.");
        }
        return kinds;
    }

    /** Device time, under the stack that launched it, or else under the ranges around the launch. */
    void gpuTime() {
        export.leaveOutUnfinishedWork();
        Profile.forEachWork(export.database(), (work, ranges) -> {
            List<Site> path = path(work.stackId());
            ranges.forEach(range -> path.add(new Site(range.name())));
            path.add(new Site(work.name()));
            Uncheck.run(() -> listener.add(GPU_TIME, path, work.totalNs()));
        });
    }

    /** Each thread's samples in order of time. */
    void cpuTimeByThread() {
        export.forEach(SAMPLES + " ORDER BY s.process, s.thread, time_ns", row -> sample(row.textOrEmpty(7), row));
    }

    void cpuTimeInTotal() {
        export.forEach(
                "SELECT stack_id, state, sum(weight)::BIGINT FROM (" + SAMPLES + ") GROUP BY ALL ORDER BY ALL",
                row -> sample(CPU_TIME, row));
    }

    /** Running and waiting as {@code report lines} counts them, so without the sleep of libraries' own threads. */
    void hostTime() throws IOException {
        for (Profile.Costs costs : Profile.costs(export.database())) {
            if (costs.cpuNs() > 0) {
                List<Site> path = path(costs.stackId());
                listener.add(CPU_TIME, path.isEmpty() ? List.of(new Site(null)) : path, costs.cpuNs());
            }
            waiting(costs.stackId(), "gpu", costs.gpuWaitNs());
            waiting(costs.stackId(), "core", costs.runnableNs());
            waiting(costs.stackId(), "other", costs.otherWaitNs());
        }
    }

    private void waiting(long stack, String awaited, long weightNs) throws IOException {
        if (weightNs > 0) {
            List<Site> path = path(stack);
            path.add(new Site(waitingFor(awaited)));
            listener.add(WAIT_TIME, path, weightNs);
        }
    }

    private static String waitingFor(@Nullable String awaited) {
        return "[waiting: " + awaited + "]";
    }

    private void sample(String profile, Values row) throws IOException {
        String state = row.text(2);
        boolean running = state == null || state.equals("running");
        String awaited = "runnable".equals(state) ? "core" : state;
        List<Site> path = path(row.number(1));
        if (!running || path.isEmpty()) {
            path.add(new Site(running ? null : waitingFor(awaited)));
        }
        listener.add(profile, path, row.numberOrZero(3));
    }

    private List<Site> path(long stack) {
        List<Site> path = new ArrayList<>();
        stacks.getOrDefault(stack, List.of())
                .forEach(frame -> path.add(new Site(frame.function(), frame.file(), frame.line())));
        return path;
    }
}
