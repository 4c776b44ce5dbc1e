package dev.warpline.importers.chrome;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Ops;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.trace.Call;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Range;
import dev.warpline.trace.framework.Layer;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;

/**
 * ONNX Runtime's profile, whose nodes are layers. It has no calls and no ids: in the file, GPU work follows the run of
 * the node that launched it, and bears that node's name or type.
 */
final class OnnxRuntime extends Dialect {
    private static final String NODE_RUN = "_kernel_time";
    private static final String RUN = "model_run";
    private static final String DEVICE_PID = "-1";
    private static final Set<String> GPU_PROVIDERS = Set.of("CUDAExecutionProvider", "TensorrtExecutionProvider");
    private static final long EVENT_LIMIT = 1_000_000;
    private static final int REMEMBERED_RUNS = 1 << 16;
    private static final int MAX_PATH_LENGTH = 512;

    /** Where the clocks disagree, work starts before its node. It waits this long for it. */
    private static final long MAX_SKEW_NS = 10_000_000;

    private final Map<List<?>, Layer> layers = new LinkedHashMap<>();
    private final NavigableMap<Long, NodeRun> inFileOrder = new TreeMap<>();
    private final Map<String, NodeRun> latest = new LRUMap<>(REMEMBERED_RUNS, 16);
    private final Queue<Work> waiting = new ArrayDeque<>();
    private long hostEvents;
    private boolean ranOnGpu;

    private static final class NodeRun {
        final Event event;

        @Nullable
        Call launch;

        NodeRun(Event event) {
            this.event = event;
        }
    }

    /** @param named the last run of the node that it names, which serves in a file that was sorted again */
    private record Work(Event event, @Nullable NodeRun named) {}

    OnnxRuntime(Document document, TraceBuilder trace) {
        super(document, trace);
    }

    static boolean isOwn(String category, String name) {
        return category.equals("node")
                ? name.endsWith(NODE_RUN)
                : category.equals("session") && (name.equals(RUN) || name.equals("session_initialization"));
    }

    @Override
    boolean isProcess(Lane.Group group) {
        return group.host && !group.pid.equals(DEVICE_PID);
    }

    @Override
    void accept(Event event) {
        while (waiting.size() > REMEMBERED_RUNS
                || (!waiting.isEmpty() && event.startNs - waiting.element().event.startNs > MAX_SKEW_NS)) {
            work(waiting.remove());
        }
        if (event.phase == Event.SPAN && (event.category.equals("kernel") || event.lane.group.pid.equals(DEVICE_PID))) {
            waiting.add(new Work(event, latest.get(event.text(Arg.NODE, ""))));
            return;
        }
        hostEvents++;
        if (event.name.endsWith(NODE_RUN)) {
            node(event);
        } else if (!event.name.endsWith("_fence_before") && !event.name.endsWith("_fence_after")) {
            hostEvent(event, event.name.equals(RUN) ? "step" : "nvtx");
        }
    }

    @Override
    void finish() {
        waiting.forEach(this::work);
        layers.values().forEach(trace::add);
        if (ranOnGpu && hostEvents == document.size()) {
            trace.notice(
                    "no_gpu_work",
                    "Nodes ran on a GPU, but only a build of ONNX Runtime with --enable_cuda_profiling lists kernels,"
                            + " so a node's time is that of its launches. `warpline PROGRAM` records the kernels.");
        }
        if (hostEvents == EVENT_LIMIT) {
            trace.notice(
                    "event_limit",
                    "The file holds a million events, which is where ONNX Runtime stops recording, so later runs are"
                            + " probably missing. Profile fewer runs.");
        }
    }

    private void node(Event event) {
        Range range = range(event, Layer.SOURCE);
        range.name = event.name.substring(0, event.name.length() - NODE_RUN.length());
        add(event, range);
        Layer layer = layer(range.process, range.name);
        layer.type = event.text(Arg.NODE_TYPE);
        layer.outputBytes = Math.max(layer.outputBytes, event.number(Arg.OUTPUT_BYTES));
        ranOnGpu |= GPU_PROVIDERS.contains(event.text(Arg.PROVIDER, ""));
        NodeRun run = new NodeRun(event);
        latest.put(event.name, run);
        inFileOrder.put(event.position(), run);
        if (inFileOrder.size() > REMEMBERED_RUNS) {
            inFileOrder.pollFirstEntry();
        }
    }

    /** Exporters name a node by the path of its modules, as in {@code /encoder/layer.0/MatMul}. */
    private Layer layer(long process, String name) {
        Layer layer = layers.get(List.of(process, name));
        if (layer == null) {
            TraceBuilder.checkLanes(layers.size());
            int slash = name.length() > MAX_PATH_LENGTH ? -1 : name.lastIndexOf('/');
            layer = new Layer();
            layer.process = process;
            layer.name = name;
            layer.parent = slash > 0 ? layer(process, name.substring(0, slash)).name : null;
            layer.position = layers.size();
            layers.put(List.of(process, name), layer);
        }
        return layer;
    }

    private void work(Work work) {
        Event event = work.event;
        GpuOp op = operation(event);
        NodeRun run = runOf(work);
        Call launch = run == null ? null : launchOf(run);
        op.process = launch == null ? main().process : launch.process;
        op.callId = launch == null ? NULL : launch.callId;
        op.device = 0;
        op.stream = event.number(Arg.STREAM);
        trace.op(timed(op, event));
    }

    private @Nullable NodeRun runOf(Work work) {
        Map.Entry<Long, NodeRun> before = inFileOrder.floorEntry(work.event.position());
        if (before == null) {
            return work.named;
        }
        Event node = before.getValue().event;
        String name = work.event.text(Arg.NODE);
        String type = work.event.text(Arg.NODE_TYPE);
        boolean fits = name != null ? name.equals(node.name) : type != null && type.equals(node.text(Arg.NODE_TYPE));
        return fits ? before.getValue() : work.named;
    }

    /** All that is known of a node's launches is that they lie within its run. */
    private Call launchOf(NodeRun run) {
        if (run.launch == null) {
            run.launch = call(run.event, "[launch]", "onnxruntime");
            trace.call(run.launch);
        }
        return run.launch;
    }

    /** Copies are listed as kernels: by their direction on CUDA, and by their call on ROCm. */
    private static GpuOp operation(Event event) {
        if (event.name.matches("hipMemset\\w*")) {
            return Ops.memset();
        }
        if (event.name.matches("Memcpy(?:(?:Host|Device|DeviceArray|Peer)To\\w+)?|hipMemcpy\\w*|<unknown>")) {
            return Ops.copy(
                    Ops.directionIn(event.name.replace("DeviceArray", "A").replace("Peer", "P")));
        }
        GpuOp op = Ops.kernel(event.name);
        Ops.shape(
                op,
                new long[] {event.number(Arg.GRID_X), event.number(Arg.GRID_Y), event.number(Arg.GRID_Z)},
                new long[] {event.number(Arg.BLOCK_X), event.number(Arg.BLOCK_Y), event.number(Arg.BLOCK_Z)});
        return op;
    }
}
