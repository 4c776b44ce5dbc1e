package dev.warpline.store.parquet;

import java.util.Arrays;

/** Parquet's encodings of integers. */
final class Encodings {
    static final int PLAIN = 0;
    static final int RLE = 3;
    static final int DELTA_BINARY_PACKED = 5;
    static final int RLE_DICTIONARY = 8;

    private static final int GROUP = 8;
    private static final int BLOCK = 128;
    private static final int MINIBLOCK = 32;

    private Encodings() {}

    static int bitWidth(long largest) {
        return Long.SIZE - Long.numberOfLeadingZeros(largest);
    }

    /** The run-length and bit-packing hybrid. The array has room for 8 values past {@code count}. */
    static void hybrid(Bytes out, long[] values, int count, int width) {
        Arrays.fill(values, count, count + GROUP, 0);
        int at = 0;
        while (at < count) {
            int run = runLength(values, at, count);
            if (run >= GROUP) {
                run(out, values[at], run, width);
                at += run;
            } else {
                int end = at + GROUP;
                while (end < count && runLength(values, end, Math.min(count, end + 4 * GROUP)) < 4 * GROUP) {
                    end += GROUP;
                }
                out.varint(((long) ((end - at) / GROUP) << 1) | 1);
                out.bitPacked(values, at, end - at, width);
                at = end;
            }
        }
    }

    /** The hybrid's form for one value repeated. */
    static void run(Bytes out, long value, int count, int width) {
        out.varint((long) count << 1);
        out.littleEndian(value, (width + 7) / 8);
    }

    private static int runLength(long[] values, int from, int limit) {
        int end = from + 1;
        while (end < limit && values[end] == values[from]) {
            end++;
        }
        return end - from;
    }

    static void delta(Bytes out, long[] values, int count) {
        out.varint(BLOCK);
        out.varint(BLOCK / MINIBLOCK);
        out.varint(count);
        out.zigzag(count == 0 ? 0 : values[0]);
        long[] deltas = new long[BLOCK];
        for (int from = 1; from < count; from += BLOCK) {
            int size = Math.min(BLOCK, count - from);
            long least = Long.MAX_VALUE;
            for (int i = 0; i < size; i++) {
                deltas[i] = values[from + i] - values[from + i - 1];
                least = Math.min(least, deltas[i]);
            }
            int[] widths = new int[BLOCK / MINIBLOCK];
            for (int i = 0; i < BLOCK; i++) {
                deltas[i] = i < size ? deltas[i] - least : 0;
                widths[i / MINIBLOCK] = Math.max(widths[i / MINIBLOCK], bitWidth(deltas[i]));
            }
            out.zigzag(least);
            for (int width : widths) {
                out.put(width);
            }
            for (int i = 0; i < size; i += MINIBLOCK) {
                out.bitPacked(deltas, i, MINIBLOCK, widths[i / MINIBLOCK]);
            }
        }
    }
}
