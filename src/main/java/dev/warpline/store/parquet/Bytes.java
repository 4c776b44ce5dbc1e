package dev.warpline.store.parquet;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing byte array with the integer forms that Parquet, Thrift and protobuf use. */
public final class Bytes {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    byte[] array = new byte[256];
    int length;

    /** Writes all of it out, empties it, and tells how long it was. */
    public int drainTo(OutputStream out) throws IOException {
        int written = length;
        out.write(array, 0, length);
        length = 0;
        return written;
    }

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

    /** Lengths of time vary too much for a branch on each byte to be predicted, so a usual number is stored at once. */
    public void varint(long value) {
        long rest = value;
        while (rest >>> 28 != 0) {
            put((int) (rest | 0x80));
            rest >>>= 7;
        }
        reserve(Integer.BYTES);
        int bits = (int) rest;
        int last = (Integer.SIZE - 1 - Integer.numberOfLeadingZeros(bits | 1)) / 7;
        int groups = (bits & 0x7f) | ((bits << 1) & 0x7f00) | ((bits << 2) & 0x7f_0000) | ((bits << 3) & 0x7f00_0000);
        int goesOn = 0x80_8080 & ((1 << (8 * last)) - 1);
        INTS.set(array, length, groups | goesOn);
        length += last + 1;
    }

    public void zigzag(long value) {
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
