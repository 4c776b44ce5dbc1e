package dev.warpline.agreement;

import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.trace.Call;
import dev.warpline.trace.Device;
import dev.warpline.trace.Frame;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.Row;
import dev.warpline.trace.Sample;
import dev.warpline.trace.framework.StackPart;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Writes the trace of a random job: processes that share devices, several streams, nested ranges of few names, samples,
 * work with no launch, and sometimes a kernel that never ends.
 */
public final class RandomTrace {
    private static final long ORIGIN = 5_000_000_000L;
    private static final int LINES = 6;
    private static final int FUSED_LINE = 2;
    private static final List<String> RANGES = List.of("forward", "block", "it's");
    private static final List<String> STATES = List.of("running", "running", "io", "lock", "runnable");

    private final TraceWriter writer;
    private final Random random;
    private final int devices;
    private long ids;

    // The process being written.
    private long process;
    private long now;
    private long[] busyUntil;

    private RandomTrace(TraceWriter writer, Random random) {
        this.writer = writer;
        this.random = random;
        devices = 1 + random.nextInt(2);
    }

    public static Path write(Path path, Random random) throws IOException {
        try (TraceWriter writer = new TraceWriter(TraceFolder.create(path), "test")) {
            RandomTrace trace = new RandomTrace(writer, random);
            IntStream.rangeClosed(1, LINES).forEach(trace::addStack);
            trace.fuse(FUSED_LINE, 0.55, 0.3, 0.15);
            IntStream.rangeClosed(1, 1 + random.nextInt(2)).forEach(trace::addProcess);
        }
        return path;
    }

    private void addStack(int line) {
        for (int depth = 0; depth < 2; depth++) {
            Frame frame = new Frame();
            frame.stackId = line;
            frame.depth = depth;
            frame.language = "python";
            frame.library = depth == 0;
            frame.function = frame.library ? "call" : "main";
            frame.file = frame.library ? "/lib/site-packages/torch/ops.py" : "/app/train.py";
            frame.line = line;
            writer.add(frame);
        }
    }

    /** Shares the time of a line's stack with the next lines. */
    private void fuse(int line, double... shares) {
        for (int i = 0; i < shares.length; i++) {
            StackPart part = new StackPart();
            part.stackId = line;
            part.partStackId = (long) line + i;
            part.share = shares[i];
            writer.add(part);
        }
    }

    private void addProcess(int number) {
        process = number;
        ProcessInfo info = new ProcessInfo();
        info.process = info.pid = process;
        info.startNs = now = ORIGIN + (number - 1) * some(300);
        busyUntil = new long[devices * (1 + random.nextInt(3))];
        for (int index = 0; index < devices; index++) {
            Device device = new Device();
            device.process = process;
            device.device = index;
            device.name = "GPU";
            device.uuid = "GPU-" + index;
            writer.add(device);
        }
        now += some(500);
        for (int step = 0, steps = 4 + random.nextInt(8); step < steps; step++) {
            range("step " + step, Row.NULL, 0);
        }
        if (random.nextInt(4) == 0) {
            GpuOp hung = launch();
            hung.startNs = hung.endNs = Row.NULL;
            writer.add(hung);
        }
        info.endNs = Math.max(now, Arrays.stream(busyUntil).max().orElseThrow()) + some(500);
        writer.add(info);
    }

    /** Up to so many microseconds, and never none. */
    private long some(int microseconds) {
        return 1L + random.nextInt(1000 * microseconds);
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void range(String name, long parent, int depth) {
        Range range = new Range();
        range.rangeId = ++ids;
        range.parentId = parent;
        range.process = range.thread = process;
        range.source = "nvtx";
        range.name = name;
        range.startNs = now += some(2);
        for (int left = 2 + random.nextInt(6); left > 0; left--) {
            switch (random.nextInt(depth < 3 ? 9 : 7)) {
                case 0 -> host();
                case 1 -> call("cudaDeviceSynchronize", true);
                case 2, 3, 4, 5, 6 -> writer.add(launch());
                default -> range(any(RANGES), range.rangeId, depth + 1);
            }
        }
        range.endNs = now += some(2);
        writer.add(range);
    }

    private void host() {
        Sample sample = new Sample();
        sample.process = sample.thread = process;
        sample.weightNs = some(400);
        sample.timeNs = now += sample.weightNs;
        sample.state = any(STATES);
        sample.stackId = 1L + random.nextInt(LINES);
        writer.add(sample);
    }

    private Call call(String name, boolean waits) {
        Call call = new Call();
        call.callId = ++ids;
        call.process = call.thread = process;
        call.api = "cuda";
        call.name = name;
        call.waits = waits;
        call.stackId = random.nextInt(12) == 0 ? Row.NULL : 1 + random.nextInt(LINES);
        call.startNs = now + some(10);
        call.endNs = now =
                Math.max(call.startNs, waits ? Arrays.stream(busyUntil).max().orElseThrow() : 0) + some(8);
        writer.add(call);
        return call;
    }

    private GpuOp launch() {
        boolean copies = random.nextInt(5) == 0;
        GpuOp op = new GpuOp();
        op.opId = ++ids;
        op.process = process;
        op.stream = random.nextInt(busyUntil.length);
        op.device = op.stream % devices;
        op.kind = copies ? GpuOp.MEMCPY : GpuOp.KERNEL;
        op.name = copies ? "[memcpy HtoD]" : "kernel" + random.nextInt(4);
        if (copies) {
            op.direction = "HtoD";
            op.bytes = some(1);
        }
        if (random.nextInt(15) > 0) {
            Call call = call(copies ? "cudaMemcpyAsync" : "cudaLaunchKernel", false);
            op.callId = call.callId;
            op.stackId = call.stackId;
        }
        op.startNs = Math.max(now, busyUntil[(int) op.stream]) + some(5);
        op.endNs = busyUntil[(int) op.stream] = op.startNs + some(random.nextInt(10) == 0 ? 1500 : 60);
        return op;
    }
}
