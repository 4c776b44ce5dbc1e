package dev.warpline.analysis;

/** The total length of intervals, with overlaps counted once. They must come in order of start. */
public final class Union {
    private long coveredUntil = Long.MIN_VALUE;
    private long length;

    public void add(long start, long end) {
        if (end > coveredUntil && end > start) {
            length += end - Math.max(start, coveredUntil);
            coveredUntil = end;
        }
    }

    public long length() {
        return length;
    }
}
