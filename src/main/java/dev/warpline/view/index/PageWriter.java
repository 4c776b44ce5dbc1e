package dev.warpline.view.index;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The file that all lanes append their pages to. */
final class PageWriter implements AutoCloseable {
    private final OutputStream out;
    private long offset;

    PageWriter(Path file) throws IOException {
        out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 18);
    }

    /** Gives the page's place, as {@link Lane.Level} keeps it. */
    long append(byte[] page) {
        try {
            out.write(page);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        long place = offset << Lane.Level.LENGTH_BITS | page.length;
        offset += page.length;
        return place;
    }

    long size() {
        return offset;
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
