package dev.warpline.store;

import dev.warpline.trace.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs SQL over a trace's tables. What is written for this interface keeps to the SQL that DuckDB and Spark share. */
public interface Engine extends AutoCloseable {
    /** This engine with the trace's tables as the ones that queries name, with or without {@link Clocks}' corrections. */
    Engine showing(TraceFolder trace, boolean corrected);

    /** Streams the rows. */
    void forEach(String sql, Consumer<Values> handler);

    /** Works a query out once, and lets later ones read the result by this name. */
    void keep(String name, String sql);

    /** Works a query out once, and gives the name of a table that holds its result. */
    String scratch(String sql);

    /** The same for rows that Java worked out. Their components are its columns. */
    String scratch(Class<? extends Record> type, List<? extends Record> rows);

    @Override
    void close();

    default <T> List<T> list(String sql, Function<Values, T> reader) {
        List<T> rows = new ArrayList<>();
        forEach(sql, row -> rows.add(reader.apply(row)));
        return rows;
    }

    /** The rows as {@link Values#as} makes them. */
    default <R extends Record> List<R> records(String sql, Class<R> type) {
        return list(sql, row -> row.as(type));
    }

    /** For a query that has exactly one. */
    default Values row(String sql) {
        return list(sql, Values::copy).getFirst();
    }

    /** The first column of the first row, or {@link Row#NULL}. */
    default long number(String sql) {
        return list(sql, row -> row.number(1)).stream().findFirst().orElse(Row.NULL);
    }
}
