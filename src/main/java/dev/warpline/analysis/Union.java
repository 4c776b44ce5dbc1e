package dev.warpline.analysis;

/** The total length of intervals, with overlaps counted once. They must come in order of start. */
public final class Union {
    private long coveredUntil = Long.MIN_VALUE;
    private long length;

    public void add(long start, long end) {
        long from = Math.max(start, coveredUntil);
        coveredUntil = Math.max(from, end);
        length += coveredUntil - from;
    }

    public long length() {
        return length;
    }
}
