package dev.warpline.view.index;

import dev.warpline.store.parquet.Bytes;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a lane's tree in one pass, holding one page of each level. Events must come in order of start. */
final class LaneWriter {
    private static final int MIN_CHILDREN = 4;
    private static final int MAX_CHILDREN = 12;
    /** A power of two above {@link #MAX_CHILDREN}. */
    private static final int RING = 16;

    private static final Cell BLANK = new Cell();

    private final PageFile file;
    private final boolean readings;
    private final LevelWriter events = new LevelWriter();
    private long start = Long.MAX_VALUE;
    private long end = Long.MIN_VALUE;

    LaneWriter(PageFile file, boolean readings) {
        this.file = file;
        this.readings = readings;
    }

    void add(long from, long to, int name, int flags, long id) {
        Cell event = events.at(events.cells);
        event.start = from;
        event.end = Math.max(from, to);
        event.name = name;
        event.flags = flags;
        event.id = id;
        event.complete(events.cells, readings);
        start = Math.min(start, from);
        end = Math.max(end, event.end);
        addNextOf(events);
    }

    private static void addNextOf(LevelWriter lowest) {
        for (LevelWriter level = lowest; level.addNext(); ) {
            level = level.promote(level.widestGap());
        }
    }

    /** The latest end so far. */
    long end() {
        return end;
    }

    Lane finish() throws IOException {
        List<Lane.Level> done = new ArrayList<>();
        for (LevelWriter level = events; level != null; level = level.above) {
            if (level.above != null) {
                addNextOf(level.promote((int) (level.cells - level.orphan)));
            }
            if (level.cells % Lane.PAGE_CELLS != 0) {
                level.endPage();
            }
            done.add(new Lane.Level(level.cells, file.appendTable(level.pages)));
        }
        return new Lane(readings, start, end, done);
    }

    private final class LevelWriter {
        private final LongArrayList pages = new LongArrayList();
        private final Bytes page = new Bytes();
        /** The latest cells. Each is filled in where it lies, and never copied. */
        private final Cell[] ring = new Cell[RING];

        private @Nullable LevelWriter above;
        private long cells;
        /** The first cell that has no parent yet. */
        private long orphan;

        LevelWriter() {
            Arrays.setAll(ring, _ -> new Cell());
        }

        Cell at(long position) {
            return ring[(int) position & RING - 1];
        }

        /** Writes the cell that has been filled in, and tells whether a parent is due. */
        boolean addNext() {
            at(cells).write(page, cells % Lane.PAGE_CELLS == 0 ? BLANK : at(cells - 1), this == events);
            if (++cells % Lane.PAGE_CELLS == 0) {
                endPage();
            }
            return cells - orphan > MAX_CHILDREN;
        }

        /** A parent that spanned a visible gap would have to be opened in every picture. */
        int widestGap() {
            int best = MAX_CHILDREN;
            long widest = Long.MIN_VALUE;
            for (int cut = MAX_CHILDREN; cut >= MIN_CHILDREN; cut--) {
                long gap = at(orphan + cut).start - at(orphan + cut - 1).end;
                best = gap > widest ? cut : best;
                widest = Math.max(widest, gap);
            }
            return best;
        }

        /** Fills in the next cell of the level above, and returns that level. */
        LevelWriter promote(int children) {
            above = above != null ? above : new LevelWriter();
            Cell parent = above.at(above.cells).set(at(orphan));
            for (int i = 1; i < children; i++) {
                parent.absorb(at(orphan + i));
            }
            parent.firstChild = orphan;
            parent.children = children;
            orphan += children;
            return above;
        }

        void endPage() {
            pages.add(file.append(page));
        }
    }
}
