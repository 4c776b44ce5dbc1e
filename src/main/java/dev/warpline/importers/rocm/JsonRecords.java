package dev.warpline.importers.rocm;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.Ops;
import dev.warpline.importers.SortedRecords;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.chrome.Texts;
import dev.warpline.importers.rocm.RocprofProcess.Stamp;
import dev.warpline.trace.GpuOp;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The records of one process in rocprofv3's JSON. They hold only numbers, which other lists explain, and kernels come
 * before their calls. So they wait here, on disk if they are many.
 */
final class JsonRecords implements AutoCloseable {
    /** A record's layout. The first two sort it: calls before all that has an agent, each in order of time. */
    private enum Field {
        HAS_AGENT,
        START("start_timestamp"),
        END("end_timestamp"),
        KIND("kind"),
        OPERATION("operation"),
        THREAD("thread_id"),
        CORRELATION("correlation_id.internal"),
        AGENT("dispatch_info.agent_id.handle", "src_agent_id.handle", "agent_id.handle"),
        TO_AGENT("dst_agent_id.handle"),
        STREAM("stream_id.handle"),
        BYTES("bytes", "allocation_size"),
        ADDRESS("address.handle", "address.value", "address"),
        QUEUE("dispatch_info.queue_id.handle"),
        KERNEL("dispatch_info.kernel_id"),
        SHARED_BYTES("dispatch_info.group_segment_size"),
        LOCAL_BYTES("dispatch_info.private_segment_size"),
        GRID_X("dispatch_info.grid_size.x"),
        GRID_Y("dispatch_info.grid_size.y"),
        GRID_Z("dispatch_info.grid_size.z"),
        GROUP_X("dispatch_info.workgroup_size.x"),
        GROUP_Y("dispatch_info.workgroup_size.y"),
        GROUP_Z("dispatch_info.workgroup_size.z");

        @SuppressWarnings("ImmutableEnumChecker") // List.of
        private final List<String> paths;

        Field(String... paths) {
            this.paths = List.of(paths);
        }

        long of(long[] record) {
            return record[ordinal()];
        }

        long[] axesOf(long[] record) {
            return new long[] {record[ordinal()], record[ordinal() + 1], record[ordinal() + 2]};
        }
    }

    /** In place of a kind, for the dispatch that a set of hardware counters names. */
    private static final long COUNTED = -1;

    private final RocprofProcess process;
    private final TraceBuilder trace;
    private final Texts texts;
    private final SortedRecords records;
    private final Map<Long, Long> agents = new HashMap<>();
    private final Map<Long, Kind> kinds = new HashMap<>();
    private final Long2LongMap kernelNames = new Long2LongOpenHashMap();
    private final Long2LongMap registers = new Long2LongOpenHashMap();
    private final Long2LongMap messages = new Long2LongOpenHashMap();
    private boolean hasDispatches;

    private record Kind(String name, List<String> operations) {}

    JsonRecords(RocprofProcess process, Source source, TraceBuilder trace) throws IOException {
        this.process = process;
        this.trace = trace;
        texts = new Texts(source.scratch(), Texts.MEMORY_BYTES);
        records = new SortedRecords(source.scratch(), SortedRecords.RUN_VALUES);
    }

    void kind(String name, List<String> operations) {
        TraceBuilder.checkLanes(kinds.size());
        kinds.put((long) kinds.size(), new Kind(name, operations));
    }

    void agent(Map<String, String> fields) {
        long number = Decimals.whole(fields.getOrDefault("logical_node_id", fields.get("node_id")));
        TraceBuilder.checkLanes(agents.size());
        agents.put(Decimals.whole(fields.get("id.handle")), number);
        process.agent(number, new Agent(fields::get));
    }

    void symbol(Map<String, String> fields) throws IOException {
        long id = Decimals.whole(fields.get("kernel_id"));
        String name = fields.getOrDefault("formatted_kernel_name", fields.get("kernel_name"));
        if (name != null) {
            kernelNames.put(id, texts.idOf(name));
            registers.put(id, Decimals.whole(fields.get("arch_vgpr_count")));
        }
    }

    void message(Map<String, String> fields) throws IOException {
        messages.put(Decimals.whole(fields.get("key")), texts.idOf(fields.getOrDefault("value", "")));
    }

    void add(Map<String, String> fields) throws IOException {
        long[] record = pack(fields, "");
        hasDispatches |= Field.KERNEL.of(record) != NULL;
        records.add(record);
    }

    void addCounted(Map<String, String> fields) throws IOException {
        long[] record = pack(fields, "dispatch_data.");
        record[Field.KIND.ordinal()] = COUNTED;
        records.add(record);
    }

    void play() throws IOException {
        records.drain(this::play);
    }

    @Override
    public void close() throws IOException {
        try (texts) {
            records.close();
        }
    }

    private static long[] pack(Map<String, String> fields, String prefix) {
        Field[] layout = Field.values();
        long[] record = new long[layout.length];
        for (Field field : layout) {
            String text = null;
            for (String path : field.paths) {
                text = text == null ? fields.get(prefix.isEmpty() ? path : prefix + path) : text;
            }
            record[field.ordinal()] = field == Field.ADDRESS ? RocprofProcess.address(text) : Decimals.whole(text);
        }
        record[Field.HAS_AGENT.ordinal()] = Field.AGENT.of(record) == NULL ? 0 : 1;
        return record;
    }

    private void play(long[] record) {
        Stamp stamp = new Stamp(
                Field.THREAD.of(record), Field.CORRELATION.of(record), Field.START.of(record), Field.END.of(record));
        if (Field.KIND.of(record) == COUNTED) {
            if (!hasDispatches) {
                kernel(record, stamp);
            }
            return;
        }
        Kind kind = kinds.get(Field.KIND.of(record));
        if (Field.KERNEL.of(record) != NULL) {
            kernel(record, stamp);
        } else if (kind == null) {
            trace.lose(Damage.UNKNOWN_EVENT, "");
        } else if (kind.name.equals("MEMORY_COPY")) {
            long from = agent(Field.AGENT, record);
            long to = agent(Field.TO_AGENT, record);
            process.copy(operation(kind, record), from, to, Field.STREAM.of(record), Field.BYTES.of(record), stamp);
        } else if (kind.name.equals("MEMORY_ALLOCATION")) {
            long agent = agent(Field.AGENT, record);
            process.memory(operation(kind, record), agent, Field.ADDRESS.of(record), Field.BYTES.of(record), stamp);
        } else if (kind.name.contains("_API") && Field.HAS_AGENT.of(record) == 0) {
            long message = kind.name.startsWith("MARKER") ? messages.getOrDefault(stamp.correlation(), NULL) : NULL;
            process.region(kind.name, message == NULL ? operation(kind, record) : texts.get(message), stamp);
        } else {
            trace.notice("other_records", "Records of the kind " + kind.name + " are not read.");
        }
    }

    private void kernel(long[] record, Stamp stamp) {
        long name = kernelNames.getOrDefault(Field.KERNEL.of(record), NULL);
        if (name == NULL) {
            trace.lose(Damage.NO_NAME, "");
        }
        GpuOp op = Ops.kernel(name == NULL ? null : texts.get(name));
        op.device = agent(Field.AGENT, record);
        op.stream = Field.STREAM.of(record);
        op.registers = registers.getOrDefault(Field.KERNEL.of(record), NULL);
        op.staticSharedBytes = Field.SHARED_BYTES.of(record);
        op.localBytes = Field.LOCAL_BYTES.of(record);
        Ops.shapeOfItems(op, Field.GRID_X.axesOf(record), Field.GROUP_X.axesOf(record));
        process.kernel(op, Field.QUEUE.of(record), stamp);
    }

    private long agent(Field field, long[] record) {
        return Objects.requireNonNullElse(agents.get(field.of(record)), NULL);
    }

    private String operation(Kind kind, long[] record) {
        long index = Field.OPERATION.of(record);
        if (index >= 0 && index < kind.operations.size()) {
            return kind.operations.get((int) index);
        }
        trace.lose(Damage.NO_NAME, "");
        return "[unnamed]";
    }
}
