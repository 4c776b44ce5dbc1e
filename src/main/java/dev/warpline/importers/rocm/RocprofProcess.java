package dev.warpline.importers.rocm;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Decimals;
import dev.warpline.importers.Limits;
import dev.warpline.importers.Ops;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.trace.Allocation;
import dev.warpline.trace.Call;
import dev.warpline.trace.CallRole;
import dev.warpline.trace.Device;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What rocprofv3's records of one process mean, whichever format they came in. Agents come first, then calls, then work. */
public final class RocprofProcess {
    /** Above the numbers of streams. */
    private static final long QUEUES = 100_000;

    public final ProcessInfo info;

    private final TraceBuilder trace;
    private final Consumer<Range> ranges;
    private final HipCalls hipCalls = new HipCalls();
    private final Map<Long, Agent> agents = new HashMap<>();
    private final Map<Long, Long> defaultQueues = new HashMap<>();
    private final SequencedMap<Long, Allocation> live = new LinkedHashMap<>();
    private long records;

    /** What every record has. */
    public record Stamp(long thread, long correlation, long startNs, long endNs) {}

    public RocprofProcess(TraceBuilder trace, ProcessInfo info, Consumer<Range> ranges) {
        this.trace = trace;
        this.ranges = ranges;
        this.info = info;
    }

    /** @param number what the records call it */
    public void agent(long number, Agent agent) {
        TraceBuilder.checkLanes(agents.size());
        agents.put(number, agent);
    }

    /** A call of HIP or HSA, or else a range: a ROCTx marker, or a call of a library such as RCCL. */
    public void region(String domain, String name, Stamp stamp) {
        records++;
        // rocprofiler-systems writes rocm_hip_api for HIP_RUNTIME_API.
        String kind = domain.toLowerCase(Locale.ROOT).replace("rocm_", "");
        if (kind.startsWith("hip_") || kind.startsWith("hsa_")) {
            call(kind.substring(0, 3), name, stamp);
        } else if (!kind.startsWith("marker_name") && !kind.startsWith("marker_control")) {
            Range range = Ops.range(info.process, stamp.thread, "nvtx", name, stamp.startNs, stamp.endNs);
            range.domain = kind.startsWith("marker") ? null : domain;
            ranges.accept(range);
        }
    }

    /**
     * Files before ROCm 7 name only the queue. Later ones give stream 0 for the default stream and for all whose stream
     * they did not learn, so there each further queue gets a lane of its own.
     */
    public void kernel(GpuOp op, long queue, Stamp stamp) {
        if (op.stream == NULL) {
            op.stream = queue;
        } else if (op.stream == 0 && defaultQueues.computeIfAbsent(op.device, _ -> queue) != queue && queue != NULL) {
            op.stream = QUEUES + queue;
            trace.stream(info.process, op.device, op.stream).name = "queue " + queue;
        }
        work(op, stamp);
    }

    /** @param operation such as {@code MEMORY_COPY_HOST_TO_DEVICE} */
    public void copy(String operation, long fromAgent, long toAgent, long stream, long bytes, Stamp stamp) {
        String direction = Ops.directionIn(operation.toUpperCase(Locale.ROOT));
        boolean betweenAgents = fromAgent != toAgent && fromAgent != NULL && toAgent != NULL;
        GpuOp op = Ops.copy("DtoD".equals(direction) && betweenAgents ? "PtoP" : direction);
        op.device = "HtoH".equals(direction) ? NULL : "HtoD".equals(direction) ? toAgent : fromAgent;
        op.stream = stream;
        op.bytes = bytes;
        work(op, stamp);
    }

    /** @param operation such as {@code MEMORY_ALLOCATION_FREE} */
    public void memory(String operation, long agent, long address, long bytes, Stamp stamp) {
        records++;
        boolean frees = operation.toUpperCase(Locale.ROOT).contains("FREE");
        Allocation earlier = live.remove(address);
        if (earlier != null) {
            earlier.endNs = frees && TraceBuilder.isTime(stamp.startNs) ? stamp.startNs : NULL;
            trace.add(earlier);
        }
        if (frees || bytes <= 0 || !TraceBuilder.isTime(stamp.startNs)) {
            return;
        }
        Agent owner = agents.get(agent);
        boolean onHost = owner != null && owner.isCpu();
        Allocation block = new Allocation();
        block.process = info.process;
        block.device = onHost ? NULL : use(agent);
        block.memoryKind = owner == null ? null : onHost ? "pinned" : "device";
        block.address = address;
        block.bytes = bytes;
        block.startNs = stamp.startNs;
        trace.cover(info.process, block.startNs, block.startNs);
        live.put(address, block);
        if (live.size() > Limits.LANES) {
            trace.notice("many_blocks", "Over " + Limits.LANES + " blocks lived at once; the oldest show no release.");
            trace.add(live.pollFirstEntry().getValue());
        }
    }

    /** From the profiler's start to its end. */
    public void lasted(long startNs, long endNs) {
        if (startNs > 0 && endNs >= startNs && TraceBuilder.isTime(endNs)) {
            trace.window(info.process, startNs, endNs);
        }
    }

    /** An address as a number or as {@code 0x7f00}. */
    public static long address(@Nullable String text) {
        return text != null && text.matches("0x\\p{XDigit}{1,16}")
                ? Long.parseUnsignedLong(text.substring(2), 16)
                : Decimals.whole(text);
    }

    /** @return how many records there were */
    long finish() {
        live.values().forEach(trace::add);
        return records;
    }

    private void call(String api, String name, Stamp stamp) {
        Call call = new Call();
        call.process = info.process;
        call.thread = stamp.thread;
        call.api = api;
        call.name = name;
        call.startNs = stamp.startNs;
        call.endNs = stamp.endNs;
        call.correlation = stamp.correlation;
        trace.call(call);
        if (api.equals("hip") && call.role != null) {
            hipCalls.add(
                    stamp.thread,
                    stamp.correlation,
                    CallRole.of(call.role, name).startsWork());
        }
    }

    private void work(GpuOp op, Stamp stamp) {
        records++;
        use(op.device);
        op.process = info.process;
        op.startNs = stamp.startNs;
        op.endNs = stamp.endNs;
        op.correlation = hipCalls.launchOf(stamp.thread, stamp.correlation);
        trace.op(op);
    }

    /** A file lists every GPU of the machine, and the trace only those in use. */
    private long use(long agent) {
        Device device = agent == NULL ? null : trace.device(info.process, agent);
        if (device != null && device.api == null) {
            device.api = "hip";
            Agent known = agents.get(agent);
            if (known != null) {
                known.describe(device);
            }
        }
        return agent;
    }
}
