package dev.warpline.store.parquet;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;

/** Writes Thrift's compact protocol, the form of Parquet's page headers and footer. */
final class Thrift {
    static final int I32 = 5;
    static final int BINARY = 8;
    static final int STRUCT = 12;
    private static final int I64 = 6;
    private static final int LIST = 9;

    private final Bytes out;
    private final Deque<Integer> enclosing = new ArrayDeque<>();
    private int lastField;

    Thrift(Bytes out) {
        this.out = out;
    }

    /** Starts a struct that is a list's item or the outermost one. */
    Thrift begin() {
        enclosing.push(lastField);
        lastField = 0;
        return this;
    }

    Thrift begin(int field) {
        header(field, STRUCT);
        return begin();
    }

    Thrift end() {
        out.put(0);
        lastField = enclosing.pop();
        return this;
    }

    Thrift i32(int field, int value) {
        header(field, I32);
        return item(value);
    }

    Thrift i64(int field, long value) {
        header(field, I64);
        return item(value);
    }

    Thrift text(int field, String value) {
        header(field, BINARY);
        return item(value);
    }

    /** An integer in the form that column statistics take. */
    Thrift plainLong(int field, long value) {
        header(field, BINARY);
        out.varint(Long.BYTES);
        out.littleEndian(value, Long.BYTES);
        return this;
    }

    Thrift list(int field, int itemType, int size) {
        header(field, LIST);
        out.put(Math.min(size, 15) << 4 | itemType);
        if (size >= 15) {
            out.varint(size);
        }
        return this;
    }

    Thrift item(long value) {
        out.zigzag(value);
        return this;
    }

    Thrift item(String value) {
        byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
        out.varint(bytes.length);
        out.put(bytes, bytes.length);
        return this;
    }

    /** Parquet's field numbers are small and written in order, so the short form always fits. */
    private void header(int field, int type) {
        out.put((field - lastField) << 4 | type);
        lastField = field;
    }
}
