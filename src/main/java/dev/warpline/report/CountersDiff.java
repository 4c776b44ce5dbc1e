package dev.warpline.report;

import dev.warpline.analysis.diff.Counters;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Page;
import dev.warpline.report.output.Unit;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table of {@code diff} that compares kernels' hardware counters. */
final class CountersDiff {
    private static final int MAX_SHOWN = 10;

    private CountersDiff() {}

    static void print(List<Counters> kernels, Page page) {
        if (kernels.isEmpty()) {
            return;
        }
        page.heading("Counters", MAX_SHOWN, kernels.size());
        Output table = page.table(List.of(
                Column.of("", "Kernel", Unit.KERNEL),
                Column.of("", "Bound by", Unit.TEXT),
                Column.of("", "SM", Unit.TEXT),
                Column.of("", "DRAM", Unit.TEXT),
                Column.optional("", "Tensor", Unit.TEXT),
                Column.optional("", "Occupancy", Unit.TEXT),
                Column.of("", "Faults", Unit.TEXT)));
        for (Counters kernel : kernels.subList(0, Math.min(kernels.size(), MAX_SHOWN))) {
            Stream<String> changes = Counters.FIELDS.stream().map(field -> change(kernel, field));
            table.row(Stream.concat(Stream.of(kernel.kernel()), changes).toList());
        }
        table.end();
    }

    private static String change(Counters kernel, String field) {
        return Arrays.<@Nullable Object>asList(
                        kernel.a().value(field), kernel.b().value(field))
                .stream()
                .map(value -> value instanceof Number percent
                        ? Math.round(percent.doubleValue()) + "%"
                        : Unit.TEXT.show(value))
                .distinct()
                .collect(Collectors.joining(" → "));
    }
}
