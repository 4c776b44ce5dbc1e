package dev.warpline.importers.protobuf;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import dev.warpline.importers.Damage;
import dev.warpline.importers.Limits;
import dev.warpline.system.Problem;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.BiConsumer;
import org.apache.commons.io.function.IORunnable;

/** A protobuf message of any size, read a field at a time. Damage costs the smallest part that holds it. */
final class MessageStream implements AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final long NO_END = Long.MAX_VALUE;

    private final InputStream bytes;
    private final CodedInputStream in;
    private final String file;
    private final BiConsumer<Damage, String> losses;
    private long counted;
    private long fieldStart;
    private long fieldEnd;
    private int tag;
    private long value;
    private String firstDamage = "";

    /** @param losses hears of each kind of damage, with its place */
    MessageStream(InputStream bytes, String file, BiConsumer<Damage, String> losses) {
        this.bytes = bytes;
        this.file = file;
        this.losses = losses;
        in = CodedInputStream.newInstance(bytes, BUFFER_BYTES);
    }

    /** Runs the visitor at each field of the outermost message. */
    void readAll(IORunnable visitor) throws IOException {
        try {
            readUpTo(NO_END, visitor);
        } catch (EOFException e) {
            lose(Damage.CUT_SHORT);
        }
    }

    /** Runs the visitor at each field of the message that is the current field. False if some could not be found. */
    boolean readInside(IORunnable visitor) throws IOException {
        long end = fieldEnd;
        fieldEnd = position();
        boolean whole = readUpTo(end, visitor);
        fieldEnd = end;
        return whole;
    }

    /** Goes to the field that another reader of the same bytes is at. */
    void catchUp(MessageStream other) throws IOException {
        skipTo(other.position());
        fieldEnd = other.fieldEnd;
    }

    /** The field's number, which is negative unless it holds a string or a message. */
    int field() {
        return Message.isDelimited(tag) ? WireFormat.getTagFieldNumber(tag) : -WireFormat.getTagFieldNumber(tag);
    }

    long number() {
        return value;
    }

    String text() throws IOException {
        return new String(content(), StandardCharsets.UTF_8);
    }

    Message message() throws IOException {
        return new Message(content());
    }

    long position() {
        return counted + in.getTotalBytesRead();
    }

    void lose(Damage kind) {
        if (firstDamage.isEmpty()) {
            firstDamage =
                    (kind == Damage.CUT_SHORT ? "cut short in" : "damaged in") + " the record at byte " + fieldStart;
        }
        losses.accept(kind, "byte " + fieldStart);
    }

    /** For a file that gave no event. */
    void refuseIfDamaged() {
        if (!firstDamage.isEmpty()) {
            throw new Problem(
                    file + " is " + firstDamage + ", and holds no event that can be read.",
                    "Check that the profiler finished writing it, and copy it again in binary mode.");
        }
    }

    @Override
    public void close() throws IOException {
        bytes.close();
    }

    private boolean readUpTo(long end, IORunnable visitor) throws IOException {
        while (true) {
            skipTo(fieldEnd);
            if (position() == end || (end == NO_END && in.isAtEnd())) {
                return true;
            }
            if (!next(end)) {
                lose(end == NO_END ? Damage.BROKEN_OFF : Damage.BAD_RECORD);
                return false;
            }
            try {
                visitor.run();
            } catch (InvalidProtocolBufferException e) {
                lose(Damage.BAD_RECORD);
            }
        }
    }

    private boolean next(long end) throws IOException {
        fieldStart = position();
        try {
            tag = in.readTag();
            value = Message.valueAfter(tag, in);
        } catch (InvalidProtocolBufferException e) {
            if (in.isAtEnd()) {
                throw new EOFException();
            }
            return false;
        }
        long length = Message.isDelimited(tag) ? value : 0;
        fieldEnd = position() + length;
        return length >= 0 && length <= end - position();
    }

    private byte[] content() throws IOException {
        if (value > Limits.TEXT_BYTES) {
            // A length that the file does not hold is damage.
            skipTo(fieldEnd);
            throw new Problem(
                    file + ": the record at byte " + fieldStart + " is longer than " + (Limits.TEXT_BYTES >> 20)
                            + " MiB, which is the limit.",
                    "Check that the file is a trace, and was copied in binary mode.");
        }
        return take((int) value);
    }

    /** By reading, since a file lets one skip past its end. */
    private void skipTo(long target) throws IOException {
        while (position() < target) {
            take((int) Math.min(target - position(), BUFFER_BYTES));
        }
    }

    private byte[] take(int count) throws IOException {
        // The library counts in an int.
        counted = position();
        in.resetSizeCounter();
        try {
            return in.readRawBytes(count);
        } catch (InvalidProtocolBufferException e) {
            throw new EOFException();
        }
    }
}
