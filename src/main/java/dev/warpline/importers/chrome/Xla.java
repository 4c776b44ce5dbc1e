package dev.warpline.importers.chrome;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.Ops;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.trace.Call;
import dev.warpline.trace.Device;
import dev.warpline.trace.GpuOp;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;

/** The profiler of JAX and TensorFlow 2. A device's lanes other than its streams restate their work. */
final class Xla extends Dialect {
    private static final List<Long> JSON_LIMITS = List.of(1_000_000L, 5_000_000L);
    private static final int MAX_DETAILS_LENGTH = 1024;
    private static final Pattern GPU = Pattern.compile("/device:GPU:(\\d{1,9})");
    private static final Pattern STREAM = Pattern.compile("Stream\\h*#(\\d{1,18})");

    private static final Pattern GPU_ALLOCATOR = Pattern.compile("GPU_(\\d{1,9})_bfc");
    private static final Pattern OVERHEAD =
            Pattern.compile("BUFFER_FLUSH|COMPILER|INSTRUMENTATION|RESOURCE|<UNKNOWN>|Overhead::.*");

    /** Page faults, blocks of memory and waits, which some options put on streams. */
    private static final Pattern NOT_WORK = Pattern.compile("UM_.*|Memory \\w+|cu\\w+Synchronize|cuStreamWaitEvent");

    private final Map<Lane, Queue> queues = new HashMap<>();

    private final Map<String, Map<String, String>> parsedDetails = new LRUMap<>(1024, 16);

    /** When each thread is done with building a graph. */
    private final Map<Lane, Long> captureEnds = new HashMap<>();

    private record Queue(long device, long stream) {}

    Xla(Document document, TraceBuilder trace) {
        super(document, trace);
        for (Lane lane : document.lanes()) {
            Matcher gpu = GPU.matcher(lane.group.name);
            Matcher stream = STREAM.matcher(lane.name);
            if (gpu.find() && stream.lookingAt()) {
                queues.put(lane, new Queue(Long.parseLong(gpu.group(1)), Long.parseLong(stream.group(1))));
            }
        }
        if (JSON_LIMITS.contains(document.size()) || JSON_LIMITS.contains(document.size() - 1)) {
            trace.notice(
                    "event_limit",
                    "The file holds just as many events as its profiler writes into JSON, so later work is probably"
                            + " missing. Name the .xplane.pb file beside it, or their folder.");
        }
    }

    static boolean isOwn(Lane.Group group) {
        return group.name.contains("/host:CPU") || GPU.matcher(group.name).find();
    }

    @Override
    void accept(Event event) {
        if (isAstray(event)) {
            return;
        }
        Queue queue = queues.get(event.lane);
        if (queue != null) {
            if (event.phase == Event.SPAN) {
                work(event, queue);
            }
        } else if (event.lane.group.name.contains("/device:") || event.lane.name.startsWith("Stream #")) {
            if (event.phase == Event.SPAN && event.number(Arg.CORRELATION) != NULL) {
                // Only work has a correlation id; what restates it has none.
                trace.lose(Damage.NO_LANE, event.name);
            } else if (!event.lane.group.name.contains("/device:GPU") || event.lane.name.isEmpty()) {
                trace.notice(
                        "other_lanes",
                        "Events of " + event.lane.group.name + " that are on no GPU stream were left out.");
            }
        } else if (event.name.startsWith("NVTX:") || event.lane.name.endsWith("/ROCTX")) {
            hostEvent(event, "nvtx");
        } else if (event.text(Arg.ALLOCATOR) != null && event.number(Arg.ALLOCATED) != NULL) {
            allocator(event);
        } else if (event.phase == Event.SPAN && event.number(Arg.CORRELATION) != NULL) {
            launch(event);
        } else if (event.number(Arg.STEP) != NULL) {
            hostEvent(event, "step");
        } else if (OVERHEAD.matcher(event.name).matches()) {
            hostEvent(event, "overhead");
        } else {
            if (event.name.startsWith("command_buffer::") && !event.name.startsWith("command_buffer::execute")) {
                captureEnds.merge(event.lane, event.endNs, Math::max);
            }
            hostEvent(event, event.name.startsWith("$") ? "python" : "op");
        }
    }

    @Override
    void finish() {
        super.finish();
        main().pid = Decimals.whole(document.facts.get("process_id"));
        main().host = document.facts.get("host_name");
        document.devices.forEach(this::describe);
    }

    private void describe(Map<String, String> stats) {
        Matcher gpu = GPU.matcher(stats.getOrDefault("plane", ""));
        // A GPU that the process can't see has only its vendor.
        if (!gpu.find() || !stats.containsKey("core_count")) {
            return;
        }
        Device device = trace.device(main().process, Long.parseLong(gpu.group(1)));
        device.name = stats.get("gpu_device_name");
        device.api = "AMD".equals(stats.get("device_vendor")) ? "hip" : "cuda";
        device.multiprocessors = Decimals.whole(stats.get("core_count"));
        device.clockKhz = Decimals.whole(stats.get("clock_rate"));
        device.memoryBytes = Decimals.whole(stats.get("memory_size"));
        device.computeMajor = Decimals.whole(stats.get("compute_cap_major"));
        device.computeMinor = Decimals.whole(stats.get("compute_cap_minor"));
    }

    private void allocator(Event event) {
        String name = event.text(Arg.ALLOCATOR, "");
        Matcher gpu = GPU_ALLOCATOR.matcher(name);
        boolean onGpu = gpu.matches();
        trace.counter(
                main().process,
                onGpu ? Long.parseLong(gpu.group(1)) : NULL,
                (onGpu ? "xla" : name) + "_allocated_bytes",
                event.startNs,
                (double) event.number(Arg.ALLOCATED));
    }

    /** With CUDA a launch bears its kernel's name, and the call's own name is not recorded. */
    private void launch(Event event) {
        boolean named = Ops.apiOf(event.name) != null || event.name.startsWith("Mem");
        String unnamed = event.startNs < captureEnds.getOrDefault(event.lane, NULL) ? "[capture]" : "[launch]";
        Call call = call(event, named ? event.name.split(" ", 2)[0] : unnamed, "cuda_driver");
        call.waits =
                event.name.startsWith("Memcpy") && event.text(Arg.DETAILS, "").contains("async:0");
        launches.add(call);
    }

    private void work(Event event, Queue queue) {
        String text = event.text(Arg.DETAILS, "");
        Map<String, String> details =
                text.length() > MAX_DETAILS_LENGTH ? Map.of() : parsedDetails.computeIfAbsent(text, Xla::details);
        GpuOp op = details.containsKey("grid") ? Ops.kernel(event.name) : byName(event.name, details);
        if (op == null) {
            return;
        }
        if (!GpuOp.KERNEL.equals(op.kind)) {
            op.bytes = Decimals.whole(details.getOrDefault("size", details.get("num_bytes")));
            op.srcMemory = Ops.memory(details.get("kind_src"));
            op.dstMemory = Ops.memory(details.getOrDefault("kind_dst", details.get("kind")));
        } else {
            op.registers = size(details.get("regs"));
            op.staticSharedBytes = size(details.getOrDefault("static_shared", details.get("shm")));
            op.dynamicSharedBytes = size(details.get("dynamic_shared"));
            Ops.shape(op, sizes(details.getOrDefault("grid", "")), sizes(details.getOrDefault("block", "")));
        }
        op.device = queue.device;
        op.stream = queue.stream;
        op.graphNode = event.number(Arg.GRAPH_NODE);
        launches.add(
                timed(op, event),
                linked -> trace.stream(linked.process, queue.device, queue.stream).name = event.lane.name);
    }

    /** From {@code regs:32 grid:4,1,1}. */
    private static Map<String, String> details(String text) {
        Map<String, String> details = new HashMap<>();
        for (String detail : text.split("[ \n]")) {
            int colon = detail.indexOf(':');
            details.put(detail.substring(0, Math.max(0, colon)), detail.substring(colon + 1));
        }
        return details;
    }

    /** Null for what is no work. ROCm's older tracer has names of its own, such as CopyDeviceToDevice. */
    private static @Nullable GpuOp byName(String name, Map<String, String> details) {
        if (name.startsWith("UM_BYTES_TRANSFER_")) {
            return Ops.migration(Ops.directionIn(name.replace("TO", "to")));
        }
        if (NOT_WORK.matcher(name).matches() || OVERHEAD.matcher(name).matches()) {
            return null;
        }
        if (name.startsWith("Memcpy") || details.containsKey("size")) {
            return Ops.copy(Ops.directionIn(name));
        }
        if (name.startsWith("Memset") || details.containsKey("num_bytes")) {
            return Ops.memset();
        }
        return Ops.kernel(name.startsWith("CudaGraphExec:") ? "[graph]" : name);
    }

    private static long[] sizes(String text) {
        return Arrays.stream(text.split(",")).mapToLong(Xla::size).toArray();
    }

    /** Some versions print uninitialised memory here. */
    private static long size(@Nullable String text) {
        long value = Decimals.whole(text);
        return value >= 0 && value <= Integer.MAX_VALUE ? value : NULL;
    }
}
