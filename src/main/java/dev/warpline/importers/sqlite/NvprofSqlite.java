package dev.warpline.importers.sqlite;

import static dev.warpline.importers.sqlite.Activities.TABLE;
import static dev.warpline.importers.sqlite.Activities.positive;
import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.CuptiCalls;
import dev.warpline.importers.Damage;
import dev.warpline.importers.Gauge;
import dev.warpline.importers.Nesting;
import dev.warpline.importers.Ops;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.sqlite.SqliteFile.Cells;
import dev.warpline.trace.Allocation;
import dev.warpline.trace.Call;
import dev.warpline.trace.CopyKinds;
import dev.warpline.trace.Counter;
import dev.warpline.trace.Device;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What {@code nvprof -o} and the Visual Profiler write: one process, as CUPTI's records. */
public final class NvprofSqlite {
    private static final String MARKERS = TABLE + "MARKER";
    private static final int MARK = 1;
    private static final int START = 2;
    private static final int END = 4;
    private static final List<String> OPENACC_EVENTS = List.of(
            "event",
            "device_init",
            "device_shutdown",
            "runtime_shutdown",
            "enqueue_launch",
            "enqueue_upload",
            "enqueue_download",
            "wait",
            "implicit_wait",
            "compute_construct",
            "update",
            "enter_data",
            "exit_data",
            "create",
            "delete",
            "alloc",
            "free");

    private final SqliteFile file;
    private final TraceBuilder trace;
    private final Strings strings;
    private final NvprofCounters counters;
    private final ProcessInfo info;
    private final long process;

    private NvprofSqlite(SqliteFile file, TraceBuilder trace) {
        this.file = file;
        this.trace = trace;
        strings = new Strings(file, trace, "StringTable", "_id_");
        counters = new NvprofCounters(file, trace);
        info = trace.newProcess(NULL);
        process = info.process;
    }

    public static void read(Source source, TraceBuilder trace) throws IOException {
        try (SqliteFile file = SqliteFile.open(source)) {
            file.verify();
            new NvprofSqlite(file, trace).all();
        }
    }

    private void all() {
        file.each(TABLE + "DEVICE", this::device);
        file.each(TABLE + "RUNTIME", row -> call(row, CuptiCalls.RUNTIME, "cuda"));
        file.each(TABLE + "DRIVER", row -> call(row, CuptiCalls.DRIVER, "cuda_driver"));
        file.each(TABLE + "CONCURRENT_KERNEL", this::kernel);
        file.each(TABLE + "KERNEL", this::kernel);
        file.each(TABLE + "CDP_KERNEL", this::kernel);
        file.each(TABLE + "MEMCPY", this::copy);
        file.each(TABLE + "MEMCPY2", this::copy);
        file.each(TABLE + "MEMSET", this::memset);
        file.each(TABLE + "GRAPH_TRACE", row -> op(Activities.wholeGraph(trace), row));
        file.each(TABLE + "UNIFIED_MEMORY_COUNTER", this::unifiedMemory);
        file.each(TABLE + "MEMORY", this::allocation);
        file.each(TABLE + "ENVIRONMENT", this::environment);
        file.each(TABLE + "NAME", this::name);
        for (String table : List.of("OPENACC_DATA", "OPENACC_LAUNCH", "OPENACC_OTHER")) {
            file.each(TABLE + table, this::openAcc);
        }
        markers();
        Activities.dependencies(file, trace, _ -> process);
        counters.addValues();
    }

    private void device(Cells row) throws SQLException {
        Device device = trace.device(process, row.id("id"));
        device.name = strings.get(row.number("name"));
        device.api = "cuda";
        ByteBuffer uuid = ByteBuffer.wrap(row.blob("uuid"));
        if (uuid.remaining() == 16 && (uuid.getLong(0) | uuid.getLong(8)) != 0) {
            device.uuid = "GPU-" + new UUID(uuid.getLong(0), uuid.getLong(8));
        }
        device.computeMajor = row.number("computeCapabilityMajor");
        device.computeMinor = row.number("computeCapabilityMinor");
        device.multiprocessors = positive(row.number("numMultiprocessors"));
        device.memoryBytes = positive(row.number("globalMemorySize"));
        device.clockKhz = positive(row.number("coreClockRate"));
        device.l2Bytes = positive(row.number("l2CacheSize"));
        device.warpSize = positive(row.number("numThreadsPerWarp"));
        device.maxThreadsPerBlock = positive(row.number("maxThreadsPerBlock"));
        device.maxThreadsPerMultiprocessor =
                positive(Math.max(0, row.number("maxWarpsPerMultiprocessor")) * Math.max(0, device.warpSize));
        device.maxBlocksPerMultiprocessor = positive(row.number("maxBlocksPerMultiprocessor"));
        device.registersPerMultiprocessor = positive(row.number("maxRegistersPerMultiprocessor"));
        device.sharedBytesPerMultiprocessor = positive(row.number("maxSharedMemoryPerMultiprocessor"));
    }

    private void call(Cells row, CuptiCalls names, String api) throws SQLException {
        Call call = new Call();
        call.process = process;
        call.thread = row.id("threadId");
        call.api = api;
        call.name = names.nameOf(row.number("cbid"));
        call.startNs = positive(row.number("start"));
        call.endNs = positive(row.number("end"));
        call.error = row.number("returnValue");
        call.correlation = row.id("correlationId");
        if (info.pid == NULL) {
            info.pid = row.id("processId");
        }
        trace.call(call);
    }

    private void kernel(Cells row) throws SQLException {
        GpuOp op = Ops.kernel(strings.required(row.number("name")));
        Activities.launchShape(op, row);
        op.queuedNs = positive(row.number("queued"));
        op.submittedNs = positive(row.number("submitted"));
        op(op, row);
        counters.see(op);
    }

    private void copy(Cells row) throws SQLException {
        GpuOp op = Ops.copy(CopyKinds.direction(row.number("copyKind")));
        op.srcMemory = CopyKinds.memory(row.number("srcKind"));
        op.dstMemory = CopyKinds.memory(row.number("dstKind"));
        op(op, row);
    }

    private void memset(Cells row) throws SQLException {
        GpuOp op = Ops.memset();
        op.dstMemory = CopyKinds.memory(row.number("memoryKind"));
        op(op, row);
    }

    /** CUPTI writes 0 for a time that it could not collect. */
    private void op(GpuOp op, Cells row) throws SQLException {
        Activities.place(op, row);
        op.process = process;
        op.startNs = positive(row.number("start"));
        op.endNs = positive(row.number("end"));
        // Early schemas number the runtime's call apart from the driver's.
        op.callId = trace.callOf(process, row.id("runtimeCorrelationId"));
        trace.op(op);
    }

    private void unifiedMemory(Cells row) throws SQLException {
        switch ((int) row.number("counterKind")) {
            case 1 -> migration(row, "HtoD", "dstId");
            case 2 -> migration(row, "DtoH", "srcId");
            case 8 -> migration(row, "DtoD", "dstId");
            case 3 -> faults(row, true);
            case 4 -> faults(row, false);
            default -> {}
        }
    }

    private void faults(Cells row, boolean cpu) throws SQLException {
        Counter faults = new Counter();
        faults.process = process;
        faults.name = cpu ? Ops.CPU_FAULTS : Ops.GPU_FAULTS;
        faults.timeNs = positive(row.number("start"));
        faults.address = positive(row.number("address"));
        if (cpu) {
            faults.value = 1;
            faults.programCounter = row.number("value");
        } else {
            faults.device = row.id("dstId");
            faults.value = (double) row.number("value");
            faults.durationNs = row.number("end") >= faults.timeNs ? row.number("end") - faults.timeNs : NULL;
        }
        if (faults.timeNs != NULL) {
            trace.add(faults);
        }
    }

    private void migration(Cells row, String direction, String deviceColumn) throws SQLException {
        GpuOp op = Ops.migration(direction);
        op.process = process;
        op.device = row.id(deviceColumn);
        op.bytes = row.number("value");
        op.address = positive(row.number("address"));
        op.startNs = positive(row.number("start"));
        op.endNs = positive(row.number("end"));
        trace.op(op);
    }

    private void allocation(Cells row) throws SQLException {
        Allocation allocation = new Allocation();
        allocation.process = process;
        allocation.device = row.id("deviceId");
        allocation.address = row.number("address");
        allocation.bytes = row.number("bytes");
        allocation.memoryKind = CopyKinds.memory(row.number("memoryKind"));
        allocation.startNs = positive(row.number("start"));
        allocation.endNs = positive(row.number("end"));
        trace.add(allocation);
    }

    /** {@code data} is the union in CUpti_ActivityEnvironment. */
    private void environment(Cells row) throws SQLException {
        for (Gauge gauge : Gauge.values()) {
            long value = word(row.blob("data"), gauge.word);
            if (gauge.recordKind == row.number("environmentKind") && value != NULL) {
                double reading = (double) value / gauge.scale;
                trace.counter(process, row.id("deviceId"), gauge.counter, row.number("timestamp"), reading);
            }
        }
    }

    /** The id is a pid and a thread, or a device, a context and a stream. */
    private void name(Cells row) throws SQLException {
        byte[] id = row.blob("objectId");
        String name = strings.get(row.number("name"));
        switch ((int) row.number("objectKind")) {
            case 1 -> {
                info.pid = word(id, 0);
                info.command = name;
            }
            case 2 -> trace.thread(process, word(id, 1)).name = name;
            case 5 -> trace.stream(process, word(id, 0), word(id, 2)).name = name;
            default -> {}
        }
    }

    private void openAcc(Cells row) throws SQLException {
        long kind = row.number("eventKind");
        String name = "acc_" + OPENACC_EVENTS.get(kind > 0 && kind < OPENACC_EVENTS.size() ? (int) kind : 0);
        long start = positive(row.number("start"));
        Range range = Ops.range(process, row.id("cuThreadId"), "openacc", name, start, positive(row.number("end")));
        if (row.number("srcFile") > 0) {
            range.detail = strings.get(row.number("srcFile")) + ":" + row.number("lineNo");
            range.name += "@" + range.detail.substring(range.detail.lastIndexOf('/') + 1);
        }
        if (row.number("kernelName") > 0) {
            range.name += " (" + strings.get(row.number("kernelName")) + ")";
        }
        trace.range(range);
    }

    private void markers() {

        String ends =
                "(SELECT id, min(timestamp) AS finish FROM " + MARKERS + " WHERE flags & " + END + " GROUP BY id)";
        String starts = "LEFT JOIN " + ends + " USING (id) WHERE flags & " + (MARK | START);
        Map<Long, Nesting<Long>> threads = new HashMap<>();
        file.each(MARKERS, starts + " ORDER BY timestamp, finish IS NULL DESC, finish DESC", row -> {
            long thread = word(row.blob("objectId"), 1);
            long start = positive(row.number("timestamp"));
            long end = (row.number("flags") & MARK) != 0 ? start : row.number("finish");
            Range range = Ops.range(process, thread, "nvtx", strings.required(row.number("name")), start, end);
            range.domain = strings.get(positive(row.number("domain")));
            Nesting.addRange(threads.computeIfAbsent(thread, _ -> new Nesting<>()), range, trace);
        });
        String unstarted = "id NOT IN (SELECT id FROM " + MARKERS + " WHERE flags & " + START + ")";
        file.each(MARKERS, "WHERE flags & " + END + " AND " + unstarted, _ -> trace.lose(Damage.UNMATCHED_END, ""));
    }

    private static long word(byte[] blob, int index) {
        return blob.length < 4 * (index + 1)
                ? NULL
                : Integer.toUnsignedLong(
                        ByteBuffer.wrap(blob).order(ByteOrder.LITTLE_ENDIAN).getInt(4 * index));
    }
}
