package dev.warpline.view.endpoints;

import dev.warpline.report.Report;
import dev.warpline.report.Reports;
import dev.warpline.report.RowOrder;
import dev.warpline.report.Speedups;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Unit;
import dev.warpline.symbols.DistinctNames;
import dev.warpline.symbols.ShortNames;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A table for the page.
 *
 * @param labels the short form of each kernel's name
 * @param complete whether these are all of its rows, which the page can then sort and filter by itself
 */
public record ReportRows(
        List<Column> columns,
        List<List<? extends @Nullable Object>> rows,
        Map<String, String> labels,
        List<String> notes,
        boolean complete) {
    static final int MAX_ROWS = 5_000;

    /** @param known the labels of the kernels on the timeline */
    static ReportRows of(
            List<Column> columns,
            List<List<? extends @Nullable Object>> rows,
            List<String> notes,
            Map<String, String> known) {
        List<List<? extends @Nullable Object>> shown = rows.subList(0, Math.min(rows.size(), MAX_ROWS));
        List<String> kernels = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
            for (List<? extends @Nullable Object> row : shown) {
                if (columns.get(column).unit() == Unit.KERNEL && row.get(column) instanceof String name) {
                    kernels.add(name);
                }
            }
        }
        Map<String, String> labels = new HashMap<>(DistinctNames.of(kernels));
        labels.replaceAll(known::getOrDefault);
        return new ReportRows(columns, shown, labels, notes, rows.size() <= MAX_ROWS);
    }

    ReportRows first(int count) {
        return new ReportRows(
                columns, rows.subList(0, Math.min(count, rows.size())), labels, notes, rows.size() <= count);
    }

    /** The first rows, of those that pass any filter, in any order that is asked for. */
    public static ReportRows of(ViewedTrace trace, Request request) {
        List<List<? extends @Nullable Object>> rows = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        produce(trace, request, MAX_ROWS + 1, notes::add, row -> {
            if (rows.add(row) && rows.size() > MAX_ROWS && !request.has("sort")) {
                throw new Report.Enough();
            }
        });
        return of(report(request).columns(), rows, notes, trace.kernelLabels);
    }

    /** All of those rows, as {@code --format csv} prints them. */
    public static void csv(ViewedTrace trace, Request request, Terminal file) {
        Output output = Output.Format.CSV.open(report(request).columns(), file);
        produce(trace, request, 0, _ -> {}, output::row);
        output.end();
    }

    /** @param top how many rows are wanted; 0 for all */
    private static void produce(
            ViewedTrace trace,
            Request request,
            int top,
            Consumer<String> notes,
            Consumer<List<@Nullable Object>> rows) {
        Report report = report(request);
        List<Column> columns = report.columns();
        Map<String, String> known = new HashMap<>(trace.kernelLabels);
        UnaryOperator<String> labels = name -> known.computeIfAbsent(name, ShortNames::of);
        String filter = request.wanted("filter");
        String sort = request.has("sort")
                ? columns.get((int) request.position("sort", columns.size())).key()
                        + (request.has("descending") ? ":desc" : ":asc")
                : null;
        Report.Options options = new Report.Options(false, false, false, speedups(request), notes, RowOrder.NONE);
        trace.analyse(
                request.filter(),
                scope -> new RowOrder(sort, top)
                        .apply(
                                columns,
                                labels,
                                out -> report.produce(scope, options, row -> {
                                    if (filter.isEmpty() || passes(columns, row, filter, labels)) {
                                        out.accept(new ArrayList<>(row));
                                    }
                                }),
                                rows));
    }

    /** If a cell shows the text, or is it. ui/src/parts/arrange.ts does the same for the rows that the page holds. */
    private static boolean passes(
            List<Column> columns, List<? extends @Nullable Object> row, String filter, UnaryOperator<String> labels) {
        for (int at = 0; at < columns.size(); at++) {
            Column column = columns.get(at);
            Object value = row.get(at);
            if (value != null && !column.title().isEmpty()) {
                String shown = column.unit() == Unit.KERNEL
                        ? labels.apply(value.toString())
                        : column.unit().show(value);
                if (Request.plain(shown).contains(filter) || value.toString().equalsIgnoreCase(filter)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Written as for {@code --speedup}, with commas between. */
    private static Map<String, Double> speedups(Request request) {
        return Speedups.parse(Arrays.stream(request.text("speedup").split(","))
                .map(String::strip)
                .filter(one -> !one.isEmpty())
                .toList());
    }

    static Report report(Request request) {
        return Reports.named(request.text("name")).orElseThrow(() -> Request.wrong("report"));
    }
}
