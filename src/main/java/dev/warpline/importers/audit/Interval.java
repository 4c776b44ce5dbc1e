package dev.warpline.importers.audit;

/** From one time to another, both included. */
public record Interval(long from, long to) {
    static final Interval ALWAYS = new Interval(Long.MIN_VALUE, Long.MAX_VALUE);

    /** Keeps a margin from overflowing any time that an import accepts. */
    private static final double MAX_MARGIN = 0x1p61;

    boolean holds(long ns) {
        return ns >= from && ns <= to;
    }

    boolean meets(Interval other) {
        return from <= other.to && other.from <= to;
    }

    long length() {
        return to - from;
    }

    public Interval union(Interval other) {
        return new Interval(Math.min(from, other.from), Math.max(to, other.to));
    }

    Interval intersection(Interval other) {
        return new Interval(Math.max(from, other.from), Math.min(to, other.to));
    }

    /** On both sides, by so many times its length, and at least by {@code minNs}. */
    Interval widened(int lengths, long minNs) {
        long margin = Math.max(minNs, (long) Math.min(MAX_MARGIN, (double) length() * lengths));
        return new Interval(from - margin, to + margin);
    }
}
