package dev.warpline.view.index;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a lane's tree in one pass, holding one page of each level. Events must come in order of start. */
final class LaneWriter {
    private static final int MIN_CHILDREN = 4;
    private static final int MAX_CHILDREN = 12;

    private final PageFile file;
    private final boolean readings;
    private final LevelWriter events;
    private long start = Long.MAX_VALUE;
    private long end = Long.MIN_VALUE;

    LaneWriter(PageFile file, boolean readings) {
        this.file = file;
        this.readings = readings;
        events = new LevelWriter(true);
    }

    void add(long from, long to, int name, int flags, long id) {
        start = Math.min(start, from);
        end = Math.max(end, Math.max(from, to));
        events.page.add(from, Math.max(from, to), name, flags, id);
        if (events.page.size() == CellPage.MAX_CELLS) {
            events.endPage();
        }
    }

    /** The latest end so far. */
    long end() {
        return end;
    }

    Lane finish() {
        List<Lane.Level> done = new ArrayList<>();
        for (LevelWriter level = events; level != null; level = level.above) {
            if (level.page.size() > 0) {
                level.endPage();
            }
            done.add(new Lane.Level(level.page.first(), file.appendTable(level.pages)));
        }
        return new Lane(readings, start, end, done);
    }

    private final class LevelWriter {
        private final LongArrayList pages = new LongArrayList();
        private final CellPage page;
        private @Nullable LevelWriter above;

        LevelWriter(boolean holdsEvents) {
            page = new CellPage(holdsEvents, readings);
        }

        /** Writes it, and gives its cells parents, unless they are the few at the top. */
        void endPage() {
            pages.add(file.append(page));
            if (above == null && page.size() > MAX_CHILDREN) {
                above = new LevelWriter(false);
            }
            Cell parent = new Cell();
            for (int from = 0; above != null && from < page.size(); ) {
                int to = page.size() - from <= MAX_CHILDREN ? page.size() : widestGapAfter(from);
                above.page.add(page.parentOf(from, to, parent));
                if (above.page.size() == CellPage.MAX_CELLS) {
                    above.endPage();
                }
                from = to;
            }
            page.turn();
        }

        /** A parent that spanned a visible gap would have to be opened in every picture. */
        private int widestGapAfter(int from) {
            int best = from + MAX_CHILDREN;
            long widest = Long.MIN_VALUE;
            for (int children = MAX_CHILDREN; children >= MIN_CHILDREN; children--) {
                long gap = page.gapBefore(from + children);
                best = gap > widest ? from + children : best;
                widest = Math.max(widest, gap);
            }
            return best;
        }
    }
}
