package dev.warpline.analysis;

import dev.warpline.analysis.derive.Derivation;
import dev.warpline.analysis.derive.Tables;
import dev.warpline.analysis.graph.Catalog;
import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.graph.Operations;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How much of one device's work ran beside other work, and why no more did. */
public final class Overlaps {
    public static final Pattern COLLECTIVE = Pattern.compile("(?i)^(void )?[nr]ccl");
    private static final List<String> PAIRS =
            List.of("copy with compute", "kernel with kernel", "communication with compute");

    /** Less than this counts as none, and gets a reason. */
    private static final double LITTLE = 0.05;

    // The two lanes of a pair.
    private static final int COMPUTE = 0;
    private static final int OTHER = 1;

    /**
     * Two kinds of work on a device, in one chunk.
     *
     * @param totalNs the time during which the first of the pair ran
     * @param overlapNs the part of that during which the second ran too
     * @param doubtfulNs time that the events show as shared, but that is not counted
     */
    public record OverlapTime(
            int gpu,
            long process,
            long device,
            String deviceLabel,
            int place,
            String pair,
            long totalNs,
            long overlapNs,
            long doubtfulNs,
            @Nullable String reason) {}

    private final Catalog catalog;
    private final int gpu;
    private final List<OverlapTime> pairs = new ArrayList<>();

    private final Graph graph;
    private final Operations ops;
    private final BitSet collectives;
    /** In order of start. */
    private final IntArrayList work;

    private final Union computing = new Union();
    private final Union talking = new Union();
    private final Union copying = new Union();
    private final Union pageableCopying = new Union();
    private final Union kernels = new Union();
    private final Overlap sideBySide = new Overlap();
    private final Overlap talkingWithCompute = new Overlap();
    private final Overlap copyingWithCompute = new Overlap();
    private final Overlap surelyCopyingWithCompute = new Overlap();

    private Overlaps(Catalog catalog, Graph graph, int gpu, BitSet collectives) {
        this.catalog = catalog;
        this.gpu = gpu;
        this.graph = graph;
        this.collectives = collectives;
        ops = graph.ops;
        work = new IntArrayList(ops.count / ops.gpus.size());
    }

    public static Derivation.Deriver deriver(Graphs graphs, Tables out) {
        Catalog catalog = graphs.catalog;
        BitSet collectives = new BitSet();
        for (int type = 0; type < catalog.types.size(); type++) {
            collectives.set(
                    type, COLLECTIVE.matcher(catalog.types.get(type).name()).find());
        }
        return chunk -> {
            Operations ops = chunk.graph().ops;
            Overlaps[] devices = new Overlaps[catalog.gpus.size()];
            Arrays.setAll(devices, gpu -> new Overlaps(catalog, chunk.graph(), gpu, collectives));
            for (int op : ops.byStart) {
                if (!ops.isPaging(op)) {
                    devices[ops.stream(op).gpu()].addWork(op);
                }
            }
            return out.adding(Arrays.stream(devices)
                    .flatMap(device -> device.pairs().stream())
                    .toList());
        };
    }

    private void addWork(int op) {
        long start = ops.start[op];
        long end = ops.end[op];
        work.add(op);
        if (collectives.get(ops.type[op])) {
            talking.add(start, end);
            talkingWithCompute.add(OTHER, start, end);
        } else if (ops.type(op).isKernel()) {
            computing.add(start, end);
            talkingWithCompute.add(COMPUTE, start, end);
            copyingWithCompute.add(COMPUTE, start, end);
            surelyCopyingWithCompute.add(COMPUTE, start, end);
        }
        if (ops.type(op).isKernel()) {
            kernels.add(start, end);
            sideBySide.add(ops.stream[op], start, end);
        } else if (isCopy(op)) {
            copying.add(start, end);
            copyingWithCompute.add(OTHER, start, end);
            surelyCopyingWithCompute.add(OTHER, start, ops.isDoubtful(op) ? start : end);
            pageableCopying.add(start, ops.type(op).pageable() ? end : start);
        }
    }

    private void add(int pair, long totalNs, long overlapNs, long doubtfulNs, @Nullable String reason) {
        Operations.Gpu device = catalog.gpus.get(gpu);
        pairs.add(new OverlapTime(
                gpu,
                device.process(),
                device.device(),
                catalog.labelOf(device),
                pair,
                PAIRS.get(pair),
                totalNs,
                overlapNs,
                doubtfulNs,
                reason));
    }

    private boolean isCopy(int op) {
        return ops.type(op).kind() == Operations.Kind.COPY;
    }

    private List<OverlapTime> pairs() {
        if (copying.length() > 0) {
            long shared = surelyCopyingWithCompute.length();
            long doubtful = copyingWithCompute.length() - shared;
            boolean isLittle = shared < LITTLE * (double) Math.min(copying.length(), computing.length());
            add(0, copying.length(), shared, doubtful, isLittle ? whyNoCopies() : null);
        }
        if (kernels.length() > 0) {
            addKernels(kernels.length());
        }
        if (talking.length() > 0) {
            long shared = talkingWithCompute.length();
            String remark = shared < LITTLE * (double) talking.length()
                    ? whyNone(op -> ops.type(op).isKernel())
                    : null;
            add(2, talking.length(), shared, 0, remark);
        }
        return pairs;
    }

    private void addKernels(long total) {
        String remark = sideBySide.length() < LITTLE * (double) total
                ? whyNone(op -> ops.type(op).isKernel())
                : "kernels that run together share the multiprocessors, so this time is not all gain";
        add(1, total, sideBySide.length(), 0, remark);
    }

    private String whyNoCopies() {
        return 2 * pageableCopying.length() > copying.length()
                        && !ops.gpu(work.getInt(0)).isHost()
                ? "the copies use pageable memory"
                : whyNone(op -> isCopy(op) || ops.type(op).isKernel());
    }

    /** Goes by what most often held an operation back when the one before it was in another stream. */
    private String whyNone(IntPredicate wanted) {
        long[] timeByStream = new long[ops.streams.size()];
        long waited = 0;
        long launchedLate = 0;
        long queued = 0;
        int previous = -1;
        for (int place = 0; place < work.size(); place++) {
            int op = work.getInt(place);
            if (!wanted.test(op)) {
                continue;
            }
            timeByStream[ops.stream[op]] += ops.duration(op);
            if (previous >= 0 && ops.stream[previous] != ops.stream[op] && ops.call[op] >= 0) {
                if (graph.calls.start[ops.call[op]] < ops.end[previous]) {
                    queued++;
                } else if (waitedSince(ops.call[op], ops.end[previous])) {
                    waited++;
                } else {
                    launchedLate++;
                }
            }
            previous = op;
        }
        long total = Arrays.stream(timeByStream).sum();
        long busiest = Arrays.stream(timeByStream).max().orElse(0);
        if (busiest >= (1 - LITTLE) * (double) total) {
            return (busiest == total ? "all" : "nearly all") + " of this work is in one stream";
        }
        if (graph.launchesBlock) {
            return "every launch waits for its kernel";
        }
        if (waited + launchedLate + queued == 0) {
            return "the trace has no launch calls to tell why";
        }
        if (waited >= Math.max(launchedLate, queued)) {
            return "the host waits for one stream before it feeds the next";
        }
        return launchedLate >= queued
                ? "each operation ends before the host launches the next"
                : "the work was queued in time, but waits on events or for room on the device";
    }

    private boolean waitedSince(int launch, long time) {
        for (int call = graph.previous(launch);
                call >= 0 && graph.calls.end[call] >= time;
                call = graph.previous(call)) {
            if (graph.isBlocked(call)) {
                return true;
            }
        }
        return false;
    }
}
