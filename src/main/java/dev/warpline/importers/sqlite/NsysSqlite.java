package dev.warpline.importers.sqlite;

import static dev.warpline.importers.sqlite.Activities.TABLE;
import static dev.warpline.importers.sqlite.Activities.positive;
import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Ops;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.sqlite.SqliteFile.Cells;
import dev.warpline.trace.Allocation;
import dev.warpline.trace.CopyKinds;
import dev.warpline.trace.Device;
import dev.warpline.trace.GpuOp;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What {@code nsys export --type sqlite} writes. It also holds the user's environment, console output and process list,
 * so only the tables named here are read, and of processes only those that did something.
 */
public final class NsysSqlite {
    private static final Map<Long, String> MIGRATIONS = Map.of(11L, "HtoD", 12L, "DtoH", 13L, "DtoD");
    private static final String MEMORY_EVENTS = "CUDA_GPU_MEMORY_USAGE_EVENTS";

    private final SqliteFile file;
    private final TraceBuilder trace;
    private final Strings strings;
    private final NsysHost host;
    private final Set<Long> gpuProcesses = new TreeSet<>();
    private @Nullable Allocation live;

    private NsysSqlite(SqliteFile file, TraceBuilder trace) {
        this.file = file;
        this.trace = trace;
        strings = new Strings(file, trace, "StringIds", "id");
        host = new NsysHost(file, trace, strings);
    }

    public static void read(Source source, TraceBuilder trace) throws IOException {
        try (SqliteFile file = SqliteFile.open(source)) {
            file.verify();
            new NsysSqlite(file, trace).all();
        }
    }

    private void all() {
        host.read();
        file.each(TABLE + "KERNEL", this::kernel);
        file.each(TABLE + "MEMCPY", this::copy);
        file.each(TABLE + "MEMSET", this::memset);
        file.each(TABLE + "GRAPH_TRACE", row -> op(Activities.wholeGraph(trace), row));
        Activities.dependencies(file, trace, host::process);
        file.each("CUDA_UM_CPU_PAGE_FAULT_EVENTS", row -> faults(row, Ops.CPU_FAULTS, 1));
        file.each(
                "CUDA_UM_GPU_PAGE_FAULT_EVENTS",
                row -> faults(row, Ops.GPU_FAULTS, Math.max(1, row.number("numberOfPageFaults"))));
        file.each(MEMORY_EVENTS, "ORDER BY globalPid, address, start", this::memoryEvent);
        endAllocation(NULL);
        devices();
        // The messages themselves may name the user's paths.
        file.each("DIAGNOSTIC_EVENT", row -> {
            String text = String.valueOf(row.text("text"));
            if (text.startsWith("Not all CUDA events") || text.startsWith("Not all NVTX events")) {
                trace.lose(Damage.PRODUCER_DROPPED, "");
            }
        });
        host.name();
    }

    private void kernel(Cells row) throws SQLException {
        long demangled = row.number("demangledName");
        String name = strings.required(demangled == NULL ? row.number("shortName") : demangled);
        String symbol = strings.get(row.number("mangledName"));
        GpuOp op = Ops.kernel(symbol == null ? name : symbol);
        op.name = name.startsWith("_Z") ? null : name;
        Activities.launchShape(op, row);
        op(op, row);
    }

    private void copy(Cells row) throws SQLException {
        String migration = MIGRATIONS.get(row.number("copyKind"));
        GpuOp op = migration != null ? Ops.migration(migration) : Ops.copy(CopyKinds.direction(row.number("copyKind")));
        op.srcMemory = memory(row, "srcKind");
        op.dstMemory = memory(row, "dstKind");
        op.address = positive(row.number("virtualAddress"));
        op(op, row);
    }

    private void memset(Cells row) throws SQLException {
        GpuOp op = Ops.memset();
        op.dstMemory = memory(row, "memKind");
        op(op, row);
    }

    private void op(GpuOp op, Cells row) throws SQLException {
        Activities.place(op, row);
        op.process = host.process(row);
        op.startNs = host.time(row, "start");
        op.endNs = host.time(row, "end");
        op.stackId = host.stackOfCall(op.process, op.correlation);
        gpuProcesses.add(op.process);
        trace.op(op);
    }

    private void faults(Cells row, String name, long count) throws SQLException {
        trace.counter(host.process(row), row.id("deviceId"), name, host.time(row, "start"), (double) count);
    }

    /** In order of address and time, so that a release follows its allocation. */
    private void memoryEvent(Cells row) throws SQLException {
        boolean allocates = row.number("memoryOperationType") == 0;
        boolean frees = !allocates
                && live != null
                && live.process == host.process(row)
                && live.address == row.number("address");
        endAllocation(frees ? host.time(row, "start") : NULL);
        if (allocates) {
            Allocation block = new Allocation();
            block.process = host.process(row);
            block.device = row.id("deviceId");
            block.address = row.number("address");
            block.bytes = row.number("bytes");
            block.memoryKind = memory(row, "memKind");
            block.startNs = host.time(row, "start");
            block.stackId = host.stackOfCall(block.process, row.id("correlationId"));
            live = block;
        }
    }

    private void endAllocation(long endNs) {
        if (live != null) {
            live.endNs = endNs;
            trace.add(live);
            live = null;
        }
    }

    /**
     * Records use CUDA's number for a GPU, which CUDA_VISIBLE_DEVICES makes another in each process. Newer exports map
     * it to the system's; older ones give one number for all processes.
     */
    private void devices() {
        Map<Long, Map<Long, Long>> cudaIds = new HashMap<>();
        file.each("TARGET_INFO_CUDA_DEVICE", row -> {
            for (long process : host.processesOf(row.number("pid"))) {
                if (row.id("gpuId") != NULL) {
                    cudaIds.computeIfAbsent(process, _ -> new HashMap<>()).put(row.id("gpuId"), row.id("cudaId"));
                }
            }
        });
        for (String table : List.of("TARGET_INFO_GPU", "TARGET_INFO_CUDA_GPU")) {
            file.each(table, row -> {
                long common = row.id("cuDevice") != NULL ? row.id("cuDevice") : row.id("deviceId");
                for (long process : gpuProcesses) {
                    Map<Long, Long> own = cudaIds.get(process);
                    describe(process, own == null ? common : own.getOrDefault(row.id("id"), NULL), row);
                }
            });
        }
    }

    private void describe(long process, long id, Cells row) throws SQLException {
        if (id == NULL) {
            return;
        }
        Device device = trace.device(process, id);
        device.api = "cuda";
        device.name = row.text("name") == null ? device.name : row.text("name");
        device.uuid = row.text("uuid") == null ? device.uuid : "GPU-" + row.text("uuid");
        if (row.number("smCount") == NULL) {
            return;
        }
        device.computeMajor = row.number("computeMajor");
        device.computeMinor = row.number("computeMinor");
        device.multiprocessors = row.number("smCount");
        device.memoryBytes = row.number("totalMemory");
        device.clockKhz = positive(row.number("clockRate") / 1000);
        device.l2Bytes = row.number("l2CacheSize");
        device.warpSize = row.number("threadsPerWarp");
        device.maxThreadsPerBlock = row.number("maxThreadsPerBlock");
        device.maxThreadsPerMultiprocessor =
                positive(Math.max(0, row.number("maxWarpsPerSm")) * Math.max(0, device.warpSize));
        device.maxBlocksPerMultiprocessor = row.number("maxBlocksPerSm");
        device.registersPerMultiprocessor = row.number("maxRegistersPerSm");
        device.sharedBytesPerMultiprocessor = row.number("maxShmemPerSm");
    }

    /** Nsight Systems counts from 0 where CUPTI counts from 1. */
    private static @Nullable String memory(Cells row, String column) throws SQLException {
        return CopyKinds.memory(row.number(column) + 1);
    }
}
