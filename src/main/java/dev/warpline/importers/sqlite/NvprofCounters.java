package dev.warpline.importers.sqlite;

import static dev.warpline.importers.sqlite.Activities.TABLE;

import dev.warpline.importers.Damage;
import dev.warpline.importers.NvprofMetric;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.sqlite.SqliteFile.Cells;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.kernel.KernelMetric;
import dev.warpline.trace.kernel.KernelProfile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** The metrics and events in a file of nvprof's, which belong to launches by their correlation ids. */
final class NvprofCounters {
    private static final String METRICS = TABLE + "METRIC";
    private static final String EVENTS = TABLE + "EVENT";
    /** CUPTI's flags for a value that overflowed, or is invalid. */
    private static final int UNUSABLE = 3;

    private final SqliteFile file;
    private final TraceBuilder trace;
    private final Map<Long, Long> profiles = new HashMap<>();

    NvprofCounters(SqliteFile file, TraceBuilder trace) {
        this.file = file;
        this.trace = trace;
        for (String table : new String[] {METRICS, EVENTS}) {
            file.each(table, row -> profiles.computeIfAbsent(row.id("correlationId"), _ -> trace.newProfileId()));
        }
    }

    void see(GpuOp kernel) {
        Long id = profiles.get(kernel.correlation);
        if (id != null) {
            trace.add(KernelProfile.of(id, kernel));
        }
    }

    void addValues() {
        if (profiles.isEmpty()) {
            return;
        }
        Map<Long, NvprofMetric> byId = new HashMap<>();
        NvprofMetric.ALL.forEach(metric -> metric.ids().forEach(id -> byId.put(id, metric)));
        file.each(METRICS, row -> metric(row, byId));
        file.each(EVENTS, row -> add(row, "event_" + row.id("id"), row.number("value")));
        trace.notice(
                "hardware_counters",
                "nvprof ran the kernels one at a time to read their counters, so the times are not those of a normal"
                        + " run. `warpline nvprof -i FILE` prints its metrics.");
    }

    /** The value is a C union, which only the metric's kind tells how to read. */
    private void metric(Cells row, Map<Long, NvprofMetric> byId) throws SQLException {
        NvprofMetric metric = byId.get(row.id("id"));
        ByteBuffer value = ByteBuffer.wrap(row.blob("value")).order(ByteOrder.LITTLE_ENDIAN);
        if (metric == null || value.remaining() < Long.BYTES || (row.number("flags") & UNUSABLE) != 0) {
            trace.lose(Damage.BAD_METRIC, metric == null ? "metric " + row.id("id") : metric.name());
            return;
        }
        double number = switch (metric.kind()) {
            case RATIO, PERCENT -> value.getDouble();
            case COUNT, THROUGHPUT -> (double) value.getLong();
            case LEVEL -> value.getInt();
        };
        add(row, metric.name(), number);
    }

    private void add(Cells row, String name, double value) throws SQLException {
        Long id = profiles.get(row.id("correlationId"));
        if (id != null && Double.isFinite(value) && value >= 0) {
            trace.add(KernelMetric.of(id, name, value));
        } else {
            trace.lose(Damage.BAD_METRIC, name);
        }
    }
}
