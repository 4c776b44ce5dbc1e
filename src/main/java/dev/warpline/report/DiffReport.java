package dev.warpline.report;

import static dev.warpline.report.output.Column.optional;

import dev.warpline.analysis.diff.Comparison;
import dev.warpline.analysis.diff.Comparison.Item;
import dev.warpline.analysis.diff.Comparison.Verdict;
import dev.warpline.analysis.diff.Counters;
import dev.warpline.analysis.diff.Efficiency;
import dev.warpline.analysis.diff.Ending;
import dev.warpline.analysis.diff.Measures.Section;
import dev.warpline.analysis.diff.Peak;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Page;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Unit;
import dev.warpline.store.Values;
import dev.warpline.system.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows a comparison of runs. */
public final class DiffReport {
    private static final int MAX_SHOWN = 5;
    private static final int MAX_SETTINGS = 20;
    /** A change below this share of the total is not worth a row on the screen. */
    static final double MIN_SHOWN = 0.005;

    public static final List<Column> COLUMNS = withEfficiency(
            Column.of("section", "Section", Unit.TEXT),
            Column.of("name", "Name", Unit.TEXT),
            Column.of("per", "Per", Unit.TEXT),
            Column.of("a_ns", "A", Unit.DURATION),
            Column.of("b_ns", "B", Unit.DURATION),
            Column.of("change_ns", "Change", Unit.DURATION),
            Column.of("percent", "Share", Unit.PERCENT),
            Column.of("noise_ns", "Noise", Unit.DURATION),
            Column.of("verdict", "Verdict", Unit.TEXT),
            optional("a_value", "In A", Unit.TEXT),
            optional("b_value", "In B", Unit.TEXT));

    private DiffReport() {}

    private static List<Column> withEfficiency(Column... first) {
        List<Column> columns = new ArrayList<>(List.of(first));
        for (String side : List.of("a_", "b_")) {
            Stream.of("flops", "bytes", "flops_per_second", "bytes_per_second", "bound", "roof_percent")
                    .forEach(field -> columns.add(Column.data(side + field, Unit.ID)));
        }
        columns.add(Column.data("counter", Unit.TEXT));
        return List.copyOf(columns);
    }

    private static Stream<@Nullable Object> cells(Efficiency efficiency) {
        return Values.of(efficiency).all().stream().map(cell -> Objects.equals(cell, 0.0) ? null : cell);
    }

    public static void print(Comparison comparison, Output.Format format, Terminal terminal) {
        if (format.isForPeople()) {
            page(comparison, Page.of(format, terminal));
            return;
        }
        Output output = format.open(COLUMNS, terminal);
        rows(comparison, output::row);
        output.end();
    }

    private static void rows(Comparison comparison, Consumer<List<? extends @Nullable Object>> rows) {
        for (Item item : comparison.items()) {
            Stream<@Nullable Object> times = Stream.of(
                    Words.of(item.section()),
                    item.name(),
                    item.perStep() ? "step" : "run",
                    item.a(),
                    item.b(),
                    item.change(),
                    item.a() == 0 ? null : 100 * item.change() / item.a(),
                    Double.isNaN(item.noise()) ? null : item.noise(),
                    Words.of(comparison.verdictOf(item)),
                    null,
                    null);
            Stream<@Nullable Object> counts =
                    Stream.of(comparison.a(), comparison.b()).flatMap(side -> cells(side.efficiencyOf(item)));
            rows.accept(Arrays.asList(Arrays.copyOf(Stream.concat(times, counts).toArray(), COLUMNS.size())));
        }
        for (Peak peak : comparison.peaks()) {
            Map<String, Object> cells = Map.of(
                    "section",
                    "memory",
                    "name",
                    peak.kind(),
                    "per",
                    "run",
                    "percent",
                    100 * peak.change(),
                    "a_bytes",
                    peak.a(),
                    "b_bytes",
                    peak.b());
            rows.accept(COLUMNS.stream()
                    .<@Nullable Object>map(column -> cells.get(column.name()))
                    .toList());
        }
        for (Counters kernel : comparison.counters()) {
            for (String field : Counters.FIELDS) {
                List<@Nullable Object> row = textRow(
                        "counters",
                        kernel.kernel(),
                        kernel.a().text(field),
                        kernel.b().text(field));
                row.set(COLUMNS.size() - 1, field);
                rows.accept(row);
            }
        }
        Ending a = comparison.a().ending();
        Ending b = comparison.b().ending();
        if (a.isBad() || !a.equals(b)) {
            rows.accept(textRow("ending", "run", a.words(), b.words()));
        }
        setUp(comparison).forEach(setting -> rows.accept(textRow("set-up", setting.name(), setting.a(), setting.b())));
    }

    private static List<@Nullable Object> textRow(String section, String name, @Nullable String a, @Nullable String b) {
        @Nullable Object[] cells = {section, name, null, null, null, null, null, null, null, a, b};
        return Arrays.asList(Arrays.copyOf(cells, COLUMNS.size()));
    }

    /** With secrets hidden. */
    public static List<Comparison.Difference> setUp(Comparison comparison) {
        return comparison.setUp().stream()
                .map(one -> new Comparison.Difference(one.name(), shown(one, one.a()), shown(one, one.b())))
                .toList();
    }

    private static @Nullable String shown(Comparison.Difference setting, @Nullable String value) {
        return value == null ? null : Secrets.hide(setting.name(), value);
    }

    private static void page(Comparison comparison, Page page) {
        page.lead(DiffSentences.lead(comparison));
        DiffSentences.afterLead(comparison).forEach(page::prose);
        String per = comparison.perStep() ? ", per step" : "";
        table("Wall time" + per, Section.CAUSE, comparison, page);
        table("Operators" + per, Section.OPERATOR, comparison, page);
        table("Kernels" + per, Section.KERNEL, comparison, page);
        CountersDiff.print(comparison.counters(), page);
        table("Lines" + per, Section.LINE, comparison, page);
        table("Copies" + per, Section.COPY, comparison, page);
        table("Start-up and compiling", Section.COMPILE, comparison, page);
        setUpTable(setUp(comparison), page);
    }

    private static void setUpTable(List<Comparison.Difference> all, Page page) {
        if (all.isEmpty()) {
            return;
        }
        page.heading("Set-up", all.size() > MAX_SETTINGS ? "(" + MAX_SETTINGS + " of " + all.size() + ")" : "");
        Output table = page.table(List.of(
                Column.of("", "Differs", Unit.TEXT), Column.of("", "A", Unit.PLACE), Column.of("", "B", Unit.PLACE)));
        all.stream()
                .limit(MAX_SETTINGS)
                .forEach(one -> table.row(Arrays.<@Nullable Object>asList(one.name(), one.a(), one.b())));
        table.end();
    }

    /** The causes are shown changed or not, since they add up to the total. */
    private static void table(String title, Section section, Comparison comparison, Page page) {
        List<Item> items = comparison.items().stream()
                .filter(item -> item.section() == section)
                .filter(item -> section == Section.CAUSE
                        ? Math.max(item.a(), item.b()) >= smallest(comparison, item)
                        : item.verdict() != Verdict.SAME && Math.abs(item.change()) >= smallest(comparison, item))
                .limit(section == Section.CAUSE ? Long.MAX_VALUE : MAX_SHOWN)
                .toList();
        if (items.isEmpty()) {
            return;
        }
        page.heading(title, "");
        Output table = page.table(List.of(
                Column.of("", "A", Unit.DURATION),
                Column.of("", "B", Unit.DURATION),
                Column.of("", "Change", Unit.ID),
                optional("", "Verdict", Unit.TEXT),
                Column.of("", "What", section == Section.KERNEL ? Unit.KERNEL : Unit.TEXT),
                optional("", "Source", Unit.TEXT),
                optional("", "Of its roof", Unit.TEXT),
                optional("", "FLOPs", Unit.TEXT)));
        items.forEach(item -> table.row(Arrays.<@Nullable Object>asList(
                item.a(),
                item.b(),
                DiffSentences.signed(item.change()),
                Double.isNaN(item.noise()) ? null : Words.of(comparison.verdictOf(item)),
                item.name(),
                item.source().isEmpty() ? null : item.source(),
                bothSides(comparison, item, Efficiency::roofPercent, Unit.PERCENT),
                section == Section.OPERATOR ? bothSides(comparison, item, Efficiency::flops, Unit.FLOPS) : null)));
        table.end();
    }

    private static @Nullable String bothSides(
            Comparison comparison, Item item, ToDoubleFunction<Efficiency> figure, Unit unit) {
        String sides = Stream.of(comparison.a(), comparison.b())
                .map(side -> figure.applyAsDouble(side.efficiencyOf(item)))
                .map(value -> unit.show(value == 0 ? null : value))
                .distinct()
                .collect(Collectors.joining(" → "));
        return sides.equals("-") ? null : sides;
    }

    private static double smallest(Comparison comparison, Item part) {
        return MIN_SHOWN
                * comparison.items().stream()
                        .limit(2)
                        .filter(item -> item.section() == Section.TOTAL && item.perStep() == part.perStep())
                        .mapToDouble(item -> Math.max(item.a(), item.b()))
                        .sum();
    }
}
