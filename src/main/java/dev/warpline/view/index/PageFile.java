package dev.warpline.view.index;

import dev.warpline.store.parquet.Bytes;
import it.unimi.dsi.fastutil.longs.LongList;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** The file that all lanes append their pages to, from any thread. */
final class PageFile implements AutoCloseable {
    private final OutputStream out;
    private long length;

    PageFile(Path path) throws IOException {
        out = new BufferedOutputStream(Files.newOutputStream(path), 1 << 18);
    }

    /** Empties the page, and gives its place as {@link Lane.Level} lists it. */
    synchronized long append(Bytes page) {
        try {
            long offset = length;
            length += page.drainTo(out);
            return offset << Lane.Level.LENGTH_BITS | length - offset;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Gives the table's offset. */
    synchronized long appendTable(LongList places) throws IOException {
        ByteBuffer table = ByteBuffer.allocate(Long.BYTES * places.size());
        table.asLongBuffer().put(places.toLongArray());
        out.write(table.array());
        length += table.capacity();
        return length - table.capacity();
    }

    synchronized long length() {
        return length;
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
