package dev.warpline.importers.chrome;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Decimals;
import dev.warpline.importers.Ops;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.trace.Allocation;
import dev.warpline.trace.CopyKinds;
import dev.warpline.trace.Dependency;
import dev.warpline.trace.Device;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;

/** What Kineto says of the devices: their work, what waited for it, their memory and their properties. */
final class KinetoDevices {
    private static final int MAX_LIVE_BLOCKS = 1 << 18;
    private static final Pattern LAST_NUMBER = Pattern.compile("(?<!\\d)(\\d{1,18})$");
    private static final Map<String, String> WAITS = Map.of(
            "Event Sync", "event_wait",
            "Stream Wait Event", "stream_wait_event",
            "Stream Sync", "stream_wait",
            "Context Sync", "device_wait");
    private static final List<String> VERSIONS =
            List.of("cuda_driver_version", "cuda_runtime_version", "hip_driver_version", "hip_runtime_version");

    private final Document document;
    private final TraceBuilder trace;
    private final Launches launches;
    /** By process, the devices that it used. */
    private final Map<Long, Set<Long>> used = new TreeMap<>();

    private final Map<Long, Boolean> recordedEvents = new LRUMap<>(1 << 14, 16);
    private final LinkedHashMap<List<Long>, Allocation> live = new LinkedHashMap<>();

    KinetoDevices(Document document, TraceBuilder trace, Launches launches) {
        this.document = document;
        this.trace = trace;
        this.launches = launches;
    }

    /** From {@code Memcpy HtoD (Pageable -> Device)}. The CUPTI monitor has that in arguments, as words or numbers. */
    static GpuOp copy(Event event) {
        String name = event.name;
        String kind = event.text(Arg.COPY_KIND, name);
        String direction = Ops.directionIn(kind);
        GpuOp op = Ops.copy(
                direction == null && event.text(Arg.COPY_KIND) != null
                        ? CopyKinds.direction(Decimals.whole(kind))
                        : direction);
        op.srcMemory = memoryKind(event.text(Arg.SOURCE_KIND));
        op.dstMemory = memoryKind(event.text(Arg.DESTINATION_KIND));
        int open = name.indexOf('(');
        int arrow = name.indexOf(" -> ");
        if (open >= 0 && arrow > open && name.endsWith(")")) {
            op.srcMemory = Ops.memory(name.substring(open + 1, arrow));
            op.dstMemory = Ops.memory(name.substring(arrow + " -> ".length(), name.length() - 1));
        }
        return op;
    }

    /** From {@code Memset (Device)}. */
    static GpuOp memset(Event event) {
        String name = event.name;
        GpuOp op = Ops.memset();
        op.dstMemory = memoryKind(event.text(Arg.DESTINATION_KIND));
        if (name.endsWith(")")) {
            op.dstMemory = Ops.memory(name.substring(name.indexOf('(') + 1, name.length() - 1));
        }
        return op;
    }

    private static @Nullable String memoryKind(@Nullable String kind) {
        String word = Ops.memory(kind);
        return word != null || kind == null ? word : CopyKinds.memory(Decimals.whole(kind));
    }

    /** @param process NULL where the correlation id has to tell */
    void work(GpuOp op, Event event, long process) {
        Dialect.timed(op, event);
        op.process = process;
        op.device = numberOr(event, Arg.DEVICE, event.lane.group.pid);
        op.stream = event.number(Arg.REAL_STREAM, numberOr(event, Arg.STREAM, event.lane.tid));
        op.context = event.number(Arg.CONTEXT);
        op.graphNode = event.number(Arg.GRAPH_NODE, 0) == 0 ? NULL : event.number(Arg.GRAPH_NODE);
        if (GpuOp.KERNEL.equals(op.kind)) {
            op.gridX = event.number(Arg.GRID);
            op.gridY = event.number(Arg.GRID_Y);
            op.gridZ = event.number(Arg.GRID_Z);
            op.blockX = event.number(Arg.BLOCK);
            op.blockY = event.number(Arg.BLOCK_Y);
            op.blockZ = event.number(Arg.BLOCK_Z);
            op.registers = event.number(Arg.REGISTERS);
            // Kineto gives only the sum of the static and the dynamic.
            op.staticSharedBytes = event.number(Arg.SHARED_BYTES);
            op.dynamicSharedBytes = event.number(Arg.DYNAMIC_SHARED_BYTES);
        } else {
            op.bytes = event.number(Arg.BYTES);
            op.name = event.text(Arg.COMMAND, String.valueOf(op.name));
        }
        launches.add(
                op,
                linked -> used.computeIfAbsent(linked.process, _ -> new TreeSet<>())
                        .add(linked.device));
        if (event.text(Arg.COLLECTIVE) != null) {
            launches.after(process, op.correlation, _ -> KinetoCollectives.addKernel(op, event, trace));
        }
    }

    /** A callback in a graph. It is drawn on the stream that waits for it, but runs on a thread of the host. */
    void hostNode(Event event, long process) {
        launches.after(process, event.number(Arg.CORRELATION), launch -> {
            long thread = event.number(Arg.HOST_THREAD, Dialect.namedThread(event.lane));
            Range range = Ops.range(launch.process(), thread, "nvtx", event.name, event.startNs, event.endNs);
            range.domain = event.category;
            trace.range(range);
        });
    }

    void synchronisation(Event event, long process) {
        String kind = WAITS.get(event.name);
        launches.after(process, event.number(Arg.CORRELATION), launch -> {
            if (kind == null || launch.callId() == NULL) {
                return;
            }
            Dependency wait = dependency(launch.process(), launch.callId(), kind, event);
            wait.stream = kind.startsWith("stream") ? event.number(Arg.STREAM) : NULL;
            wait.onCallId = trace.callOf(launch.process(), event.number(Arg.EVENT_CORRELATION));
            trace.add(wait);
            if (wait.onCallId != NULL && recordedEvents.put(wait.onCallId, true) == null) {
                Dependency record = dependency(launch.process(), wait.onCallId, "event_record", event);
                record.stream = event.number(Arg.EVENT_STREAM) < 0 ? NULL : event.number(Arg.EVENT_STREAM);
                trace.add(record);
            }
        });
    }

    /** A block that PyTorch's caching allocator hands out or, with negative bytes, takes back. */
    void memory(Event event, long process, long stackId) {
        long device = event.number(Arg.DEVICE_TYPE, 0) == 0 ? NULL : event.number(Arg.DEVICE);
        reading(event, process, device, Arg.ALLOCATED, "torch_allocated_bytes");
        reading(event, process, device, Arg.RESERVED, "torch_reserved_bytes");
        long address = event.number(Arg.ADDRESS);
        if (device == NULL || address == NULL) {
            return;
        }
        List<Long> key = List.of(process, device, address);
        Allocation block = live.remove(key);
        if (block != null) {
            block.endNs = event.startNs;
            trace.add(block);
        }
        if (event.number(Arg.BYTES) > 0) {
            block = new Allocation();
            block.process = process;
            block.device = device;
            block.address = address;
            block.bytes = event.number(Arg.BYTES);
            block.memoryKind = "device";
            block.startNs = event.startNs;
            block.stackId = stackId;
            live.put(key, block);
            if (live.size() > MAX_LIVE_BLOCKS) {
                trace.add(live.pollFirstEntry().getValue());
                trace.notice("many_blocks", "So many blocks of memory were live at once that the oldest show no end.");
            }
        }
    }

    void finish(ProcessInfo main) {
        live.values().forEach(trace::add);
        if (used.isEmpty()) {
            used.put(main.process, Set.of());
        }
        // ROCm numbers the devices of its work otherwise than those of its list. That is no matter if all are alike.
        boolean alike = document.devices.stream()
                        .map(properties -> properties.get("name"))
                        .distinct()
                        .count()
                == 1;
        used.forEach((process, ids) -> {
            ids.stream().filter(_ -> alike).forEach(id -> describe(process, id, document.devices.getFirst()));
            document.devices.forEach(properties -> describe(process, property(properties, "id"), properties));
        });
        for (String key : VERSIONS) {
            String version = document.facts.get(key);
            if (version != null) {
                trace.setting(main.process, key, version);
            }
        }
    }

    private void reading(Event event, long process, long device, Arg arg, String name) {
        if (event.number(arg) != NULL) {
            trace.counter(process, device, name, event.startNs, (double) event.number(arg));
        }
    }

    private void describe(long process, long id, Map<String, String> properties) {
        if (id == NULL) {
            return;
        }
        Device device = trace.device(process, id);
        String name = properties.getOrDefault("name", "");
        device.name = name.isEmpty() ? null : name;
        device.api = properties.containsKey("maxSharedMemoryPerMultiProcessor") ? "hip" : "cuda";
        device.memoryBytes = property(properties, "totalGlobalMem");
        device.computeMajor = property(properties, "computeMajor", "major");
        device.computeMinor = property(properties, "computeMinor", "minor");
        device.multiprocessors = property(properties, "numSms", "multiProcessorCount");
        device.warpSize = property(properties, "warpSize");
        device.maxThreadsPerBlock = property(properties, "maxThreadsPerBlock");
        device.maxThreadsPerMultiprocessor =
                property(properties, "maxThreadsPerMultiprocessor", "maxThreadsPerMultiProcessor");
        device.registersPerMultiprocessor = property(properties, "regsPerMultiprocessor");
        device.sharedBytesPerMultiprocessor =
                property(properties, "sharedMemPerMultiprocessor", "maxSharedMemoryPerMultiProcessor");
    }

    private static long property(Map<String, String> properties, String... spellings) {
        for (String key : spellings) {
            if (properties.containsKey(key)) {
                return Decimals.whole(properties.get(key));
            }
        }
        return NULL;
    }

    private static Dependency dependency(long process, long callId, String kind, Event event) {
        Dependency dependency = new Dependency();
        dependency.process = process;
        dependency.callId = callId;
        dependency.kind = kind;
        dependency.event = event.number(Arg.EVENT) < 0 ? NULL : event.number(Arg.EVENT);
        return dependency;
    }

    /** Without the argument, the number that ends a pid or a tid such as {@code stream 7}. */
    private static long numberOr(Event event, Arg arg, String lane) {
        if (event.number(arg) != NULL) {
            return event.number(arg);
        }
        Matcher number = LAST_NUMBER.matcher(lane);
        return number.find() ? Long.parseLong(number.group(1)) : NULL;
    }
}
