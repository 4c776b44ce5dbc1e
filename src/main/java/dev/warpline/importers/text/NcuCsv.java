package dev.warpline.importers.text;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Decimals;
import dev.warpline.importers.Ops;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.text.Header.Cells;
import dev.warpline.importers.text.Lines.Line;
import dev.warpline.symbols.Demangler;
import dev.warpline.trace.Device;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.kernel.KernelMetric;
import dev.warpline.trace.kernel.KernelProfile;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What {@code ncu --csv} prints. Its raw page has a row for each launch, below a row of units, and its details page a
 * row for each launch and metric. Neither has start times, so the launches are laid end to end.
 */
public final class NcuCsv {
    private static final List<String> REQUIRED = List.of("kernelname", "id", "processid");
    private static final Pattern DIGITS = Pattern.compile("\\d{1,18}");
    private static final String ATTRIBUTE = "device__attribute_";

    private final TraceBuilder trace;
    private final Lines lines;
    private final List<Launch> launches = new ArrayList<>();
    /** Of the launch that is being read, with its first row. */
    private final Map<String, Double> metrics = new LinkedHashMap<>();

    private @Nullable Cells first;
    private @Nullable Cells units;
    private long clockNs;

    /** @param index its place in the file */
    public record Launch(int index, long profileId, List<Object> shape, double durationNs, boolean hasSourceMetrics) {}

    private NcuCsv(TraceBuilder trace, Lines lines) {
        this.lines = lines;
        this.trace = trace;
    }

    public static boolean recognises(Source source) throws IOException {
        return Header.isIn(source.textHead(), REQUIRED);
    }

    public static List<Launch> read(Source source, TraceBuilder trace) throws IOException {
        trace.notice(
                "counters_only",
                "Nsight Compute records no start times, so the launches are laid end to end. `warpline report counters`"
                        + " shows what it measured.");
        try (Lines lines = new Lines(source, trace)) {
            NcuCsv reader = new NcuCsv(trace, lines);
            reader.readAll();
            if (reader.launches.isEmpty()) {
                throw lines.noRows(
                        "Nsight Compute's table has no launch",
                        "this row of Nsight Compute's table has no metric that can be read, and nor has any other",
                        "Save it again with `ncu --import REPORT --csv --page raw`.");
            }
            return reader.launches;
        }
    }

    private void readAll() throws IOException {
        Header header = null;
        for (Line line = lines.next(); line != null; line = lines.next()) {
            Header found = Header.of(line.text(), REQUIRED);
            if (found != null) {
                endLaunch();
                found.begin(line, lines, trace);
                header = found;
                units = null;
            } else if (header != null && !line.text().startsWith("==")) {
                take(header, header.row(line, lines));
            }
        }
        endLaunch();
    }

    private void take(Header header, Cells row) {
        boolean isDetails = header.has("metricname");
        boolean isLaunch = row.whole("id") != NULL && !row.text("kernelname").isEmpty();
        // A row of the details page ends after its value.
        boolean isWhole = isDetails ? row.fits() && row.reaches("metricvalue") : row.isWhole();
        if (isLaunch && isWhole && isDetails) {
            if (first == null || first.whole("id") != row.whole("id")) {
                endLaunch();
                first = row;
            }
            put(
                    NcuMetrics.nameOf(row.text("metricname"), row.text("metricunit")),
                    row,
                    "metricvalue",
                    row.text("metricunit"));
        } else if (isLaunch && isWhole) {
            takeRaw(header, row);
        } else if (!isDetails && isUnits(header, row)) {
            // Counts have no unit, so this row may be as blank as one that a spreadsheet has added.
            units = units == null || !row.isBlank() ? row : units;
        } else if (row.resemblesRow() || row.whole("id") != NULL) {
            lines.leaveOut(row.line);
        }
    }

    private static boolean isUnits(Header header, Cells row) {
        return row.isWhole()
                && row.text("id").isEmpty()
                && row.text("kernelname").isEmpty()
                && header.spellings().keySet().stream().noneMatch(column -> row.grouped(column) != null);
    }

    private void takeRaw(Header header, Cells row) {
        if (units == null) {
            throw row.refusal(
                    "the row of units that belongs above this one is missing",
                    "Use the file as ncu wrote it: without it, a time may be in any unit.");
        }
        first = row;
        for (Map.Entry<String, String> column : header.spellings().entrySet()) {
            if (column.getValue().contains("_")) {
                put(column.getValue().toLowerCase(Locale.ROOT), row, column.getKey(), units.text(column.getKey()));
            }
        }
        endLaunch();
    }

    /** What is no number, such as n/a or a cache setting, is no metric. */
    private void put(String metric, Cells row, String column, String unit) {
        BigDecimal value = row.grouped(column);
        double unscaled = value == null ? Double.NaN : NcuMetrics.unscaled(value, unit);
        if (!metric.isEmpty() && Double.isFinite(unscaled)) {
            metrics.putIfAbsent(metric, unscaled);
        }
    }

    private void endLaunch() {
        Cells row = first;
        first = null;
        if (row == null) {
            return;
        }
        if (metrics.isEmpty()) {
            lines.leaveOut(row.line);
            return;
        }
        GpuOp op = kernel(row);
        describeDevice(trace.device(op.process, op.device), row);
        long duration = whole("gpu__time_duration.sum");
        if (duration != NULL) {
            op.startNs = clockNs;
            op.endNs = Decimals.sum(clockNs, duration);
            clockNs = TraceBuilder.isTime(op.endNs) ? Math.max(clockNs, op.endNs) : clockNs;
            trace.op(op);
        }
        long id = trace.newProfileId();
        trace.add(KernelProfile.of(id, op));
        metrics.forEach((metric, value) -> {
            if (!metric.startsWith(ATTRIBUTE) || metric.endsWith("_multiprocessor_count")) {
                trace.add(KernelMetric.of(id, metric, value));
            }
        });
        List<Object> shape = Arrays.asList(op.symbol, op.gridX, op.gridY, op.gridZ, op.blockX, op.blockY, op.blockZ);
        launches.add(new Launch(launches.size(), id, shape, duration, metrics.containsKey("inst_executed")));
        metrics.clear();
    }

    private GpuOp kernel(Cells row) {
        ProcessInfo process = trace.process(row.whole("processid"));
        process.command = row.text("processname");
        GpuOp op = Ops.kernel(row.text("kernelname"));
        op.name = Demangler.demangle(row.text("kernelname"));
        op.process = process.process;
        op.device = Math.max(0, Math.max(row.whole("device"), whole("launch__device_id")));
        op.context = row.whole("context");
        op.stream = row.whole("stream");
        op.registers = whole("launch__registers_per_thread");
        op.staticSharedBytes = whole("launch__shared_mem_per_block_static");
        op.dynamicSharedBytes = whole("launch__shared_mem_per_block_dynamic");
        Ops.shape(op, sizes(row, "grid"), sizes(row, "block"));
        return op;
    }

    /** Releases before 2022 have no such column. */
    private long[] sizes(Cells row, String what) {
        long[] sizes = DIGITS.matcher(row.text(what + "size"))
                .results()
                .mapToLong(size -> Long.parseLong(size.group()))
                .toArray();
        return sizes.length > 0 ? sizes : new long[] {whole("launch__" + what + "_size")};
    }

    private void describeDevice(Device device, Cells row) {
        String name = row.text(Header.key(ATTRIBUTE + "display_name"));
        String[] capability = row.text("cc").split("[.,]");
        device.api = "cuda";
        device.name = name.isEmpty() ? null : name;
        device.computeMajor = Decimals.whole(capability.length == 0 ? null : capability[0]);
        device.computeMinor =
                device.computeMajor == NULL ? NULL : capability.length > 1 ? Decimals.whole(capability[1]) : 0;
        device.multiprocessors = Math.max(whole(ATTRIBUTE + "multiprocessor_count"), whole("launch__sm_count"));
        device.memoryBytes = whole(ATTRIBUTE + "total_memory");
        device.clockKhz = whole(ATTRIBUTE + "clock_rate");
        device.memoryClockKhz = whole(ATTRIBUTE + "memory_clock_rate");
        device.memoryBusBits = whole(ATTRIBUTE + "global_memory_bus_width");
    }

    private long whole(String metric) {
        Double value = metrics.get(metric);
        return value == null ? NULL : Math.round(value);
    }
}
