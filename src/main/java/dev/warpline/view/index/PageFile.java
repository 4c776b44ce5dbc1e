package dev.warpline.view.index;

import it.unimi.dsi.fastutil.longs.LongList;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** The file that all lanes append their pages to, from any thread. */
final class PageFile implements AutoCloseable {
    private static final ThreadLocal<ByteBuffer> BUFFERS = ThreadLocal.withInitial(CellPage::newBuffer);

    private final OutputStream out;
    private long length;

    PageFile(Path path) throws IOException {
        out = new BufferedOutputStream(Files.newOutputStream(path), 1 << 18);
    }

    /** Gives its place as {@link Lane.Level} lists it. */
    long append(CellPage page) {
        ByteBuffer bytes = BUFFERS.get().clear();
        page.write(bytes);
        return append(bytes, bytes.position()) << Lane.Level.LENGTH_BITS | bytes.position();
    }

    private synchronized long append(ByteBuffer bytes, int count) {
        try {
            out.write(bytes.array(), bytes.arrayOffset(), count);
            length += count;
            return length - count;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Gives the table's offset. */
    long appendTable(LongList places) {
        ByteBuffer table = ByteBuffer.allocate(Long.BYTES * places.size()).order(ByteOrder.LITTLE_ENDIAN);
        table.asLongBuffer().put(places.toLongArray());
        return append(table, table.capacity());
    }

    synchronized long length() {
        return length;
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
