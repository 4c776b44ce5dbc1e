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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** nvprof's "Metric result": each kernel's least, greatest and mean values, or with a trace flag each launch's. */
final class MetricTable {
    private static final double MAX_PLAIN_COUNT = 1e10;
    private static final int MIN_LABEL_WIDTH = 40;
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

    void warnOfMissing() {
        if (!Metrics.wantsAll(options) && !launches.isEmpty()) {
            Metrics.asked(options).stream()
                    .filter(metric -> !metrics.contains(metric))
                    .forEach(metric -> printer.warning("Metric \"" + metric.name() + "\" was not collected."));
        }
    }

    void print() {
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
                        .mapToInt(metric -> metric.label().length())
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

    /** In CSV, a row of units takes the place of the values' own. */
    private void printLaunches() {
        boolean csv = options.has(Flag.CSV);
        List<List<String>> rows = new ArrayList<>();
        rows.add(cells(Stream.concat(
                Stream.of("Device", "Context", "Stream", "Kernel"),
                metrics.stream().map(NvprofMetric::name))));
        List<Integer> rateUnits = metrics.stream()
                .map(metric -> Scale.RATE.unitFor(statistics(launches, metric).getMax()))
                .toList();
        List<String> units = new ArrayList<>(List.of("", "", "", ""));
        for (int i = 0; i < metrics.size(); i++) {
            units.add(
                    switch (metrics.get(i).kind()) {
                        case PERCENT -> "%";
                        case THROUGHPUT -> Scale.RATE.unit(rateUnits.get(i));
                        default -> "";
                    });
        }
        if (csv) {
            rows.add(units);
        }
        for (Launch launch : launches) {
            List<String> row = cells(Stream.of(
                    String.valueOf(names.device(launch.device)),
                    names.context(launch.context),
                    names.stream(launch.stream),
                    names.work(launch.symbol)));
            for (int i = 0; i < metrics.size(); i++) {
                NvprofMetric metric = metrics.get(i);
                double value = metric.valueIn(launch.values);
                boolean isRate = csv && metric.kind() == NvprofMetric.Kind.THROUGHPUT;
                String shown = Double.isNaN(value)
                        ? ""
                        : isRate ? Scale.RATE.exact(value, rateUnits.get(i)) : show(metric, value);
                row.add(csv ? shown.replace("%", "") : shown);
            }
            rows.add(row);
        }
        rows.forEach(row -> printer.line(csv ? String.join(",", row) : aligned(row, rows.getFirst())));
    }

    private List<String> cells(Stream<String> texts) {
        return texts.map(text -> options.has(Flag.CSV) ? Printer.quoted(text) : text)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static String aligned(List<String> row, List<String> titles) {
        List<String> cells = new ArrayList<>();
        for (int i = 0; i < row.size(); i++) {
            cells.add(" "
                            .repeat(Math.max(
                                    0,
                                    Math.max(15, titles.get(i).length())
                                            - row.get(i).length()))
                    + row.get(i));
        }
        return String.join("  ", cells);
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
                String text = LEVELS.get(level) + " (" + level + ")";
                yield csv ? Printer.quoted(text) : text;
            }
        };
    }
}
