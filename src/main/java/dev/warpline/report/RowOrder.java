package dev.warpline.report;

import dev.warpline.report.output.Column;
import dev.warpline.report.output.Unit;
import dev.warpline.system.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a report's rows are wanted, and in which order.
 *
 * @param sort a field or a heading, perhaps with {@code :asc} or {@code :desc}; null keeps the report's own order
 * @param top how many; 0 for all
 */
public record RowOrder(@Nullable String sort, int top) {
    public static final RowOrder NONE = new RowOrder(null, 0);
    static final int MAX_SORTED = 500_000;

    public RowOrder {
        if (top < 0 || (sort != null && top > MAX_SORTED)) {
            throw new Problem.Usage(
                    "--top " + top + " is out of range.",
                    "Give 1 or more, and with --sort at most " + MAX_SORTED + ".");
        }
    }

    /**
     * Has {@code source} give its rows, and passes the wanted ones on. Returns how many were left out.
     *
     * @param labels gives the form of a kernel's name that orders it
     */
    public long apply(
            List<Column> columns,
            UnaryOperator<String> labels,
            Consumer<Consumer<List<@Nullable Object>>> source,
            Consumer<List<@Nullable Object>> out) {
        long[] count = {0};
        if (sort == null) {
            source.accept(row -> {
                if (count[0]++ < top || top == 0) {
                    out.accept(row);
                }
            });
        } else {
            Comparator<List<@Nullable Object>> order = comparator(columns, sort, labels);
            List<List<@Nullable Object>> kept = new ArrayList<>();
            source.accept(row -> {
                kept.add(row);
                if (++count[0] > MAX_SORTED && top == 0) {
                    throw new Problem(
                            "This report has more than " + MAX_SORTED + " rows, which is too many to sort.",
                            "Add --top N, or use `warpline sql`.");
                } else if (top > 0 && kept.size() > 2 * top) {
                    cut(kept, order);
                }
            });
            cut(kept, order);
            kept.forEach(out);
        }
        return top == 0 ? 0 : Math.max(0, count[0] - top);
    }

    private void cut(List<List<@Nullable Object>> rows, Comparator<List<@Nullable Object>> order) {
        rows.sort(order);
        if (top > 0 && rows.size() > top) {
            rows.subList(top, rows.size()).clear();
        }
    }

    /** Amounts come largest first, and all else in ascending order. What is unknown comes last. */
    private static Comparator<List<@Nullable Object>> comparator(
            List<Column> columns, String sort, UnaryOperator<String> labels) {
        String name = sort.replaceFirst("(?i):(asc|desc)$", "");
        Column asked = find(columns, name);
        Column column = asked.sortKey().equals(asked.key()) ? asked : find(columns, asked.sortKey());
        int index = columns.indexOf(column);
        boolean isAmount = isAmount(asked.unit()) || isAmount(column.unit());
        boolean descends =
                name.equals(sort) ? isAmount : sort.toLowerCase(Locale.ROOT).endsWith(":desc");
        Comparator<Object> values = column.unit() == Unit.KERNEL
                ? Comparator.comparing(kernel -> labels.apply(kernel.toString()))
                : RowOrder::compare;
        return Comparator.comparing(row -> row.get(index), Comparator.nullsLast(descends ? values.reversed() : values));
    }

    private static boolean isAmount(Unit unit) {
        return !unit.isText() && unit != Unit.ID && unit != Unit.TIME;
    }

    private static int compare(Object a, Object b) {
        if (a instanceof Long first && b instanceof Long second) {
            return first.compareTo(second);
        }
        return a instanceof Number first && b instanceof Number second
                ? Double.compare(first.doubleValue(), second.doubleValue())
                : a.toString().compareTo(b.toString());
    }

    private static Column find(List<Column> columns, String name) {
        List<String> names = columns.stream()
                .map(Column::name)
                .filter(field -> !field.isEmpty())
                .toList();
        return Stream.concat(
                        columns.stream()
                                .filter(column -> column.key().equals(name)
                                        || column.key().equals(name + "_ns")),
                        columns.stream()
                                .filter(column ->
                                        !name.isEmpty() && column.title().equalsIgnoreCase(name)))
                .findFirst()
                .orElseThrow(() -> new Problem.Usage(
                        "This report has no column " + name + " to sort by.", Spelling.choices(name, names)));
    }
}
