package dev.warpline.analysis.derive;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Idle;
import dev.warpline.analysis.Union;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.graph.Site;
import dev.warpline.trace.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives every moment a {@link Cause}, for each device and for all of them as one. */
record WallTimes(Graphs graphs, Tables out) implements Derivation.Deriver {
    private static final int ALL = -1;

    /**
     * The time of one cause on one line. For each {@code gpu}, and for NULL, they add up to the wall time.
     *
     * @param gpu NULL for all devices as one, which is idle when none works
     * @param range the innermost around it, in a trace with no lines
     * @param deviceLabel its number or, where each process has its own device 0, also its place among them
     */
    record WallTime(
            int chunk,
            long gpu,
            long process,
            long device,
            @Nullable String deviceLabel,
            Cause cause,
            String label,
            boolean idle,
            @Nullable String file,
            long line,
            @Nullable String source,
            @Nullable String range,
            long totalNs,
            long count,
            long longestNs) {}

    @Override
    public Runnable see(Chunk chunk) {
        int devices = graphs.catalog.gpus.size();
        TimeByKey times = new TimeByKey();
        Idle.ofAllDevices(chunk, adding(chunk, times, true));
        addWork(chunk, devices > 1 ? devices : 0, times);
        if (devices > 1) {
            Idle.ofEachDevice(chunk, adding(chunk, times, false));
        }
        List<WallTime> rows = new ArrayList<>();
        times.entries().forEach(entry -> {
            rows.add(row(chunk, entry.name, entry));
            if (devices == 1) {
                rows.add(row(chunk, 0, entry));
            }
        });
        return out.adding(rows);
    }

    private static Idle.Visitor adding(Chunk chunk, TimeByKey times, boolean asOne) {
        if (!chunk.host().goesByRanges()) {
            return (gpu, from, to, cause, site, _) -> times.add(cause.ordinal(), asOne ? ALL : gpu, site, to - from);
        }
        return (gpu, from, to, cause, site, call) -> chunk.host()
                .splitByRange(
                        from,
                        to,
                        call,
                        cause.part == Cause.Part.GPU_WAIT,
                        (start, end, range) -> times.add(cause.ordinal(), asOne ? ALL : gpu, site, range, end - start));
    }

    /** For all devices as one, and for so many each by itself. */
    private static void addWork(Chunk chunk, int devices, TimeByKey times) {
        Operations ops = chunk.graph().ops;
        Work all = new Work(ALL);
        Work[] each = IntStream.range(0, devices).mapToObj(Work::new).toArray(Work[]::new);
        for (int op : ops.byStart) {
            long start = Math.max(ops.start[op], chunk.clip().start());
            long end = Math.min(ops.end[op], chunk.clip().end());
            all.add(start, end, ops.type(op).isKernel());
            if (devices > 0) {
                each[ops.stream(op).gpu()].add(start, end, ops.type(op).isKernel());
            }
        }
        all.addTo(times);
        Arrays.stream(each).forEach(work -> work.addTo(times));
    }

    private record Work(int gpu, Union busy, Union computing) {
        Work(int gpu) {
            this(gpu, new Union(), new Union());
        }

        void add(long start, long end, boolean isKernel) {
            busy.add(start, end);
            computing.add(start, isKernel ? end : start);
        }

        void addTo(TimeByKey times) {
            times.add(Cause.KERNELS.ordinal(), gpu, 0, computing.length());
            times.add(Cause.COPIES.ordinal(), gpu, 0, busy.length() - computing.length());
        }
    }

    private WallTime row(Chunk chunk, int gpu, TimeByKey.Entry entry) {
        Operations.Gpu device = gpu == ALL ? null : graphs.catalog.gpus.get(gpu);
        Cause cause = Cause.values()[entry.kind];
        Site site = graphs.catalog.sites.get(entry.site);
        return new WallTime(
                chunk.number(),
                device == null ? Row.NULL : gpu,
                device == null ? Row.NULL : device.process(),
                device == null ? Row.NULL : device.device(),
                device == null ? null : graphs.catalog.labelOf(device),
                cause,
                cause.label,
                cause.isIdle(),
                site.file(),
                site.lineOrNull(),
                site.source(),
                entry.range,
                entry.totalNs,
                entry.count,
                entry.longestNs);
    }
}
