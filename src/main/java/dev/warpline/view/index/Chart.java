package dev.warpline.view.index;

import dev.warpline.view.index.IndexWriter.TrackWriter;
import java.util.Arrays;
import java.util.List;

/** Draws a run of stacks as nested boxes, joining neighbours as far down as they agree. */
final class Chart {
    /** In place of a name, for a stretch with no box. */
    static final int NOTHING = -1;

    private final TrackWriter track;
    /** By depth. They are reused, since a chart may get a hundred million boxes. */
    private Box[] boxes = {};

    private int open;
    private long until = Long.MIN_VALUE;

    /**
     * One level of a stack.
     *
     * @param instance keeps neighbours of one name apart
     */
    record Level(int name, long instance) {}

    private static final class Box {
        int name;
        long instance;
        long start;
        long id;
    }

    Chart(TrackWriter track) {
        this.track = track;
    }

    /** Where the last stack ended. */
    long until() {
        return until;
    }

    /** @param follows whether it may be joined to the stack before it */
    void add(long start, long end, List<Level> levels, long id, boolean follows) {
        int same = 0;
        while (follows && same < Math.min(levels.size(), open) && isOpen(same, levels.get(same))) {
            same++;
        }
        closeFrom(same);
        while (open < levels.size()) {
            open(levels.get(open).name, levels.get(open).instance, start, id);
        }
        reach(end);
    }

    /** The same for a chart that has one level. */
    void add(long start, long end, int name, long id, boolean follows) {
        if (!follows || open == 0 || boxes[0].name != name) {
            closeFrom(0);
            if (name != NOTHING) {
                open(name, 0, start, id);
            }
        }
        reach(end);
    }

    /** The last stack goes on. */
    void reach(long end) {
        until = Math.max(until, end);
    }

    void close() {
        closeFrom(0);
    }

    private boolean isOpen(int depth, Level level) {
        return boxes[depth].name == level.name && boxes[depth].instance == level.instance;
    }

    private void open(int name, long instance, long start, long id) {
        if (open == boxes.length) {
            boxes = Arrays.copyOf(boxes, open + 1);
            boxes[open] = new Box();
        }
        Box box = boxes[open++];
        box.name = name;
        box.instance = instance;
        box.start = Math.max(start, until);
        box.id = id;
    }

    private void closeFrom(int depth) {
        while (open > depth) {
            Box last = boxes[--open];
            track.addTo(open, last.start, until, last.name, 0, last.id);
        }
    }
}
