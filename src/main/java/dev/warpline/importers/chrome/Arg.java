package dev.warpline.importers.chrome;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The members of {@code args} that some dialect uses. The rest are passed over. */
enum Arg {
    DEVICE(Type.NUMBER, "device", "Device Id", "dev-id"),
    CONTEXT(Type.NUMBER, "context", "context id"),
    STREAM(Type.NUMBER, "stream", "stream id", "stream_id", "stream_ID"),
    /** Where an exporter has moved a graph's work to a lane of its own. */
    REAL_STREAM(Type.NUMBER, "original_stream"),
    CORRELATION(Type.NUMBER, "correlation", "correlation_id", "corr_id"),
    ID(Type.NUMBER, "id"),
    BYTES(Type.NUMBER, "bytes", "Bytes", "copy_bytes"),
    SIZE(Type.NUMBER, "size"),
    COPY_KIND(Type.TEXT, "copy kind"),
    SOURCE_KIND(Type.TEXT, "src kind"),
    DESTINATION_KIND(Type.TEXT, "dst kind", "memory kind"),
    HOST_THREAD(Type.NUMBER, "host thread"),
    REGISTERS(Type.NUMBER, "registers per thread", "registers_per_thread", "VGPR_Count"),
    SHARED_BYTES(Type.NUMBER, "shared memory", "shared_mem_static", "group_segment_size", "LDS_Block_Size"),
    DYNAMIC_SHARED_BYTES(Type.NUMBER, "shared_mem_dynamic"),
    LOCAL_BYTES(Type.NUMBER, "private_segment_size", "Scratch_Size"),
    GRAPH_NODE(Type.NUMBER, "graph node id", "cuda_graph_node_id"),
    ERROR(Type.NUMBER, "error"),
    GRID(Type.SHAPE, "grid"),
    GRID_Y(Type.NUMBER, "grid_y"),
    GRID_Z(Type.NUMBER, "grid_z"),
    GRID_X(Type.NUMBER, "grid_x"),
    BLOCK(Type.SHAPE, "block"),
    BLOCK_Y(Type.NUMBER, "block_y"),
    BLOCK_Z(Type.NUMBER, "block_z"),
    BLOCK_X(Type.NUMBER, "block_x"),
    OUTPUT_BYTES(Type.NUMBER, "output_size"),
    PROVIDER(Type.TEXT, "provider"),
    NODE(Type.TEXT, "parent_name"),
    NODE_TYPE(Type.TEXT, "op_name"),
    EVENT(Type.NUMBER, "wait_on_cuda_event_id"),
    EVENT_STREAM(Type.NUMBER, "wait_on_stream"),
    EVENT_CORRELATION(Type.NUMBER, "wait_on_cuda_event_record_corr_id"),
    ADDRESS(Type.NUMBER, "Addr"),
    DEVICE_TYPE(Type.NUMBER, "Device Type"),
    ALLOCATED(Type.NUMBER, "Total Allocated", "bytes_allocated"),
    RESERVED(Type.NUMBER, "Total Reserved"),
    BEGIN_NS(Type.NUMBER, "BeginNs"),
    END_NS(Type.NUMBER, "EndNs"),
    OWNER_PID(Type.NUMBER, "proc-id"),
    STEP(Type.NUMBER, "step_num"),
    ELEMENTS_IN(Type.NUMBER, "In msg nelems"),
    ELEMENTS_OUT(Type.NUMBER, "Out msg nelems"),
    GROUP_SIZE(Type.NUMBER, "Group size"),
    GROUP(Type.TEXT, "Process Group Name"),
    COLLECTIVE(Type.TEXT, "Collective name"),
    ELEMENT_TYPE(Type.TEXT, "dtype"),
    NAME(Type.TEXT, "name"),
    CALL_STACK(Type.TEXT, "Call stack"),
    DETAILS(Type.TEXT, "kernel_details", "memcpy_details", "memset_details", "Memset_details", "detail"),
    ALLOCATOR(Type.TEXT, "allocator_name"),
    THREAD(Type.NUMBER, "tid"),
    QUEUE(Type.NUMBER, "queue"),
    AGENT(Type.TEXT, "agent", "src_agent"),
    TARGET_AGENT(Type.TEXT, "dst_agent"),
    WORK_ITEMS(Type.TEXT, "grid_size"),
    WORK_GROUP(Type.TEXT, "workgroup_size"),
    API(Type.TEXT, "api"),
    SOURCE(Type.TEXT, "source"),
    DOMAIN(Type.TEXT, "domain"),
    COMMAND(Type.TEXT, "command"),
    INPUT_DIMS(Type.LIST, "Input Dims", "Input dims"),
    INPUT_TYPES(Type.LIST, "Input type"),
    INPUT_STRIDES(Type.LIST, "Input Strides"),
    INPUT_VALUES(Type.LIST, "Concrete Inputs"),
    /** The event's own {@code id}, of a flow or an asynchronous span. */
    LINK(Type.NUMBER),
    /** A counter's reading, as the bits of a double. */
    READING(Type.NUMBER);

    enum Type {
        NUMBER,
        TEXT,
        /** Kept as its JSON text. */
        LIST,
        /** Three numbers, which go to this constant and the next two. */
        SHAPE
    }

    private static final Map<String, Arg> BY_KEY = new HashMap<>();

    static {
        for (Arg arg : values()) {
            arg.keys.forEach(key -> BY_KEY.put(key, arg));
        }
    }

    final Type type;

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<String> keys;

    Arg(Type type, String... keys) {
        this.type = type;
        this.keys = List.of(keys);
    }

    static @Nullable Arg of(String key) {
        return BY_KEY.get(key);
    }
}
