package dev.warpline.store;

import dev.warpline.trace.Row;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;

/** Rows of a query whose columns are all BIGINT, with NULL as {@link Row#NULL}. Reading again reuses the arrays. */
public final class Columns {
    private long[][] values = {};
    private int capacity;
    private int count;

    public int count() {
        return count;
    }

    /** It may be longer than {@link #count}. */
    public long[] get(int column) {
        return values[column];
    }

    /** The array is reused. */
    public void forEach(Consumer<long[]> handler) {
        long[] row = new long[values.length];
        for (int i = 0; i < count; i++) {
            for (int column = 0; column < row.length; column++) {
                row[column] = values[column][i];
            }
            handler.accept(row);
        }
    }

    /** Spares the copies of growing by steps. */
    public void reserve(int rows) {
        if (rows > capacity) {
            capacity = rows;
            Arrays.setAll(values, column -> Arrays.copyOf(values[column], rows));
        }
    }

    void read(DuckDBChunkedResult result) throws SQLException {
        start(result);
        while (result.nextChunk()) {
            append(result.chunk());
        }
    }

    /** Hands the rows over, and holds only a few at a time. */
    void stream(DuckDBChunkedResult result, Consumer<long[]> handler) throws SQLException {
        for (start(result); result.nextChunk(); count = 0) {
            append(result.chunk());
            forEach(handler);
        }
    }

    private void start(DuckDBChunkedResult result) {
        count = 0;
        if (values.length != result.columnCount()) {
            values = new long[(int) result.columnCount()][capacity];
        }
    }

    private void append(DuckDBDataChunkReader chunk) {
        int rows = (int) chunk.rowCount();
        if (count + rows > capacity) {
            reserve(count + count / 2 + rows);
        }
        for (int column = 0; column < values.length; column++) {
            copy(chunk.vector(column), rows, values[column], count);
        }
        count += rows;
    }

    private static void copy(DuckDBReadableVector vector, int rows, long[] into, int from) {
        for (int i = 0; i < rows; i++) {
            into[from + i] = vector.getLong(i, Row.NULL);
        }
    }
}
