package dev.warpline.view.index;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A growing run of integers, seven bits a byte, as the index stores them and the page receives them. */
public final class Varints {
    private byte[] bytes;
    private int position;

    public Varints() {
        this(new byte[32]);
    }

    /** For reading. */
    public Varints(byte[] bytes) {
        this.bytes = bytes;
    }

    public Varints put(long value) {
        reserve(10);
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            bytes[position++] = (byte) (rest | 0x80);
        }
        bytes[position++] = (byte) rest;
        return this;
    }

    public Varints putSigned(long value) {
        return put(value << 1 ^ value >> 63);
    }

    public Varints putText(String text) {
        byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
        put(encoded.length).reserve(encoded.length);
        System.arraycopy(encoded, 0, bytes, position, encoded.length);
        position += encoded.length;
        return this;
    }

    public long get() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[position++];
            value |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    public long getSigned() {
        long value = get();
        return value >>> 1 ^ -(value & 1);
    }

    /** The number of items that follow. It can't pass the bytes that are left, so a damaged one allocates nothing. */
    public int getCount() {
        long count = get();
        if (count < 0 || count > bytes.length - position) {
            throw new IndexOutOfBoundsException(count);
        }
        return (int) count;
    }

    public String getText() {
        int length = getCount();
        position += length;
        return new String(bytes, position - length, length, StandardCharsets.UTF_8);
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, position);
    }

    void clear() {
        position = 0;
    }

    private void reserve(int more) {
        if (position + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, position + more));
        }
    }
}
