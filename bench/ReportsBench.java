import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.trace.Call;
import dev.warpline.trace.Dependency;
import dev.warpline.trace.Frame;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.Row;
import dev.warpline.trace.Sample;
import dev.warpline.trace.Setting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** Writes the trace of a training loop for bench/reports: a pageable copy, 800 launches in 100 layers and a wait in every step. */
public final class ReportsBench {
    private static final int LAUNCHES = 800;
    private static final int LAYERS = 100;
    private static final int KERNELS = 80;
    private static final int STACKS = 200;
    private static final int DEPTH = 12;
    private static final long SAMPLE_NS = 10_000_000;

    private final TraceWriter writer;
    private final SplittableRandom random = new SplittableRandom(1);
    private final String[] names = new String[KERNELS];
    private final Call call = new Call();
    private long now;
    private long busyUntil;
    private long nextSample;
    private long events;

    private ReportsBench(TraceWriter writer) {
        this.writer = writer;
        for (int i = 0; i < KERNELS; i++) {
            names[i] = "void at::native::kernel_" + i + "<float, 4>(float*, float const*, int)";
        }
    }

    /** Arguments: the trace to make, and its number of events. */
    public static void main(String[] arguments) throws IOException {
        try (TraceWriter writer = new TraceWriter(TraceFolder.create(Path.of(arguments[0])), "bench")) {
            ReportsBench bench = new ReportsBench(writer);
            while (bench.events + 2 * LAUNCHES + LAYERS + 3 <= Long.parseLong(arguments[1])) {
                bench.step();
            }
            bench.describe();
        }
    }

    private void step() {
        call("cudaMemcpyAsync", 0, 2_000_000, true);
        GpuOp copy = work(GpuOp.MEMCPY, "[memcpy HtoD]", 1_900_000, call.startNs + 50_000);
        copy.direction = "HtoD";
        copy.srcMemory = "pageable";
        copy.dstMemory = "device";
        copy.bytes = 16 << 20;
        writer.add(copy);
        long entered = now;
        for (int i = 0; i < LAUNCHES; i++) {
            call("cudaLaunchKernel", 1 + i % (STACKS - 2), 6000 + random.nextInt(2000), false);
            long length = (i < LAUNCHES / 2 ? 3000 : 30_000) + random.nextInt(1000);
            GpuOp kernel = work(GpuOp.KERNEL, names[i == 0 ? 0 : 1 + i % (KERNELS - 1)], length, now + 2000);
            kernel.gridX = 1 + i % KERNELS;
            kernel.blockX = 256;
            kernel.gridY = kernel.gridZ = kernel.blockY = kernel.blockZ = 1;
            kernel.registers = 32;
            writer.add(kernel);
            if ((i + 1) % (LAUNCHES / LAYERS) == 0) {
                layer("blocks." + i / (LAUNCHES / LAYERS), entered);
                entered = now;
            }
        }
        call("cudaStreamSynchronize", STACKS - 1, busyUntil - now + 20_000, true);
        Dependency wait = new Dependency();
        wait.process = 1;
        wait.callId = call.callId;
        wait.kind = "stream_wait";
        wait.stream = 7;
        writer.add(wait);
        now += 1_500_000;
    }

    private void layer(String name, long start) {
        Range range = new Range();
        range.rangeId = ++events;
        range.process = 1;
        range.thread = 1;
        range.source = "layer";
        range.name = name;
        range.startNs = start;
        range.endNs = now;
        writer.add(range);
    }

    private void call(String name, long stack, long length, boolean waits) {
        call.callId = ++events;
        call.process = 1;
        call.thread = 1;
        call.api = "cuda";
        call.name = name;
        call.stackId = stack;
        call.waits = waits;
        call.error = 0;
        call.startNs = now + 5000 + random.nextInt(5000);
        now = call.startNs + length;
        call.endNs = now;
        writer.add(call);
        for (; nextSample < now; nextSample += SAMPLE_NS) {
            Sample sample = new Sample();
            sample.process = 1;
            sample.thread = 1;
            sample.timeNs = nextSample;
            sample.weightNs = SAMPLE_NS;
            sample.stackId = stack;
            sample.state = waits && nextSample >= call.startNs ? "gpu" : "running";
            writer.add(sample);
        }
    }

    private GpuOp work(String kind, String name, long length, long earliest) {
        GpuOp op = new GpuOp();
        op.opId = ++events;
        op.process = 1;
        op.device = 0;
        op.stream = 7;
        op.kind = kind;
        op.name = name;
        op.callId = call.callId;
        op.stackId = call.stackId;
        op.startNs = Math.max(earliest, busyUntil + 1000);
        busyUntil = op.startNs + length;
        op.endNs = busyUntil;
        return op;
    }

    private void describe() {
        for (int i = 0; i < STACKS * DEPTH; i++) {
            Frame frame = new Frame();
            frame.stackId = i / DEPTH;
            frame.depth = i % DEPTH;
            frame.language = "python";
            frame.function = "f" + frame.depth;
            frame.library = frame.depth < DEPTH / 2;
            frame.file = frame.library ? "site-packages/torch/nn/module.py" : "train.py";
            frame.line = frame.stackId + frame.depth;
            writer.add(frame);
        }
        ProcessInfo process = new ProcessInfo();
        process.process = 1;
        process.pid = 1;
        process.command = "python train.py";
        process.startNs = 0;
        process.endNs = now;
        writer.add(process);
        writer.setting(Row.NULL, Setting.RECORDER, "warpline");
    }
}
