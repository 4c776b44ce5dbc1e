package dev.warpline.view.index;

import java.util.ArrayList;
import java.util.List;

/**
 * One row of the timeline, as a tree. Level 0 holds the events in order of start, and each cell of a higher level sums
 * up a few neighbours of the level below. A picture goes down only into cells that are wider than a pixel.
 */
public record Lane(boolean readings, long start, long end, List<Level> levels) {
    static final int PAGE_CELLS = 128;

    /** @param pages where each page lies in the file: its offset, shifted left, and its length */
    record Level(long cells, long[] pages) {
        static final int LENGTH_BITS = 16;
    }

    public long events() {
        return levels.getFirst().cells();
    }

    void write(Varints out) {
        out.put(readings ? 1 : 0).putSigned(start).putSigned(end).put(levels.size());
        for (Level level : levels) {
            out.put(level.cells).put(level.pages.length);
            long before = 0;
            for (long page : level.pages) {
                out.put(page - before);
                before = page;
            }
        }
    }

    static Lane read(Varints in) {
        boolean readings = in.get() != 0;
        long start = in.getSigned();
        long end = in.getSigned();
        List<Level> levels = new ArrayList<>();
        for (int left = in.getCount(); left > 0; left--) {
            long cells = in.get();
            long[] pages = new long[in.getCount()];
            for (int i = 0; i < pages.length; i++) {
                pages[i] = (i == 0 ? 0 : pages[i - 1]) + in.get();
            }
            levels.add(new Level(cells, pages));
        }
        return new Lane(readings, start, end, levels);
    }
}
