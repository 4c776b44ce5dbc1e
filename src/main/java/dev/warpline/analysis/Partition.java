package dev.warpline.analysis;

import java.util.Arrays;

/**
 * Splits a span among ranked causes: each moment goes to the lowest-numbered cause that covers it, and to the last
 * cause if none does. Intervals must come in order of start.
 */
final class Partition {
    private final long[] coveredUntil;
    private final long[] totals;
    private final long end;
    private long now;

    Partition(int causes, Span span) {
        coveredUntil = new long[causes];
        totals = new long[causes];
        Arrays.fill(coveredUntil, Long.MIN_VALUE);
        coveredUntil[causes - 1] = Long.MAX_VALUE;
        now = span.start();
        end = span.end();
    }

    void add(int cause, long from, long to) {
        advance(Math.min(from, end));
        coveredUntil[cause] = Math.max(coveredUntil[cause], to);
    }

    long[] finish() {
        advance(end);
        return totals;
    }

    private void advance(long target) {
        for (int cause = 0; now < target; cause++) {
            long reached = Math.min(target, coveredUntil[cause]);
            if (reached > now) {
                totals[cause] += reached - now;
                now = reached;
            }
        }
    }
}
