package dev.warpline.importers;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A temporary file that is appended to, and read from any number of places at once. */
public final class SpillFile implements AutoCloseable {
    public final OutputStream out;
    private final FileChannel file;

    public SpillFile(Path folder) throws IOException {
        file = FileChannel.open(
                Files.createTempFile(folder, "spill", ""),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        out = new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16);
    }

    public InputStream from(long start) throws IOException {
        out.flush();
        return new InputStream() {
            private long position = start;

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                int count = file.read(ByteBuffer.wrap(into, offset, length), position);
                position += Math.max(count, 0);
                return count;
            }

            @Override
            public int read() throws IOException {
                byte[] one = readNBytes(1);
                return one.length == 0 ? -1 : one[0] & 0xff;
            }
        };
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
