package dev.warpline.store.parquet;

import dev.warpline.trace.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** One column of a file: writes its pages, then describes them in the footer. */
final class ColumnChunk {
    private static final int UNCOMPRESSED = 0;
    private static final int GZIP = 2;
    private static final int DATA_PAGE = 0;
    private static final int DICTIONARY_PAGE = 2;
    private static final int MAX_DICTIONARY = 2048;
    private static final int TRIAL_BYTES = 4096;
    private static final double WORTHWHILE_SIZE = 0.85;

    private final ColumnValues column;
    private final int rows;
    private final Bytes file;
    private final int start;
    private int dataStart;
    private int end;
    private long rawSize;
    private int encoding = Encodings.PLAIN;
    private int codec = GZIP;
    private int present;
    private long least = Long.MAX_VALUE;
    private long greatest = Long.MIN_VALUE;

    ColumnChunk(ColumnValues column, int rows, Bytes file) {
        this.column = column;
        this.rows = rows;
        this.file = file;
        start = file.length;
    }

    /** @param scratch has room for 8 values past the rows */
    void write(long[] scratch) throws IOException {
        Bytes page = new Bytes();
        long[] values = column.values;
        for (int i = 0; i < rows; i++) {
            long value = values[i];
            present += value == Row.NULL ? 0 : 1;
            least = Math.min(least, value == Row.NULL ? Long.MAX_VALUE : value);
            greatest = Math.max(greatest, value);
        }
        writeNullFlags(page, scratch);
        if (present == rows) {
            System.arraycopy(values, 0, scratch, 0, rows);
        } else {
            for (int i = 0, kept = 0; kept < present; i++) {
                scratch[kept] = values[i];
                kept += values[i] == Row.NULL ? 0 : 1;
            }
        }
        if (present > 0) {
            writeValues(page, scratch);
        }
        dataStart = file.length;
        // Differences of times are mostly noise, which takes long to pack and to unpack, and hardly shrinks.
        if (encoding == Encodings.DELTA_BINARY_PACKED
                && page.length > 2 * TRIAL_BYTES
                && gzip(page.array, page.length / 2, TRIAL_BYTES).length > WORTHWHILE_SIZE * TRIAL_BYTES) {
            codec = UNCOMPRESSED;
        }
        writePage(DATA_PAGE, page, rows);
        end = file.length;
    }

    private void writeNullFlags(Bytes page, long[] scratch) {
        Bytes flags = new Bytes();
        if (present == 0 || present == rows) {
            Encodings.run(flags, present == 0 ? 0 : 1, rows, 1);
        } else {
            for (int i = 0; i < rows; i++) {
                scratch[i] = column.values[i] == Row.NULL ? 0 : 1;
            }
            Encodings.hybrid(flags, scratch, rows, 1);
        }
        page.littleEndian(flags.length, Integer.BYTES);
        page.put(flags);
    }

    private void writeValues(Bytes page, long[] values) throws IOException {
        switch (column.type) {
            case BOOLEAN -> {
                Arrays.fill(values, present, present + 8, 0);
                page.bitPacked(values, 0, (present + 7) & ~7, 1);
            }
            case DOUBLE -> page.bitPacked(values, 0, present, Long.SIZE);
            case TEXT -> {
                Bytes dictionary = new Bytes();
                for (String text : column.texts) {
                    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
                    dictionary.littleEndian(bytes.length, Integer.BYTES);
                    dictionary.put(bytes, bytes.length);
                }
                writeIndexed(page, dictionary, column.texts.size(), values);
            }
            case INT64 -> {
                Bytes dictionary = new Bytes();
                if (replaceByIndexes(values, dictionary)) {
                    writeIndexed(page, dictionary, dictionary.length / Long.BYTES, values);
                } else {
                    encoding = Encodings.DELTA_BINARY_PACKED;
                    Encodings.delta(page, values, present);
                }
            }
        }
    }

    /** Where few values recur (ids, launch shapes), indexes are smaller than differences. Else changes nothing. */
    private boolean replaceByIndexes(long[] values, Bytes dictionary) {
        if (least == greatest) {
            dictionary.littleEndian(least, Long.BYTES);
            Arrays.fill(values, 0, present, 0);
            return true;
        }
        int limit = Math.min(MAX_DICTIONARY, 1 + present / 4);
        long[] distinct = new long[limit];
        int[] slots = new int[4 * MAX_DICTIONARY];
        int size = 0;
        for (int i = 0; i < present; i++) {
            int slot = slotOf(values[i], slots, distinct);
            if (slots[slot] == 0) {
                if (size == limit) {
                    return false;
                }
                distinct[size++] = values[i];
                slots[slot] = size;
            }
        }
        for (int i = 0; i < present; i++) {
            values[i] = slots[slotOf(values[i], slots, distinct)] - 1L;
        }
        dictionary.bitPacked(distinct, 0, size, Long.SIZE);
        return true;
    }

    private static int slotOf(long value, int[] slots, long[] distinct) {
        int slot = (int) ((value * 0x9E3779B97F4A7C15L) >>> 40) & (slots.length - 1);
        while (slots[slot] != 0 && distinct[slots[slot] - 1] != value) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private void writeIndexed(Bytes page, Bytes dictionary, int size, long[] indexes) throws IOException {
        writePage(DICTIONARY_PAGE, dictionary, size);
        encoding = Encodings.RLE_DICTIONARY;
        int width = Math.max(1, Encodings.bitWidth(size - 1));
        page.put(width);
        Encodings.hybrid(page, indexes, present, width);
    }

    private static byte[] gzip(byte[] bytes, int from, int length) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (FastGzip gzip = new FastGzip(packed)) {
            gzip.write(bytes, from, length);
        }
        return packed.toByteArray();
    }

    private void writePage(int pageType, Bytes body, int values) throws IOException {
        byte[] packed = codec == GZIP ? gzip(body.array, 0, body.length) : Arrays.copyOf(body.array, body.length);
        int headerStart = file.length;
        Thrift header =
                new Thrift(file).begin().i32(1, pageType).i32(2, body.length).i32(3, packed.length);
        if (pageType == DATA_PAGE) {
            header.begin(5)
                    .i32(1, values)
                    .i32(2, encoding)
                    .i32(3, Encodings.RLE)
                    .i32(4, Encodings.RLE);
        } else {
            header.begin(7).i32(1, values).i32(2, Encodings.PLAIN);
        }
        header.end().end();
        rawSize += file.length - headerStart + body.length;
        file.put(packed, packed.length);
    }

    void describe(Thrift footer) {
        footer.begin().i64(2, start).begin(3).i32(1, column.type.code);
        footer.list(2, Thrift.I32, 2).item(Encodings.RLE).item(encoding);
        footer.list(3, Thrift.BINARY, 1).item(column.name);
        footer.i32(4, codec).i64(5, rows).i64(6, rawSize).i64(7, end - start).i64(9, dataStart);
        if (dataStart != start) {
            footer.i64(11, start);
        }
        footer.begin(12).i64(3, rows - present);
        if (column.type == ColumnValues.Type.INT64 && present > 0) {
            footer.plainLong(5, greatest).plainLong(6, least);
        }
        footer.end().end().end();
    }

    private static final class FastGzip extends GZIPOutputStream {
        FastGzip(ByteArrayOutputStream out) throws IOException {
            super(out, 8192);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
