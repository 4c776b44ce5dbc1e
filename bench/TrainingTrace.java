import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.trace.Call;
import dev.warpline.trace.Counter;
import dev.warpline.trace.Device;
import dev.warpline.trace.Frame;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.Row;
import dev.warpline.trace.Sample;
import dev.warpline.trace.SourceLine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Writes the trace of a data-parallel training job, for bench/view. Each of four ranks copies a batch, runs nested
 * layers forward and, on a second thread, backward, reduces gradients on a second stream, and waits for the loss.
 * Times are log-normal, the input stalls now and then, and one kernel, {@code needle}, runs once.
 */
final class TrainingTrace {
    private static final int RANKS = 4;
    private static final int BLOCKS = 24;
    private static final int LAYERS_A_BLOCK = 6;
    private static final int KERNELS_A_LAYER = 3;
    private static final int KERNEL_NAMES = 300;
    private static final long SAMPLE_NS = 2_000_000;
    private static final int COMPUTE = 7;
    private static final int REDUCE = 20;
    private static final List<String> LINES = List.of(
            "inputs = next(batches).cuda()", "loss = model(inputs)", "loss.backward()", "total += loss.item()");

    private final TraceWriter out;
    private final long process;
    private final Random random;
    private final List<String> kernels = new ArrayList<>();
    private final long[] freeAt = new long[REDUCE + 1];
    private long now = 1_000_000_000;
    private long sampledUntil = now;
    private long nextId;
    private long events;

    private TrainingTrace(TraceWriter out, int rank) {
        this.out = out;
        process = 1000 * (rank + 1);
        nextId = process << 32;
        random = new Random(rank);
        for (int i = 0; i < KERNEL_NAMES; i++) {
            String family = List.of("gemm", "conv_fprop", "batch_norm", "elementwise", "reduce").get(i % 5);
            kernels.add("void at::native::" + family + "_kernel_" + i + "<float, 128, 4>(float const*, float*, long)");
        }
    }

    public static void main(String[] arguments) throws IOException {
        TraceFolder trace = TraceFolder.create(Path.of(arguments[0]));
        long each = (long) (Double.parseDouble(arguments[1]) * 1e6) / RANKS;
        long events = 0;
        for (int rank = 0; rank < RANKS; rank++) {
            try (TraceWriter out = new TraceWriter(trace, "rank" + rank)) {
                events += new TrainingTrace(out, rank).run(rank, each);
            }
        }
        System.out.printf("%,d operations, calls, ranges, samples and readings%n", events);
    }

    private long run(int rank, long wanted) {
        long start = now;
        for (int step = 0; events < wanted; step++) {
            step(rank == 1 && step == 100);
        }
        ProcessInfo info = new ProcessInfo();
        info.process = process;
        info.pid = process;
        info.rank = rank;
        info.command = "python3 train.py";
        info.startNs = start;
        info.endNs = now;
        out.add(info);
        Device device = new Device();
        device.process = process;
        device.device = rank;
        device.name = "Generated GPU";
        device.uuid = "GPU-" + rank;
        out.add(device);
        for (int line = 0; line < LINES.size(); line++) {
            Frame frame = new Frame();
            frame.stackId = process + line;
            frame.depth = 0;
            frame.language = "python";
            frame.function = "train";
            frame.file = "/home/user/train.py";
            frame.line = 40 + line;
            out.add(frame);
            SourceLine source = new SourceLine();
            source.file = frame.file;
            source.line = frame.line;
            source.text = LINES.get(line);
            out.add(source);
        }
        return events;
    }

    private void step(boolean hasNeedle) {
        long start = now;
        now += about(random.nextInt(200) == 0 ? 80_000_000 : 1_500_000);
        sample(0, "io");
        launch(process, 0, COMPUTE, "[memcpy HtoD]", about(2_000_000));
        if (hasNeedle) {
            launch(process, 0, COMPUTE, "needle(float*)", 2_000);
        }
        pass(process, 1);
        pass(process + 1, 2);
        long waitFrom = now;
        now = Math.max(now, Math.max(freeAt[COMPUTE], freeAt[REDUCE])) + about(8_000);
        call(process, 3, "cudaDeviceSynchronize", waitFrom);
        sample(3, "gpu");
        range(process, "nvtx", "step", start);
        Counter power = new Counter();
        power.process = process;
        power.device = process / 1000 - 1;
        power.name = "power_w";
        power.timeNs = now;
        power.value = 520 + 40 * random.nextGaussian();
        add(power);
    }

    private void pass(long thread, int line) {
        for (int block = 0; block < BLOCKS; block++) {
            long blockStart = now;
            for (int layer = 0; layer < LAYERS_A_BLOCK; layer++) {
                long layerStart = now += about(4_000);
                for (int i = 0; i < KERNELS_A_LAYER; i++) {
                    int kernel = (((block * LAYERS_A_BLOCK + layer) * KERNELS_A_LAYER + i) * line) % KERNEL_NAMES;
                    launch(thread, line, COMPUTE, kernels.get(kernel), about(3_000L << (kernel * 7 % 6)));
                }
                range(thread, "layer", "block" + block + ".layer" + layer, layerStart);
            }
            if (thread != process) {
                launch(thread, line, REDUCE, "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*)", about(300_000));
            }
            range(thread, "layer", "block" + block, blockStart);
        }
        sample(line, "running");
    }

    private void launch(long thread, int line, int stream, String name, long lengthNs) {
        boolean isCopy = name.startsWith("[");
        long callStart = now += about(9_000);
        now += about(4_000);
        GpuOp op = new GpuOp();
        op.callId = call(thread, line, isCopy ? "cudaMemcpyAsync" : "cudaLaunchKernel", callStart);
        op.opId = op.callId;
        op.process = process;
        op.device = process / 1000 - 1;
        op.stream = stream;
        op.kind = isCopy ? GpuOp.MEMCPY : GpuOp.KERNEL;
        op.name = name;
        op.startNs = Math.max(now + about(2_000), freeAt[stream] + about(1_000));
        op.endNs = freeAt[stream] = op.startNs + lengthNs;
        op.stackId = process + line;
        op.bytes = isCopy ? 38_535_168 : Row.NULL;
        op.direction = isCopy ? "HtoD" : null;
        add(op);
    }

    private long call(long thread, int line, String name, long start) {
        Call call = new Call();
        call.callId = nextId++;
        call.process = process;
        call.thread = thread;
        call.api = "cuda";
        call.name = name;
        call.startNs = start;
        call.endNs = now;
        call.stackId = process + line;
        call.waits = name.endsWith("Synchronize");
        add(call);
        return call.callId;
    }

    private void range(long thread, String source, String name, long start) {
        Range range = new Range();
        range.rangeId = nextId++;
        range.process = process;
        range.thread = thread;
        range.source = source;
        range.name = name;
        range.startNs = start;
        range.endNs = now;
        add(range);
    }

    private void sample(int line, String state) {
        while (sampledUntil + SAMPLE_NS <= now) {
            Sample sample = new Sample();
            sample.process = process;
            sample.thread = process;
            sample.timeNs = sampledUntil += SAMPLE_NS;
            sample.weightNs = SAMPLE_NS;
            sample.stackId = process + line;
            sample.state = state;
            add(sample);
        }
    }

    private void add(Row row) {
        out.add(row);
        events++;
    }

    private long about(long ns) {
        return (long) (ns * Math.exp(0.2 * random.nextGaussian()));
    }
}
