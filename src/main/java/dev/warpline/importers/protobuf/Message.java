package dev.warpline.importers.protobuf;

import static com.google.protobuf.WireFormat.WIRETYPE_FIXED32;
import static com.google.protobuf.WireFormat.WIRETYPE_FIXED64;
import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.commons.io.function.IOConsumer;

/** A small protobuf message, read by field number. Of a field that is given twice, the last counts. */
final class Message {
    private final byte[] bytes;

    /** Pairs of a tag and a value. The value of a string or a message is its offset above its length. */
    private long[] fields = new long[8];

    private int size;

    Message(byte[] bytes) throws IOException {
        this(bytes, 0, bytes.length);
    }

    private Message(byte[] bytes, int offset, int length) throws IOException {
        this.bytes = bytes;
        CodedInputStream in = CodedInputStream.newInstance(bytes, offset, length);
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            long value = valueAfter(tag, in);
            if (isDelimited(tag)) {
                long start = (long) offset + in.getTotalBytesRead();
                in.skipRawBytes(value >= 0 && value <= length ? (int) value : -1);
                value |= start << Integer.SIZE;
            }
            if (size == fields.length) {
                fields = Arrays.copyOf(fields, 2 * size);
            }
            fields[size++] = tag;
            fields[size++] = value;
        }
    }

    /** A number, or the length of what follows. */
    static long valueAfter(int tag, CodedInputStream in) throws IOException {
        return switch (WireFormat.getTagWireType(tag)) {
            case WIRETYPE_VARINT, WIRETYPE_LENGTH_DELIMITED -> in.readRawVarint64();
            case WIRETYPE_FIXED64 -> in.readFixed64();
            case WIRETYPE_FIXED32 -> in.readFixed32();
            default -> throw new InvalidProtocolBufferException("No such wire type");
        };
    }

    static boolean isDelimited(int tag) {
        return WireFormat.getTagWireType(tag) == WIRETYPE_LENGTH_DELIMITED;
    }

    boolean hasNumber(int field) {
        return find(field, false) >= 0;
    }

    /** Whether there is a string or a message. */
    boolean has(int field) {
        return find(field, true) >= 0;
    }

    long number(int field) {
        return number(field, 0);
    }

    long number(int field, long otherwise) {
        int at = find(field, false);
        return at < 0 ? otherwise : fields[at + 1];
    }

    double real(int field) {
        return Double.longBitsToDouble(number(field));
    }

    /** The first of a repeated number, packed or not. */
    long first(int field, int wireType, long otherwise) throws IOException {
        for (int at = 0; at < size; at += 2) {
            if (is(at, field, false)) {
                return fields[at + 1];
            }
            if (is(at, field, true) && length(at) > 0) {
                return valueAfter(wireType, CodedInputStream.newInstance(bytes, offset(at), length(at)));
            }
        }
        return otherwise;
    }

    /** Empty if it is missing. */
    String text(int field) {
        int at = find(field, true);
        return at < 0 ? "" : new String(bytes, offset(at), length(at), StandardCharsets.UTF_8);
    }

    InputStream stream(int field) {
        int at = find(field, true);
        return at < 0 ? InputStream.nullInputStream() : new ByteArrayInputStream(bytes, offset(at), length(at));
    }

    /** Empty if it is missing. */
    Message message(int field) throws IOException {
        int at = find(field, true);
        return at < 0 ? new Message(bytes, 0, 0) : new Message(bytes, offset(at), length(at));
    }

    void forEach(int field, IOConsumer<Message> action) throws IOException {
        for (int at = 0; at < size; at += 2) {
            if (is(at, field, true)) {
                action.accept(new Message(bytes, offset(at), length(at)));
            }
        }
    }

    private int find(int field, boolean delimited) {
        int at = size - 2;
        while (at >= 0 && !is(at, field, delimited)) {
            at -= 2;
        }
        return at;
    }

    private boolean is(int at, int field, boolean delimited) {
        int tag = (int) fields[at];
        return WireFormat.getTagFieldNumber(tag) == field && isDelimited(tag) == delimited;
    }

    private int offset(int at) {
        return (int) (fields[at + 1] >> Integer.SIZE);
    }

    private int length(int at) {
        return (int) fields[at + 1];
    }
}
