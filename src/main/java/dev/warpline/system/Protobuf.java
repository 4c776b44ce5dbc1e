package dev.warpline.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;

/** A protobuf message being built in memory: numbered fields, or bare values as in a packed field. */
public final class Protobuf {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final CodedOutputStream out = CodedOutputStream.newInstance(bytes, 64);

    public Protobuf number(int field, long value) {
        return write(() -> out.writeInt64(field, value));
    }

    public Protobuf fixed64(int field, long bits) {
        return write(() -> out.writeFixed64(field, bits));
    }

    /** As bytes, since {@code writeString} would log a warning for half a surrogate pair. */
    public Protobuf text(int field, String value) {
        return bytes(field, value.getBytes(UTF_8));
    }

    public Protobuf message(int field, Protobuf value) {
        return bytes(field, value.toArray());
    }

    public Protobuf bytes(int field, byte[] value) {
        return write(() -> out.writeByteArray(field, value));
    }

    public Protobuf put(long value) {
        return write(() -> out.writeUInt64NoTag(value));
    }

    public Protobuf putSigned(long value) {
        return write(() -> out.writeSInt64NoTag(value));
    }

    public Protobuf putText(String value) {
        return write(() -> out.writeByteArrayNoTag(value.getBytes(UTF_8)));
    }

    public boolean isEmpty() {
        return out.getTotalBytesWritten() == 0;
    }

    public byte[] toArray() {
        write(out::flush);
        return bytes.toByteArray();
    }

    private Protobuf write(IORunnable step) {
        Uncheck.run(step);
        return this;
    }
}
