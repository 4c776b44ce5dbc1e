package dev.warpline.store.parquet;

import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Gathers the rows of one table and writes them as a Parquet file of one row group.
 *
 * <p>This is not a library's job here: parquet-java brings Hadoop with it, and DuckDB's appender takes rows more slowly
 * than a GPU finishes kernels.
 */
public final class ParquetPart {
    private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);
    private static final int OPTIONAL = 1;
    private static final int UTF8 = 0;
    private static final int MAX_ROWS = 1 << 17;
    private static final int MAX_TEXT = 16 << 20;

    private final ColumnValues[] columns;
    private final MethodHandle adder;
    private int rows;

    public ParquetPart(Table table) {
        columns = table.columns().stream().map(ColumnValues::new).toArray(ColumnValues[]::new);
        adder = adderOf(0, columns.length).asType(MethodType.methodType(void.class, Row.class));
    }

    /** One handle for all columns, which the JIT compiles as a whole. As a tree, to stay within its depth of inlining. */
    private MethodHandle adderOf(int from, int to) {
        int middle = (from + to) / 2;
        return to - from == 1
                ? columns[from].adder()
                : MethodHandles.foldArguments(adderOf(middle, to), adderOf(from, middle));
    }

    public void add(Row row) {
        try {
            adder.invokeExact(row);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
        rows++;
    }

    public int rows() {
        return rows;
    }

    /** Whether it holds as much as one part should, which bounds the writer's memory. */
    public boolean isFull() {
        long text = 0;
        for (ColumnValues column : columns) {
            text += column.textLength;
        }
        return rows >= MAX_ROWS || text >= MAX_TEXT;
    }

    public void clear() {
        rows = 0;
        for (ColumnValues column : columns) {
            column.clear();
        }
    }

    public void write(Path path) throws IOException {
        Bytes file = encode();
        try (OutputStream out = Files.newOutputStream(path)) {
            out.write(file.array, 0, file.length);
        }
    }

    /** The file of the rows so far. More may be added afterwards. */
    public byte[] toBytes() throws IOException {
        Bytes file = encode();
        return Arrays.copyOf(file.array, file.length);
    }

    private Bytes encode() throws IOException {
        Bytes file = new Bytes();
        file.put(MAGIC, MAGIC.length);
        long[] scratch = new long[rows + 8];
        List<ColumnChunk> chunks = new ArrayList<>();
        for (ColumnValues column : columns) {
            ColumnChunk chunk = new ColumnChunk(column, rows, file);
            chunk.write(scratch);
            chunks.add(chunk);
        }
        int footerStart = file.length;
        writeFooter(new Thrift(file), chunks, footerStart - MAGIC.length);
        file.littleEndian(file.length - footerStart, Integer.BYTES);
        file.put(MAGIC, MAGIC.length);
        return file;
    }

    /** The numbers are the field ids of FileMetaData in Parquet's parquet.thrift. */
    private static void writeSchema(Thrift footer, ColumnValues[] columns) {
        footer.begin().i32(1, 1).list(2, Thrift.STRUCT, columns.length + 1);
        footer.begin().text(4, "schema").i32(5, columns.length).end();
        for (ColumnValues column : columns) {
            footer.begin().i32(1, column.type.code).i32(3, OPTIONAL).text(4, column.name);
            if (column.type == ColumnValues.Type.TEXT) {
                footer.i32(6, UTF8);
            }
            footer.end();
        }
    }

    /** Whether a file is one of ours with just the table's columns. False if it can't be read. */
    public static boolean hasColumnsOf(Table table, Path file) {
        Bytes schema = new Bytes();
        writeSchema(
                new Thrift(schema),
                table.columns().stream().map(ColumnValues::new).toArray(ColumnValues[]::new));
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            long footerEnd = in.length() - Integer.BYTES - MAGIC.length;
            in.seek(footerEnd);
            in.seek(footerEnd - Integer.reverseBytes(in.readInt()));
            byte[] found = new byte[schema.length];
            in.readFully(found);
            return Arrays.equals(found, Arrays.copyOf(schema.array, schema.length));
        } catch (IOException e) {
            return false;
        }
    }

    private void writeFooter(Thrift footer, List<ColumnChunk> chunks, long dataSize) {
        writeSchema(footer, columns);
        footer.i64(3, rows).list(4, Thrift.STRUCT, 1).begin().list(1, Thrift.STRUCT, chunks.size());
        chunks.forEach(chunk -> chunk.describe(footer));
        footer.i64(2, dataSize).i64(3, rows).end();
        footer.text(6, "warpline version 1.0.0 (build 0)");
        // Readers trust minimum and maximum only where the file says how columns are ordered.
        footer.list(7, Thrift.STRUCT, columns.length);
        for (int i = 0; i < columns.length; i++) {
            footer.begin().begin(1).end().end();
        }
        footer.end();
    }
}
