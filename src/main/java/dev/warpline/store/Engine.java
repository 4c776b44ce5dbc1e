package dev.warpline.store;

import dev.warpline.trace.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs SQL over a trace's tables. What is written for this interface keeps to the SQL that DuckDB and Spark share. */
public interface Engine extends AutoCloseable {
    /** Makes the trace's tables the ones that queries name, with or without the corrections of {@link Clocks}. */
    void show(TraceFolder trace, boolean corrected);

    /** Rows are streamed, so no other query may run meanwhile. */
    void each(String sql, Consumer<Values> handler);

    /** Works a query out once, and lets later ones read the result by this name. */
    void keep(String name, String sql);

    @Override
    void close();

    default <T> List<T> rows(String sql, Function<Values, T> reader) {
        List<T> rows = new ArrayList<>();
        each(sql, row -> rows.add(reader.apply(row)));
        return rows;
    }

    /** The first column of the first row, or {@link Row#NULL}. */
    default long number(String sql) {
        return rows(sql, row -> row.number(0)).stream().findFirst().orElse(Row.NULL);
    }

    /** One row, of numbers, booleans and texts. Columns count from 0. */
    record Values(List<@Nullable Object> all) {
        /** {@link Row#NULL} for NULL. */
        public long number(int column) {
            return all.get(column) instanceof Number number ? number.longValue() : Row.NULL;
        }

        public @Nullable String text(int column) {
            Object value = all.get(column);
            return value == null ? null : value.toString();
        }
    }
}
