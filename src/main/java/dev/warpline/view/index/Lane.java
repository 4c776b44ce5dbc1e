package dev.warpline.view.index;

import java.util.List;

/**
 * One row of the timeline, as a tree. Level 0 holds the events in order of start, and each cell of a higher level sums
 * up a few neighbours of the level below. A picture goes down only into cells that are wider than a pixel.
 */
public record Lane(boolean readings, long start, long end, List<Level> levels) {
    /** @param table where the file lists the level's pages: for each a long with its offset, shifted left, and its length */
    record Level(long cells, long table) {
        static final int LENGTH_BITS = 16;
    }

    public long events() {
        return levels.getFirst().cells();
    }
}
