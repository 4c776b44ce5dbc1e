package dev.warpline.trace;

import dev.warpline.trace.framework.CompileCause;
import dev.warpline.trace.framework.Layer;
import dev.warpline.trace.framework.ModelLayer;
import dev.warpline.trace.framework.ModelRun;
import dev.warpline.trace.framework.Operator;
import dev.warpline.trace.framework.StackLayer;
import dev.warpline.trace.framework.StackPart;
import dev.warpline.trace.framework.Tensor;
import dev.warpline.trace.framework.VaryingOperator;
import dev.warpline.trace.kernel.KernelLine;
import dev.warpline.trace.kernel.KernelMetric;
import dev.warpline.trace.kernel.KernelProfile;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The tables of a trace. */
public enum Table {
    GPU_OPS(GpuOp.class),
    CALLS(Call.class),
    RANGES(Range.class),
    LAYERS(Layer.class),
    MODEL_RUNS(ModelRun.class),
    MODEL_LAYERS(ModelLayer.class),
    COLLECTIVES(Collective.class),
    CLOCKS(Clock.class),
    SAMPLES(Sample.class),
    STACKS(Frame.class),
    DEPENDENCIES(Dependency.class),
    ALLOCATIONS(Allocation.class),
    TENSORS(Tensor.class),
    MEMORY_FAILURES(MemoryFailure.class),
    PROCESS_MEMORY(ProcessMemory.class),
    COUNTERS(Counter.class),
    LOSSES(Loss.class),
    NOTICES(Notice.class),
    PROCESSES(ProcessInfo.class),
    THREADS(ThreadInfo.class),
    DEVICES(Device.class),
    STREAMS(StreamInfo.class),
    SETTINGS(Setting.class),
    SOURCES(SourceLine.class),
    OPERATORS(Operator.class),
    VARYING_OPERATORS(VaryingOperator.class),
    STACK_LAYERS(StackLayer.class),
    STACK_PARTS(StackPart.class),
    COMPILE_CAUSES(CompileCause.class),
    KERNEL_PROFILES(KernelProfile.class),
    KERNEL_METRICS(KernelMetric.class),
    KERNEL_LINES(KernelLine.class),
    KERNEL_TOTALS(KernelTotal.class),
    TRACING_SPANS(TracingSpan.class),
    CLOCK_STEPS(ClockStep.class);

    private static final Table[] ALL = values();

    private final Class<? extends Row> rowType;

    Table(Class<? extends Row> rowType) {
        this.rowType = rowType;
    }

    public static Table of(Row row) {
        for (Table table : ALL) {
            if (table.rowType == row.getClass()) {
                return table;
            }
        }
        throw new IllegalArgumentException("No table holds " + row.getClass());
    }

    /** Whether it grows with the length of a run, as against what describes the run. */
    public boolean holdsEvents() {
        return this != PROCESSES && this != LOSSES && (has("start_ns") || has("time_ns") || has("call_id"));
    }

    public boolean has(String column) {
        return columns().stream().map(Column::name).anyMatch(column::equals);
    }

    /**
     * For a table of events, SQL that keeps the rows which reach into a time.
     *
     * @param calls those that are kept, for rows with no time of their own
     */
    public String reaching(long fromNs, long toNs, String calls) {
        if (has("end_ns")) {
            return "coalesce(start_ns < " + toNs + ", true) AND coalesce(end_ns >= " + fromNs + ", true)";
        }
        return has("time_ns")
                ? "time_ns >= " + fromNs + " AND time_ns < " + toNs
                : "call_id IN (SELECT call_id FROM " + calls + ")";
    }

    /** The name of its SQL view, and of its folder in a trace. */
    public String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public List<Column> columns() {
        List<Column> columns = new ArrayList<>();
        for (Field field : rowType.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers())) {
                columns.add(new Column(field));
            }
        }
        return columns;
    }

    /** {@code start_ns} for {@code startNs}. */
    public static String columnName(String field) {
        StringBuilder name = new StringBuilder();
        for (int i = 0; i < field.length(); i++) {
            char letter = field.charAt(i);
            name.append(Character.isUpperCase(letter) ? "_" : "").append(Character.toLowerCase(letter));
        }
        return name.toString();
    }

    public static String sqlType(Class<?> type) {
        return switch (type.getSimpleName()) {
            case "long", "int" -> "BIGINT";
            case "double" -> "DOUBLE";
            case "boolean" -> "BOOLEAN";
            default -> "VARCHAR";
        };
    }

    /** A column, and the field of the row class that fills it. */
    public record Column(Field field) {
        public String name() {
            return columnName(field.getName());
        }

        public String sqlType() {
            return Table.sqlType(field.getType());
        }
    }
}
