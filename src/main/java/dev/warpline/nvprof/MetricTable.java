package dev.warpline.nvprof;

import dev.warpline.importers.NvprofMetric;
import dev.warpline.store.Database;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** nvprof's "Metric result": each kernel's least, greatest and mean values, or with a trace flag each launch's. */
final class MetricTable {
    private static final double MAX_PLAIN_COUNT = 1e10;
    private static final int MIN_LABEL_WIDTH = 40;
    private static final int CELL_WIDTH = 20;
    private static final int VALUE_WIDTH = 10;
    private static final List<String> LEVELS =
            List.of("Idle", "Low", "Low", "Low", "Mid", "Mid", "Mid", "High", "High", "High", "Max");

    private final Names names;
    private final Printer printer;
    private final Options options;
    private final List<Launch> launches;
    private final List<NvprofMetric> metrics;

    private record Launch(long id, long device, long context, long stream, String symbol, Map<String, Double> values) {}

    MetricTable(Database database, Options options, Names names, Printer printer) {
        this.names = names;
        this.printer = printer;
        this.options = options;
        Map<Long, Launch> byId = new LinkedHashMap<>();
        database.forEach(
                "SELECT profile_id, device, context, stream, coalesce(symbol, name) FROM kernel_profiles ORDER BY 1",
                row -> byId.put(
                        row.number(1),
                        new Launch(
                                row.number(1),
                                row.numberOrZero(2),
                                row.numberOrZero(3),
                                row.numberOrZero(4),
                                row.textOrEmpty(5),
                                new HashMap<>())));
        database.forEach(
                "SELECT profile_id, metric, value FROM kernel_metrics SEMI JOIN kernel_profiles USING (profile_id)",
                row -> Objects.requireNonNull(byId.get(row.number(1))).values.put(row.textOrEmpty(2), row.real(3)));
        launches = List.copyOf(byId.values());
        metrics = Metrics.asked(options).stream()
                .filter(metric -> statistics(launches, metric).getCount() > 0)
                .toList();
    }

    private void warnOfMissing() {
        if (!Metrics.wantsAll(options) && !launches.isEmpty()) {
            Metrics.asked(options).stream()
                    .filter(metric -> !metrics.contains(metric))
                    .forEach(metric -> printer.warning("Metric \"" + metric.name() + "\" was not collected."));
        }
    }

    void print() {
        warnOfMissing();
        printer.banner("Profiling result:");
        if (metrics.isEmpty()) {
            printer.line("No events/metrics were profiled.");
        } else if (options.has(Flag.PRINT_GPU_TRACE)) {
            printLaunches();
        } else {
            printSummary();
        }
    }

    private void printSummary() {
        boolean csv = options.has(Flag.CSV);
        int width = Math.max(
                MIN_LABEL_WIDTH,
                metrics.stream()
                        .mapToInt(metric -> metric.label().length() + 1)
                        .max()
                        .orElse(0));
        String layout = "%11s  %40s  %" + width + "s  %10s  %10s  %10s";
        printer.banner("Metric result:");
        printer.line(
                csv
                        ? "\"Device\",\"Kernel\",\"Invocations\",\"Metric Name\",\"Metric Description\",\"Min\",\"Max\",\"Avg\""
                        : String.format(
                                Locale.ROOT,
                                layout,
                                "Invocations",
                                "Metric Name",
                                "Metric Description",
                                "Min",
                                "Max",
                                "Avg"));
        names.devices().forEach((device, deviceName) -> {
            Map<String, List<Launch>> kernels = launches.stream()
                    .filter(launch -> launch.device == device)
                    .collect(Collectors.groupingBy(
                            launch -> names.work(launch.symbol), LinkedHashMap::new, Collectors.toList()));
            if (!csv && !kernels.isEmpty()) {
                printer.line("Device \"" + deviceName + '"');
            }
            kernels.forEach((kernel, own) -> {
                if (!csv) {
                    printer.line("    Kernel: " + kernel);
                }
                String start = csv ? Printer.quoted(deviceName) + "," + Printer.quoted(kernel) + "," : "";
                metrics.forEach(metric -> printRow(start, csv ? "%s,\"%s\",\"%s\",%s,%s,%s" : layout, own, metric));
            });
        });
    }

    private void printRow(String start, String layout, List<Launch> own, NvprofMetric metric) {
        DoubleSummaryStatistics values = statistics(own, metric);
        if (values.getCount() > 0) {
            printer.line(start
                    + String.format(
                            Locale.ROOT,
                            layout,
                            values.getCount(),
                            metric.name(),
                            metric.label(),
                            show(metric, values.getMin()),
                            show(metric, values.getMax()),
                            show(metric, values.getAverage())));
        }
    }

    /** A row of units takes the place of the values' own. */
    private void printLaunches() {
        List<String> titles = new ArrayList<>(List.of("Device", "Context", "Stream", "Kernel"));
        List<String> units = new ArrayList<>(List.of("", "", "", ""));
        Map<NvprofMetric, Integer> rateUnits = new HashMap<>();
        for (NvprofMetric metric : metrics) {
            int rateUnit = Scale.RATE.unitFor(statistics(launches, metric).getMax());
            rateUnits.put(metric, rateUnit);
            titles.add(metric.name());
            units.add(
                    switch (metric.kind()) {
                        case PERCENT -> "%";
                        case THROUGHPUT -> Scale.RATE.unit(rateUnit);
                        default -> "";
                    });
        }
        printCells(titles.stream().map(this::text).toList(), titles);
        printCells(units, titles);
        for (Launch launch : launches) {
            Stream<String> place = Stream.of(
                    String.valueOf(names.device(launch.device)),
                    names.context(launch.context),
                    names.stream(launch.stream),
                    names.work(launch.symbol));
            Stream<String> values = metrics.stream()
                    .map(metric ->
                            withoutUnit(metric, metric.valueIn(launch.values), rateUnits.getOrDefault(metric, 0)));
            printCells(Stream.concat(place.map(this::text), values).toList(), titles);
        }
    }

    private String withoutUnit(NvprofMetric metric, double value, int rateUnit) {
        if (!Double.isFinite(value)) {
            return "";
        }
        return metric.kind() == NvprofMetric.Kind.THROUGHPUT
                ? Scale.RATE.exact(value, rateUnit)
                : show(metric, value).replace("%", "");
    }

    private String text(String text) {
        return options.has(Flag.CSV) ? Printer.quoted(text) : text;
    }

    /** In text, nvprof cuts a name to its column. */
    private void printCells(List<String> cells, List<String> titles) {
        StringJoiner aligned = new StringJoiner("  ");
        for (int i = 0; i < cells.size(); i++) {
            int width = Math.max(CELL_WIDTH, titles.get(i).length());
            aligned.add(String.format(Locale.ROOT, "%" + width + "." + width + "s", cells.get(i)));
        }
        printer.line(
                options.has(Flag.CSV)
                        ? String.join(",", cells)
                        : aligned.toString().stripTrailing());
    }

    private static DoubleSummaryStatistics statistics(List<Launch> launches, NvprofMetric metric) {
        return launches.stream()
                .mapToDouble(launch -> metric.valueIn(launch.values))
                .filter(Double::isFinite)
                .summaryStatistics();
    }

    private String show(NvprofMetric metric, double value) {
        boolean csv = options.has(Flag.CSV);
        return switch (metric.kind()) {
            case RATIO -> Scale.decimals(value, 6);
            case PERCENT -> Scale.decimals(value, csv ? 6 : 2) + "%";
            case COUNT ->
                csv || value < MAX_PLAIN_COUNT
                        ? Long.toString((long) value)
                        : String.format(Locale.ROOT, "%.4e", value);
            case THROUGHPUT -> {
                int unit = Scale.RATE.unitFor(value);
                yield csv
                        ? Scale.RATE.exact(value, unit) + Scale.RATE.unit(unit)
                        : Scale.RATE.withUnit(value, VALUE_WIDTH);
            }
            case LEVEL -> {
                int level = Math.clamp((long) value, 0, LEVELS.size() - 1);
                yield text(LEVELS.get(level) + " (" + level + ")");
            }
        };
    }
}
