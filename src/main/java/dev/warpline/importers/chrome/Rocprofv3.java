package dev.warpline.importers.chrome;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Ops;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.rocm.RocprofProcess;
import dev.warpline.importers.rocm.RocprofProcess.Stamp;
import dev.warpline.trace.GpuOp;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Perfetto trace of rocprofv3 and of {@code rocpd convert}. Its categories say what an event is. */
final class Rocprofv3 extends Dialect {
    private static final Set<String> OWN = Set.of("kernel_dispatch", "hip_api", "memory_copy", "hsa_api");
    private static final Pattern THREAD = Pattern.compile("THREAD \\d+ \\((\\d{1,18})\\)");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");

    private final Map<Lane.Group, RocprofProcess> owners = new HashMap<>();

    Rocprofv3(Document document, TraceBuilder trace) {
        super(document, trace);
    }

    static boolean isOwn(String category) {
        return OWN.contains(category);
    }

    @Override
    boolean isProcess(Lane.Group group) {
        return group.host;
    }

    /** Only the main thread's track is described as a thread's. */
    @Override
    long threadOf(Lane lane) {
        Matcher thread = THREAD.matcher(lane.name);
        return thread.matches() ? Long.parseLong(thread.group(1)) : super.threadOf(lane);
    }

    @Override
    void accept(Event event) {
        switch (event.phase == Event.SPAN ? event.category : "") {
            case "kernel_dispatch" -> afterItsCall(event, () -> kernel(event));
            case "memory_copy" -> afterItsCall(event, () -> copy(event));
            case "hip_api", "hsa_api" ->
                owner(event)
                        .region(
                                event.category,
                                event.name,
                                stamp(event, track(event.lane).thread()));
            default -> {
                if (event.text(Arg.AGENT) == null) {
                    hostEvent(event, "nvtx");
                } else {
                    trace.lose(Damage.UNKNOWN_EVENT, "GPU work of category \"" + event.category + '"');
                }
            }
        }
    }

    /** The device's clock may put work ahead of its call. */
    private void afterItsCall(Event event, Runnable work) {
        launches.after(NULL, event.number(Arg.CORRELATION), _ -> work.run());
    }

    private void kernel(Event event) {
        // Only this format demangles the suffix of the kernel's descriptor too.
        GpuOp op = Ops.kernel(event.name.replace(" [clone .kd]", ""));
        op.device = agent(event, Arg.AGENT);
        op.stream = event.number(Arg.STREAM);
        op.registers = event.number(Arg.REGISTERS);
        op.staticSharedBytes = event.number(Arg.SHARED_BYTES);
        op.localBytes = event.number(Arg.LOCAL_BYTES);
        Ops.shapeOfItems(op, sizes(event, Arg.WORK_ITEMS), sizes(event, Arg.WORK_GROUP));
        owner(event).kernel(op, event.number(Arg.QUEUE), stamp(event, event.number(Arg.THREAD)));
    }

    private void copy(Event event) {
        owner(event)
                .copy(
                        event.name,
                        agent(event, Arg.AGENT),
                        agent(event, Arg.TARGET_AGENT),
                        event.number(Arg.STREAM),
                        event.number(Arg.BYTES),
                        stamp(event, event.number(Arg.THREAD)));
    }

    /** Each process has correlation ids of its own, and an event's track says whose it is. */
    private RocprofProcess owner(Event event) {
        return owners.computeIfAbsent(
                event.lane.group, group -> new RocprofProcess(trace, process(group), trace::range));
    }

    private static Stamp stamp(Event event, long thread) {
        return new Stamp(thread, event.number(Arg.CORRELATION), event.startNs, event.endNs);
    }

    /** From {@code 2} or {@code Agent-2}. */
    private static long agent(Event event, Arg arg) {
        long[] numbers = numbers(event, arg);
        return numbers.length == 0 ? NULL : numbers[0];
    }

    /** From a product alone, or from {@code 64 (x=8, y=8, z=1)}. */
    private static long[] sizes(Event event, Arg arg) {
        long[] numbers = numbers(event, arg);
        return numbers.length > 1 ? Arrays.copyOfRange(numbers, 1, numbers.length) : numbers;
    }

    private static long[] numbers(Event event, Arg arg) {
        return NUMBER.matcher(event.text(arg, ""))
                .results()
                .limit(4)
                .mapToLong(number -> Long.parseLong(number.group()))
                .toArray();
    }
}
