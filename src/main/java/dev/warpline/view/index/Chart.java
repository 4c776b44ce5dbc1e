package dev.warpline.view.index;

import dev.warpline.view.index.IndexWriter.TrackWriter;
import java.util.ArrayList;
import java.util.List;

/** Draws a run of stacks as nested boxes, joining neighbours as far down as they agree. */
final class Chart {
    private final TrackWriter track;
    private final List<Open> open = new ArrayList<>();
    private long until = Long.MIN_VALUE;

    /**
     * One level of a stack.
     *
     * @param instance keeps neighbours of one name apart
     */
    record Level(int name, long instance) {}

    private record Open(Level level, long start, long id) {}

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
        while (follows
                && same < Math.min(levels.size(), open.size())
                && open.get(same).level.equals(levels.get(same))) {
            same++;
        }
        closeFrom(same);
        for (int depth = same; depth < levels.size(); depth++) {
            open.add(new Open(levels.get(depth), Math.max(start, until), id));
        }
        until = Math.max(until, end);
    }

    void close() {
        closeFrom(0);
    }

    private void closeFrom(int depth) {
        while (open.size() > depth) {
            Open last = open.removeLast();
            track.addTo(open.size(), last.start, until, last.level.name, 0, last.id);
        }
    }
}
