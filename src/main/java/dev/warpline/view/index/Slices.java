package dev.warpline.view.index;

import dev.warpline.analysis.graph.Order;

/**
 * The time that events of one style fill in each equal slice of the trace, summed over the devices.
 *
 * @param name one of the style's
 */
public record Slices(int name, long[] times) {
    public static final int COUNT = 240;

    public static long startOf(int slice, long length) {
        return length / COUNT * slice + length % COUNT * slice / COUNT;
    }

    /** Sums them as they are indexed. Times count from the start of the trace. */
    static final class Sum {
        final Slices slices;
        private final long length;
        private int slice;
        private long from;
        private long to;

        Sum(int name, long length) {
            slices = new Slices(name, new long[COUNT]);
            this.length = Math.max(1, length);
        }

        void add(long start, long end) {
            for (long time = Math.max(0, start); time < Math.min(end, length); time = to) {
                if (time < from || time >= to) {
                    moveTo(time);
                }
                slices.times[slice] += Math.min(end, to) - time;
            }
        }

        private void moveTo(long time) {
            slice = Order.firstAbove(this::startOf, 0, COUNT, time) - 1;
            from = startOf(slice);
            to = startOf(slice + 1);
        }

        private long startOf(int number) {
            return Slices.startOf(number, length);
        }
    }
}
