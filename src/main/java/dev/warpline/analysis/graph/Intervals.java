package dev.warpline.analysis.graph;

import java.util.Arrays;

/** A union of intervals, which tells how much of any stretch it covers. They must come in order of start. */
public final class Intervals {
    private long[] starts;
    /** The length of all intervals up to and including this one. */
    private long[] totals;

    private int count;
    /** Searches mostly come in order of time. It is only a guess, so threads may share it. */
    private int found;

    public Intervals() {
        this(0);
    }

    public Intervals(int expected) {
        starts = new long[Math.max(8, expected)];
        totals = new long[starts.length];
    }

    public void add(long start, long end) {
        if (end <= start) {
            return;
        }
        if (count > 0 && start <= end(count - 1)) {
            totals[count - 1] += Math.max(0, end - end(count - 1));
            return;
        }
        if (count == starts.length) {
            starts = Arrays.copyOf(starts, count + count / 2);
            totals = Arrays.copyOf(totals, starts.length);
        }
        starts[count] = start;
        totals[count] = length() + end - start;
        count++;
    }

    public int count() {
        return count;
    }

    public long start(int index) {
        return starts[index];
    }

    public long end(int index) {
        return starts[index] + totals[index] - (index == 0 ? 0 : totals[index - 1]);
    }

    public long length() {
        return count == 0 ? 0 : totals[count - 1];
    }

    /** The first interval that ends after the time, or {@link #count}. */
    public int firstAfter(long time) {
        int next = Order.firstAboveNear(found, starts, count, time);
        found = next;
        return next > 0 && end(next - 1) > time ? next - 1 : next;
    }

    public long within(long from, long to) {
        return to <= from ? 0 : before(to) - before(from);
    }

    /** Takes the pieces of a span. */
    @FunctionalInterface
    public interface Pieces {
        void accept(long from, long to, boolean covered);
    }

    /** Tiles a span, in order. */
    public void split(long from, long to, Pieces pieces) {
        long reached = from;
        for (int i = firstAfter(from); i < count && starts[i] < to && reached < to; i++) {
            long start = Math.max(from, starts[i]);
            if (start > reached) {
                pieces.accept(reached, start, false);
            }
            reached = Math.min(to, end(i));
            pieces.accept(start, reached, true);
        }
        if (reached < to) {
            pieces.accept(reached, to, false);
        }
    }

    public long sharedWith(Intervals other) {
        long shared = 0;
        for (int mine = 0, theirs = 0; mine < count && theirs < other.count; ) {
            shared += Math.max(0, Math.min(end(mine), other.end(theirs)) - Math.max(start(mine), other.start(theirs)));
            if (end(mine) < other.end(theirs)) {
                mine++;
            } else {
                theirs++;
            }
        }
        return shared;
    }

    private long before(long time) {
        int index = firstAfter(time);
        return index == count ? length() : totals[index] - (end(index) - Math.max(time, starts[index]));
    }
}
