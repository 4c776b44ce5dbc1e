package dev.warpline.view.index;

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
    private final FileChannel file;
    private final Lane lane;
    /** One page of each level, since a walk goes through each from left to right. */
    private final LevelReader[] levels;

    private final ByteBuffer buffer = CellPage.newBuffer();
    private long cellsRead;

    LaneReader(FileChannel file, Lane lane) {
        this.file = file;
        this.lane = lane;
        levels = IntStream.range(0, lane.levels().size())
                .mapToObj(LevelReader::new)
                .toArray(LevelReader[]::new);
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
        return levels[0].cell(position);
    }

    /** How many cells have been looked at: the measure of a request's work. */
    long cellsRead() {
        return cellsRead;
    }

    private void walk(long from, long to, long widest, Predicate<Cell> visitor) {
        int top = levels.length - 1;
        walk(top, 0, lane.levels().get(top).cells(), from, to, widest, visitor);
    }

    private boolean walk(int depth, long first, long count, long from, long to, long widest, Predicate<Cell> visitor) {
        for (long position = first; position < first + count; position++) {
            Cell cell = levels[depth].cell(position);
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
        buffer.clear().limit(length);
        while (buffer.hasRemaining()) {
            if (file.read(buffer, offset + buffer.position()) < 0) {
                throw new EOFException("the viewer's index is cut short");
            }
        }
        return buffer.clear();
    }

    private final class LevelReader {
        private final Lane.Level level;
        private final CellPage page;
        private final Cell[] cells = new Cell[CellPage.MAX_CELLS];

        LevelReader(int depth) {
            level = lane.levels().get(depth);
            page = new CellPage(depth == 0, lane.readings());
        }

        Cell cell(long position) {
            if (position < page.first() || position >= page.first() + page.size()) {
                load(position / CellPage.MAX_CELLS);
            }
            int place = (int) (position - page.first());
            if (cells[place] == null) {
                cells[place] = new Cell();
            }
            cellsRead++;
            return page.get(place, cells[place]);
        }

        private void load(long number) {
            try {
                long place =
                        read(level.table() + Long.BYTES * number, Long.BYTES).getLong();
                int length = (int) place & (1 << Lane.Level.LENGTH_BITS) - 1;
                long first = number * CellPage.MAX_CELLS;
                int count = (int) Math.min(CellPage.MAX_CELLS, level.cells() - first);
                page.read(read(place >>> Lane.Level.LENGTH_BITS, length), first, count);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
