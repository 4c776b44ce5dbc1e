package dev.warpline.store.parquet;

import java.util.Arrays;

/** A growing byte array with the integer forms that Parquet and Thrift use. */
final class Bytes {
    byte[] array = new byte[256];
    int length;

    void reserve(int more) {
        if (length + more > array.length) {
            array = Arrays.copyOf(array, Math.max(length + more, array.length * 2));
        }
    }

    void put(int value) {
        reserve(1);
        array[length++] = (byte) value;
    }

    void put(byte[] source, int count) {
        reserve(count);
        System.arraycopy(source, 0, array, length, count);
        length += count;
    }

    void put(Bytes source) {
        put(source.array, source.length);
    }

    void littleEndian(long value, int width) {
        reserve(width);
        for (int i = 0; i < width; i++) {
            array[length++] = (byte) (value >>> (8 * i));
        }
    }

    void varint(long value) {
        long rest = value;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            put((int) (rest | 0x80));
        }
        put((int) rest);
    }

    void zigzag(long value) {
        varint((value << 1) ^ (value >> 63));
    }

    /** Packs {@code count} values of {@code width} bits, lowest bit first. The count is a multiple of 8. */
    void bitPacked(long[] values, int from, int count, int width) {
        long pending = 0;
        int bits = 0;
        for (int i = from; i < from + count; i++) {
            pending |= values[i] << bits;
            bits += width;
            if (bits >= Long.SIZE) {
                littleEndian(pending, Long.BYTES);
                bits -= Long.SIZE;
                pending = bits == 0 ? 0 : values[i] >>> (width - bits);
            }
        }
        littleEndian(pending, bits / 8);
    }
}
