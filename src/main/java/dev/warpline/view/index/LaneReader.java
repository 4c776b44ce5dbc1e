package dev.warpline.view.index;

import com.google.protobuf.CodedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads one lane, for one thread. The cells that it hands out are reused: copy those to keep. */
public final class LaneReader {
    private static final Cell BLANK = new Cell();

    private final FileChannel file;
    private final Lane lane;
    /** One page of each level, since a walk goes through each from left to right. */
    private final Page[] pages;

    private long cellsRead;

    LaneReader(FileChannel file, Lane lane) {
        this.file = file;
        this.lane = lane;
        pages = IntStream.range(0, lane.levels().size()).mapToObj(Page::new).toArray(Page[]::new);
    }

    /**
     * What an interval looks like when a pixel is {@code pixelNs} wide: each event that is wider, and the others merged
     * by the pixel in which they start. At 0, every event comes by itself.
     */
    public void picture(long from, long to, long pixelNs, Consumer<Cell> cells) {
        Cell run = new Cell();
        walk(from, to, pixelNs == 0 ? -1 : pixelNs, cell -> {
            boolean narrow = pixelNs > 0 && cell.end - cell.start <= pixelNs;
            if (narrow && run.count > 0 && Math.floorDiv(cell.start, pixelNs) == Math.floorDiv(run.start, pixelNs)) {
                run.absorb(cell);
                return true;
            }
            if (run.count > 0) {
                cells.accept(run);
                run.count = 0;
            }
            if (narrow) {
                run.set(cell);
            } else {
                cells.accept(cell);
            }
            return true;
        });
        if (run.count > 0) {
            cells.accept(run);
        }
    }

    /** The same for the whole lane. */
    public void picture(long pixelNs, Consumer<Cell> cells) {
        picture(Long.MIN_VALUE, Long.MAX_VALUE, pixelNs, cells);
    }

    /** The events that touch an interval, in order, until the visitor says false. */
    public void events(long from, long to, Predicate<Cell> visitor) {
        walk(from, to, -1, visitor);
    }

    public Cell event(long position) {
        return pages[0].cell(position);
    }

    /** How many cells have been decoded: the measure of a request's work. */
    long cellsRead() {
        return cellsRead;
    }

    private void walk(long from, long to, long widest, Predicate<Cell> visitor) {
        int top = pages.length - 1;
        walk(top, 0, lane.levels().get(top).cells(), from, to, widest, visitor);
    }

    private boolean walk(int depth, long first, long count, long from, long to, long widest, Predicate<Cell> visitor) {
        for (long position = first; position < first + count; position++) {
            Cell cell = pages[depth].cell(position);
            if (cell.start > to) {
                return false;
            }
            boolean isWhole = depth == 0 || cell.end - cell.start <= widest;
            boolean goOn = cell.end < from
                    || (isWhole
                            ? visitor.test(cell)
                            : walk(depth - 1, cell.firstChild, cell.children, from, to, widest, visitor));
            if (!goOn) {
                return false;
            }
        }
        return true;
    }

    private ByteBuffer read(long offset, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(length);
        while (buffer.hasRemaining()) {
            if (file.read(buffer, offset + buffer.position()) < 0) {
                throw new EOFException("the viewer's index is cut short");
            }
        }
        return buffer;
    }

    /** Decodes a page only as far as it is asked for. */
    private final class Page {
        private final int depth;
        private final Cell[] cells = new Cell[Lane.PAGE_CELLS];
        private CodedInputStream bytes = CodedInputStream.newInstance(new byte[0]);
        private long number = -1;
        private int decoded;

        Page(int depth) {
            this.depth = depth;
        }

        Cell cell(long position) {
            try {
                if (position / Lane.PAGE_CELLS != number) {
                    load(position / Lane.PAGE_CELLS);
                }
                int wanted = (int) (position % Lane.PAGE_CELLS);
                for (; decoded <= wanted; decoded++) {
                    if (cells[decoded] == null) {
                        cells[decoded] = new Cell();
                    }
                    cells[decoded].read(bytes, decoded == 0 ? BLANK : cells[decoded - 1], depth == 0);
                    if (depth == 0) {
                        cells[decoded].complete(number * Lane.PAGE_CELLS + decoded, lane.readings());
                    }
                    cellsRead++;
                }
                return cells[wanted];
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private void load(long page) throws IOException {
            long place = read(lane.levels().get(depth).table() + Long.BYTES * page, Long.BYTES)
                    .getLong(0);
            int length = (int) place & (1 << Lane.Level.LENGTH_BITS) - 1;
            bytes = CodedInputStream.newInstance(
                    read(place >>> Lane.Level.LENGTH_BITS, length).array());
            number = page;
            decoded = 0;
        }
    }
}
