package dev.warpline.ranks;

import dev.warpline.store.Clocks;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.trace.Call;
import dev.warpline.trace.Collective;
import dev.warpline.trace.Frame;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Writes the trace of a data-parallel job whose faults are known. In each step every rank runs its kernels and then one
 * all-reduce. The Spark module's test uses it too.
 */
public final class MadeJob {
    public static final int NONE = -1;
    public static final int RANKS_A_HOST = 8;
    public static final long KERNEL_NS = 200_000;
    public static final long TRANSFER_NS = 2_000_000;
    public static final long BYTES = 64_000_000;
    public static final int SLOW_KERNEL = 3;
    public static final int FIRST_LINE = 10;
    private static final int NAMES = 20;
    private static final long GAP_NS = 2_000;
    private static final long START_NS = 1_000_000_000_000L;

    public int ranks = 16;
    public int steps = 30;
    public int kernels = 20;
    /** On this rank, the kernel {@code layer_3} takes five times as long. */
    public int straggler = NONE;
    /** This rank never enters the last step's all-reduce. */
    public int stuck = NONE;
    /** How much further each host's clock is ahead than the one before, and how much faster it runs. */
    public long offsetNs;

    public double drift;
    /** The last host's trace lacks this many steps at the start. */
    public int unrecordedSteps;

    public Path write(Path path) throws IOException {
        TraceFolder trace = TraceFolder.create(path);
        long[] stepStarts = new long[steps + 1];
        stepStarts[0] = START_NS;
        for (int step = 0; step < steps; step++) {
            long longest = 0;
            for (int rank = 0; rank < ranks; rank++) {
                long busy = 0;
                for (int kernel = 0; kernel < kernels; kernel++) {
                    busy += duration(rank, step, kernel) + GAP_NS;
                }
                longest = Math.max(longest, busy);
            }
            stepStarts[step + 1] = stepStarts[step] + longest + TRANSFER_NS + 50_000 + noise(0, step, -1, 500_000);
        }
        for (int first = 0; first < ranks; first += RANKS_A_HOST) {
            Clocks.noteHost(trace, "node" + first / RANKS_A_HOST);
            try (TraceWriter writer = new TraceWriter(trace, "made-" + (10_000 + first))) {
                for (int rank = first; rank < Math.min(ranks, first + RANKS_A_HOST); rank++) {
                    new RankWriter(writer, rank).write(stepStarts);
                }
            }
        }
        return path;
    }

    private long duration(int rank, int step, int kernel) {
        return (rank == straggler && kernel % NAMES == SLOW_KERNEL ? 5 : 1) * KERNEL_NS
                + noise(rank, step, kernel, 20_000);
    }

    private static long noise(int rank, int step, int kernel, long bound) {
        long hash = (((long) rank << 42) + ((long) step << 21) + kernel) * 0x9E3779B97F4A7C15L;
        return Math.floorMod(((hash ^ (hash >>> 29)) * 0xBF58476D1CE4E5B9L) >>> 20, bound);
    }

    private final class RankWriter {
        private final TraceWriter writer;
        private final int rank;
        private final int host;
        private final long process;
        private final String[] names = new String[NAMES];
        private long lastId;

        RankWriter(TraceWriter writer, int rank) {
            this.writer = writer;
            this.rank = rank;
            host = rank / RANKS_A_HOST;
            process = rank + 1L;
            lastId = process << 32;
            Arrays.setAll(names, i -> "layer_" + i);
        }

        void write(long[] stepStarts) {
            int from = host == (ranks - 1) / RANKS_A_HOST ? unrecordedSteps : 0;
            describe(stepStarts[from], stepStarts[steps]);
            for (int step = from; step < steps; step++) {
                long time = stepStarts[step];
                for (int kernel = 0; kernel < kernels; kernel++) {
                    long end = time + duration(rank, step, kernel);
                    launch(names[kernel % NAMES], kernel % NAMES, 7, time, end);
                    time = end + GAP_NS;
                }
                boolean hangs = stuck != NONE && step == steps - 1;
                long done = stepStarts[step + 1] - 50_000 - noise(0, step, -1, 500_000) + noise(rank, step, -2, 30_000);
                if (!hangs || rank != stuck) {
                    allReduce(time, hangs ? Row.NULL : done);
                }
                Range mark = new Range();
                mark.rangeId = ++lastId;
                mark.process = process;
                mark.thread = process;
                mark.source = "step";
                mark.name = "step";
                mark.startNs = local(stepStarts[step] - 10_000);
                mark.endNs = local(done);
                writer.add(mark);
            }
        }

        private long local(long time) {
            return time == Row.NULL
                    ? time
                    : time + host * offsetNs + (long) (host * drift * (double) (time - START_NS));
        }

        private void describe(long start, long end) {
            ProcessInfo info = new ProcessInfo();
            info.process = process;
            info.pid = process;
            info.rank = rank;
            info.host = "node" + host;
            info.command = "train.py";
            info.startNs = local(start - 20_000);
            info.endNs = local(end);
            writer.add(info);
            for (int line = 0; line <= NAMES; line++) {
                Frame frame = new Frame();
                frame.stackId = (process << 32) + line;
                frame.depth = 0;
                frame.language = "python";
                frame.function = "step";
                frame.file = "train.py";
                frame.line = FIRST_LINE + (long) line;
                writer.add(frame);
            }
        }

        private void allReduce(long start, long end) {
            Collective call = new Collective();
            call.callId = launch("ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgs)", NAMES, 20, start, end);
            call.process = process;
            call.library = Collective.NCCL;
            call.operation = "all_reduce";
            call.communicator = "world";
            call.members = ranks;
            call.bytes = BYTES;
            call.startNs = local(start - 8_000);
            call.endNs = call.startNs;
            writer.add(call);
        }

        private long launch(String name, int line, int stream, long start, long end) {
            Call call = new Call();
            call.callId = ++lastId;
            call.process = process;
            call.thread = process;
            call.api = "cuda";
            call.name = "cudaLaunchKernel";
            call.startNs = local(start - 8_000);
            call.endNs = call.startNs + 4_000;
            call.stackId = (process << 32) + line;
            writer.add(call);
            GpuOp op = new GpuOp();
            op.opId = lastId;
            op.callId = call.callId;
            op.stackId = call.stackId;
            op.process = process;
            op.device = 0;
            op.stream = stream;
            op.kind = GpuOp.KERNEL;
            op.name = name;
            // A kernel that never finished has no times at all.
            op.startNs = end == Row.NULL ? Row.NULL : local(start);
            op.endNs = local(end);
            writer.add(op);
            return call.callId;
        }
    }
}
