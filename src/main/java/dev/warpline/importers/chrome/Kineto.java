package dev.warpline.importers.chrome;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.Limits;
import dev.warpline.importers.Nesting;
import dev.warpline.importers.Ops;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.chrome.PythonStacks.Stack;
import dev.warpline.trace.Call;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.Setting;
import dev.warpline.trace.framework.Layer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;

/** PyTorch's profiler, whose categories say what an event is. Any other span is a range, so this reads plain Chrome too. */
final class Kineto extends Dialect {
    static final String BACKWARD_FLOW = "fwdbwd";

    private static final String MODULE = "nn.Module: ";
    private static final Pattern INSTANCE = Pattern.compile("_\\d+$");
    private static final Pattern GPU_COUNTERS = Pattern.compile("GPU (\\d{1,9}) Counters$");
    private static final Set<String> DEVICE_WORK =
            Set.of("kernel", "memcpy", "memset", "gpu_memcpy", "gpu_memset", "gpu_migration");
    private static final Set<String> NOT_HOST =
            Set.of("gpu_user_annotation", "cuda_sync", "graph_event_node", "graph_host_node", "trace", "overhead");
    private static final Set<String> FOREIGN_WORK = Set.of("mtia_ccp_events", "cuda_profiler_range");

    private final boolean fromKineto;
    private final PythonStacks stacks;
    private final KinetoDevices devices;
    private final KinetoOperators operators;
    private final MergedRanks merged;
    /** The process and name of each layer that is stored. */
    private final Set<List<?>> layers = new HashSet<>();

    private final Map<Lane, Context> contexts = new HashMap<>();
    /** By flow id. Every forward operator of a step waits here for its backward one. */
    private final Map<Long, Stack> forwardStacks = new LRUMap<>(1 << 17, 16);

    /** What a call on a thread is made from. */
    private static final class Context {
        final Nesting<Stack> frames = new Nesting<>();
        final Nesting<Operator> operators = new Nesting<>();
        /** Of the last node of the backward pass. */
        @Nullable
        String backwardLayer;
    }

    private static final class Operator {
        /** Null for a step, which old files list among the operators. */
        KinetoOperators.@Nullable Run run;

        @Nullable
        Event withCallStack;
        /** Shared by the operators of one node of the backward pass. */
        @Nullable
        BackwardNode node;
    }

    private static final class BackwardNode {
        @Nullable
        Stack forward;
        /** Kept until the layer that it belongs to is known. */
        @Nullable
        Event span;
    }

    Kineto(Document document, TraceBuilder trace) {
        super(document, trace);
        fromKineto = document.facts.containsKey("schemaVersion");
        stacks = new PythonStacks(trace);
        operators = new KinetoOperators(trace);
        devices = new KinetoDevices(document, trace, launches);
        merged = new MergedRanks(document);
        if (merged.areToldApart()) {
            launches.keepProcessesApart();
        }
    }

    /** Threads that were running before the profiler started have pid 0. */
    static boolean isHostWork(String category, String pid) {
        return !isDeviceWork(category)
                && !NOT_HOST.contains(category)
                && !(category.equals("python_function") && (pid.equals("0") || pid.endsWith("] 0")));
    }

    static boolean isDeviceWork(String category) {
        return DEVICE_WORK.contains(category);
    }

    static boolean isCall(String category) {
        return category.endsWith("runtime") || category.endsWith("_driver");
    }

    @Override
    boolean isProcess(Lane.Group group) {
        return group.host;
    }

    @Override
    void accept(Event event) {
        switch (event.phase) {
            case Event.SPAN -> span(event);
            case Event.FLOW_START, Event.FLOW_END -> flow(event);
            case Event.INSTANT -> instant(event);
            default -> counterOrRange(event);
        }
    }

    @Override
    void finish() {
        super.finish();
        devices.finish(main());
        document.groups().stream().filter(this::isProcess).map(this::process).forEach(this::rank);
        rank(main());
        mergedRanks();
        long size = Decimals.whole(document.facts.get("distributedInfo.world_size"));
        if (size > 1) {
            trace.setting(main().process, Setting.WORLD_SIZE, Long.toString(size));
        }
    }

    /** What a merged file says of its rank and its host is true of the first at most. */
    private void mergedRanks() {
        if (!merged.areLabelled() && !launches.sawSharedIds()) {
            return;
        }
        List<Long> numbers = merged.numbers();
        for (int i = 0; i < numbers.size(); i++) {
            Lane.Group group = merged.ranks().get(i);
            ProcessInfo process = process(group);
            process.rank = numbers.get(i);
            process.host = i == 0 ? process.host : null;
            if (launches.sawSharedIds() && merged.areToldApart()) {
                trace.lose(Damage.MERGED_RANKS, "");
            }
        }
        trace.notice(
                "several_ranks",
                "The file holds " + numbers.size() + " ranks. Where it gives them no numbers, they are counted in its"
                        + " order.");
    }

    /** The process of an event that is on a lane of a device or of the profiler, where only its file can tell. */
    private long ownerOf(Event event) {
        Lane.Group owner = merged.ownerOf(event);
        return owner == null ? NULL : process(owner).process;
    }

    private long ownerOrMain(Event event) {
        long owner = ownerOf(event);
        return owner == NULL ? main().process : owner;
    }

    private void counterOrRange(Event event) {
        Matcher gpu = GPU_COUNTERS.matcher(event.lane.group.pid);
        if (event.phase == Event.COUNTER && gpu.find()) {
            double value = Double.longBitsToDouble(event.number(Arg.READING));
            trace.counter(ownerOrMain(event), Long.parseLong(gpu.group(1)), event.name, event.startNs, value);
        } else {
            hostEvent(event, "nvtx");
        }
    }

    private void rank(ProcessInfo process) {
        long rank = Decimals.whole(document.facts.get("distributedInfo.rank"));
        process.host = document.facts.get("host_name");
        process.rank = rank == NULL ? process.rank : rank;
    }

    private void span(Event event) {
        switch (event.category) {
            case "kernel" -> devices.work(Ops.kernel(event.name), event, ownerOf(event));
            case "memcpy", "gpu_memcpy" -> devices.work(KinetoDevices.copy(event), event, ownerOf(event));
            case "memset", "gpu_memset" -> devices.work(KinetoDevices.memset(event), event, ownerOf(event));
            case "gpu_migration" -> devices.work(Ops.migration(Ops.directionIn(event.name)), event, ownerOf(event));
            case "cuda_sync" -> devices.synchronisation(event, ownerOf(event));
            case "graph_host_node" -> devices.hostNode(event, ownerOf(event));
            case "graph_event_node" -> {} // The recording of an event takes no time, and names nothing that waits for
            // it.
            case "cpu_op", "operator" -> operator(event);
            case "python_function" -> python(event);
            case "overhead" -> hostEvent(event, "overhead");
            case "gpu_user_annotation" -> {} // It restates a range of the host.
            default -> other(event);
        }
    }

    private void other(Event event) {
        String category = event.category;
        if (category.equals("trace") && (fromKineto || event.name.startsWith("PyTorch Profiler"))) {
            trace.window(ownerOrMain(event), event.startNs, event.endNs);
        } else if (isCall(category) && (event.number(Arg.CORRELATION) != NULL || Ops.apiOf(event.name) != null)) {
            apiCall(event);
        } else if (event.number(Arg.STREAM) != NULL
                && event.number(Arg.DEVICE) != NULL
                && event.number(Arg.CORRELATION) != NULL) {
            trace.lose(Damage.UNKNOWN_EVENT, "GPU work of category \"" + category + '"');
        } else {
            noteForeignWork(event);
            Range range = range(event, isStep(event) ? "step" : "nvtx");
            boolean annotation = category.equals("user_annotation");
            if (annotation) {
                // Warpline's own export says what the range was.
                range.source = event.text(Arg.SOURCE, String.valueOf(range.source));
                range.detail = event.text(Arg.DETAILS);
            }
            range.domain = annotation || category.isEmpty() ? event.text(Arg.DOMAIN) : category;
            add(event, range);
            KinetoCollectives.addRange(range, trace);
        }
    }

    /** Other accelerators, CUPTI's counter mode and the profiler before Kineto time a device, but not its kernels. */
    private void noteForeignWork(Event event) {
        boolean beforeKineto = event.lane.group.pid.equals("CUDA functions");
        if (beforeKineto || FOREIGN_WORK.contains(event.category)) {
            trace.notice(
                    "foreign_work",
                    "The spans of \"" + (beforeKineto ? event.lane.group.pid : event.category)
                            + "\" are not timings of GPU kernels, so they are kept as ranges and count in no GPU total.");
        }
    }

    private void instant(Event event) {
        if (event.name.equals("[memory]")) {
            devices.memory(event, track(event.lane).process(), stacks.idOf(stackAt(event)));
        } else if (!event.name.equals("Record Window End") && !event.name.startsWith("Iteration Start: ")) {
            hostEvent(event, "nvtx");
        }
    }

    private void apiCall(Event event) {
        Call call = call(event, event.name, event.category.equals("cuda_driver") ? "cuda_driver" : "cuda");
        if (event.category.endsWith("_runtime") && !event.category.startsWith("cuda")) {
            call.api = event.category.substring(0, event.category.length() - "_runtime".length());
        }
        call.api = event.text(Arg.API, String.valueOf(call.api));
        call.error = event.number(Arg.ERROR);
        call.stackId = stacks.idOf(stackAt(event));
        Operator operator = context(event).operators.around(event.startNs, justAfterStart(event));
        launches.add(
                call,
                operator != null && operator.node != null,
                event.number(Arg.SIZE),
                operator == null ? null : operator.run);
    }

    private @Nullable Stack stackAt(Event event) {
        Context context = context(event);
        Operator operator = context.operators.around(event.startNs, justAfterStart(event));
        if (operator != null && operator.node != null && operator.node.forward != null) {
            return operator.node.forward;
        }
        Stack frames = context.frames.around(event.startNs, justAfterStart(event));
        if (frames != null || operator == null || operator.withCallStack == null) {
            return frames;
        }
        return PythonStacks.parse(
                operator.withCallStack.text(Arg.CALL_STACK, ""), operator.withCallStack.number(Arg.CALL_STACK));
    }

    private void operator(Event event) {
        hostEvent(event, isStep(event) ? "step" : "op");
        Nesting<Operator> open = context(event).operators;
        Operator outer = open.around(event.startNs, event.endNs);
        Operator operator = new Operator();
        operator.run = isStep(event) ? null : operators.new Run(event);
        if (outer != null) {
            operator.withCallStack = outer.withCallStack;
            operator.node = outer.node;
            // PyTorch's own note on a collective, inside the operator.
            operator.run = event.name.equals("record_param_comms") && outer.run != null ? outer.run : operator.run;
        }
        if (!event.text(Arg.CALL_STACK, "").isEmpty()) {
            operator.withCallStack = event;
        }
        if (event.name.startsWith("autograd::engine::evaluate_function")
                || (operator.node == null && isBackwardName(event.name))) {
            operator.node = new BackwardNode();
            operator.node.span = event;
            // It adds up a weight's gradient, so it follows the node that computed that gradient.
            if (event.name.endsWith("AccumulateGrad")) {
                addBackwardLayer(operator.node, context(event).backwardLayer);
            } else {
                context(event).backwardLayer = null;
            }
        }
        open.enter(event.startNs, event.endNs, operator);
    }

    private void addBackwardLayer(BackwardNode node, @Nullable String name) {
        if (name != null && node.span != null) {
            Range layer = range(node.span, Layer.SOURCE);
            layer.name = name;
            layer.domain = Layer.BACKWARD;
            trace.range(layer);
            context(node.span).backwardLayer = name;
        }
        node.span = null;
    }

    private void python(Event event) {
        Nesting<Stack> frames = context(event).frames;
        if (event.name.startsWith(MODULE)) {
            Range layer = range(event, "layer");
            layer.name = event.name.substring(MODULE.length());
            add(event, layer);
            describeLayer(layer.process, layer.name);
            Stack caller = frames.around(event.startNs, event.endNs);
            frames.enter(event.startNs, event.endNs, new Stack(caller, null, layer.name, event.nameId()));
            return;
        }
        hostEvent(event, "python");
        if (PythonStacks.isFrame(event.name)) {
            Stack caller = frames.around(event.startNs, event.endNs);
            frames.enter(event.startNs, event.endNs, new Stack(caller, event.name, event.nameId()));
        }
    }

    /** PyTorch names a module by its type and a number. */
    private void describeLayer(long process, String name) {
        if (layers.size() < Limits.LANES && layers.add(List.of(process, name))) {
            Layer layer = new Layer();
            layer.process = process;
            layer.name = name;
            layer.type = INSTANCE.matcher(name).replaceFirst("");
            trace.add(layer);
        }
    }

    private void flow(Event event) {
        if (!event.category.equals(BACKWARD_FLOW)) {
            return;
        }
        if (event.phase == Event.FLOW_START) {
            Stack stack = stackAt(event);
            if (stack != null) {
                forwardStacks.put(event.number(Arg.LINK), stack);
            }
            return;
        }
        Operator operator = context(event).operators.around(event.startNs, justAfterStart(event));
        if (operator != null) {
            if (operator.node == null) {
                operator.node = new BackwardNode();
            }
            Stack forward = forwardStacks.remove(event.number(Arg.LINK));
            operator.node.forward = forward;
            addBackwardLayer(operator.node, forward == null ? null : forward.layer);
        }
    }

    private Context context(Event event) {
        return contexts.computeIfAbsent(event.lane, _ -> new Context());
    }

    /** In whole microseconds a call may seem to outlast its caller, or to start as an earlier span ends. */
    private static long justAfterStart(Event event) {
        return event.phase != Event.FLOW_START && event.endNs == event.startNs ? event.startNs : event.startNs + 1;
    }

    private static boolean isStep(Event event) {
        return event.name.startsWith("ProfilerStep#");
    }

    /** Before 2022 a node had no enclosing evaluate_function: {@code MmBackward}, {@code AddBackward0}. */
    private static boolean isBackwardName(String name) {
        int suffix = name.length() - "Backward".length();
        return name.startsWith("Backward", suffix)
                || name.startsWith("Backward", suffix - 1)
                || name.equals("torch::autograd::AccumulateGrad");
    }
}
