package dev.warpline.report;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Page;
import dev.warpline.report.output.Terminal;
import dev.warpline.store.Engine;
import dev.warpline.store.Values;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A question about a trace, and the rows that answer it, in any output format. Nearly all are files, which {@link
 * SqlReport} reads. The others give records: see {@link #of}.
 *
 * @param place where it comes in the list of reports
 * @param screen what people are shown in place of a table
 */
public record Report(
        String name,
        String question,
        int place,
        List<Column> columns,
        Rows<Values> rows,
        @Nullable Screen screen,
        Set<Trait> traits) {

    /** What the command line and the viewer must know of a report. */
    public enum Trait {
        TAKES_SPEEDUPS,
        /** Its screen says what the trace lost. */
        SHOWS_LOSSES,
        /** Its screen has tables, whose length {@code --top} sets. */
        SCREEN_TAKES_TOP,
        /** Its rows are facts of mixed units, so the viewer shows its screen. */
        ROWS_FOR_PROGRAMS,
        /** It has a row for each kernel, so the viewer opens the first one's histogram. */
        LISTS_KERNELS,
        /** It needs no timeline, so a trace of totals answers it too. */
        READS_TOTALS
    }

    /** Thrown by a reader of rows that wants no more. The notes still come. */
    public static final class Enough extends RuntimeException {
        public Enough() {
            super(null, null, false, false);
        }
    }

    /** Works out the rows. */
    @FunctionalInterface
    public interface Rows<R> {
        void produce(Scope scope, Options options, Consumer<R> rows);
    }

    /** Rows that an engine with only the stored tables can work out too. */
    public interface Portable extends Rows<Values> {
        void produce(Engine engine, long origin, Options options, Consumer<Values> rows);
    }

    /** Lays a report out for people. */
    @FunctionalInterface
    public interface Screen {
        void print(Scope scope, Options options, Page page);
    }

    /**
     * What the user asked of a report.
     *
     * @param brief whether people will read it, so that entries of no weight may be left out
     * @param speedups patterns of kernels' names, and how many times faster those become
     * @param notes takes what the rows can't say, such as what the trace lacks
     */
    public record Options(
            boolean allFrames,
            boolean bottomUp,
            boolean brief,
            Map<String, Double> speedups,
            Consumer<String> notes,
            RowOrder order) {
        public static final Options DEFAULT = of(false, _ -> {});

        public static Options of(boolean brief, Consumer<String> notes) {
            return new Options(false, false, brief, Map.of(), notes, RowOrder.NONE);
        }
    }

    /** A report that can't be SQL. A component fills the column of its name: {@code startNs} fills {@code start_ns}. */
    static Report of(String name, String question, int place, List<Column> columns, Rows<Record> records) {
        Rows<Values> rows = (scope, options, out) -> records.produce(scope, options, row -> out.accept(Values.of(row)));
        return new Report(name, question, place, columns, rows, null, Set.of());
    }

    Report withScreen(Screen own) {
        return new Report(name, question, place, columns, rows, own, traits);
    }

    Report with(Trait trait, Trait... more) {
        return new Report(name, question, place, columns, rows, screen, EnumSet.of(trait, more));
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** All rows, to be read by name. */
    public List<Values> values(Scope scope) {
        List<Values> all = new ArrayList<>();
        rows.produce(scope, Options.DEFAULT, row -> all.add(row.copy()));
        return all;
    }

    /** Streams the rows as an {@link Output} takes them. */
    public void produce(Scope scope, Options options, Consumer<List<? extends @Nullable Object>> cells) {
        if (isAnswered(scope)) {
            try {
                write(options, out -> rows.produce(scope, options, out), cells);
            } catch (Enough _) {
                // The reader has its rows.
            }
            Estimates.note(scope).ifPresent(options.notes);
        } else {
            options.notes.accept("The report " + name + " needs a timeline, and this trace holds only totals. The"
                    + " reports kernels, tree, functions and lines show those.");
        }
    }

    private boolean isAnswered(Scope scope) {
        return has(Trait.READS_TOTALS) || !Span.isUnknown(scope.database());
    }

    /** The same for rows from elsewhere. */
    public void write(
            Options options, Consumer<Consumer<Values>> source, Consumer<List<? extends @Nullable Object>> cells) {
        long more = options.order.apply(
                columns, UnaryOperator.identity(), out -> source.accept(row -> out.accept(cells(row))), cells::accept);
        if (more > 0 && options.brief) {
            options.notes.accept(
                    Figures.count(more) + (more == 1 ? " more row was" : " more rows were") + " left out by --top.");
        }
    }

    /** A row's value for each column. */
    public List<@Nullable Object> cells(Values row) {
        List<@Nullable Object> cells = new ArrayList<>(columns.size());
        columns.forEach(column -> cells.add(row.value(column.key())));
        return cells;
    }

    public void print(Scope scope, Options options, Output.Format format, Terminal terminal) {
        boolean wantsRows = options.order.sort() != null || (options.order.top() > 0 && !has(Trait.SCREEN_TAKES_TOP));
        if (screen != null && format.isForPeople() && !wantsRows && isAnswered(scope)) {
            screen.print(scope, options, Page.of(format, terminal));
            if (!has(Trait.SHOWS_LOSSES)) {
                Estimates.note(scope).ifPresent(options.notes);
            }
            return;
        }
        Output output = format.open(columns, terminal);
        produce(scope, options, output::row);
        output.end();
    }
}
