package dev.warpline.analysis.graph;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.function.IntToLongFunction;

/** Sorts and searches columns. An order lists row numbers. */
public final class Order {
    private Order() {}

    /** Stable, and close to linear on rows that are nearly in order, as a trace's are. */
    public static int[] by(long[] keys, int count) {
        int[] order = new int[count];
        for (int row = 0; row < count; row++) {
            order[row] = row;
        }
        sort(order, keys, 0, count);
        return order;
    }

    /** The same for a part of an order. */
    public static void sort(int[] order, long[] keys, int from, int to) {
        IntArrayList runs = IntArrayList.of(from);
        for (int place = from + 1; place < to; place++) {
            if (keys[order[place - 1]] > keys[order[place]]) {
                runs.add(place);
            }
        }
        runs.add(to);
        if (runs.size() > 2) {
            merge(order, new int[to - from], keys, runs.elements(), 0, runs.size() - 1);
        }
    }

    /** @param runs where each stretch that is in order starts */
    private static void merge(int[] order, int[] spare, long[] keys, int[] runs, int firstRun, int endRun) {
        if (endRun - firstRun < 2) {
            return;
        }
        int middleRun = (firstRun + endRun) >>> 1;
        merge(order, spare, keys, runs, firstRun, middleRun);
        merge(order, spare, keys, runs, middleRun, endRun);
        int from = runs[firstRun];
        int middle = runs[middleRun];
        int to = runs[endRun];
        long lowestRight = keys[order[middle]];
        if (keys[order[middle - 1]] <= lowestRight) {
            return;
        }
        int next = firstAbove(at -> keys[order[at]], from, middle, lowestRight);
        int waiting = middle - next;
        System.arraycopy(order, next, spare, 0, waiting);
        for (int left = 0, right = middle; left < waiting; next++) {
            order[next] = right < to && keys[order[right]] < keys[spare[left]] ? order[right++] : spare[left++];
        }
    }

    /** The first place whose value is above the limit, or {@code to}. The values must rise. */
    public static int firstAbove(IntToLongFunction values, int from, int to, long limit) {
        int low = from;
        for (int high = to; low < high; ) {
            int middle = (low + high) >>> 1;
            if (values.applyAsLong(middle) > limit) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** The same among the first values of an array, for searches that come nearly in order: it starts near the last. */
    public static int firstAboveNear(int near, long[] values, int count, long limit) {
        int from = near;
        int to = near;
        for (int stride = 1; to < count && values[to] <= limit; stride *= 2) {
            from = to + 1;
            to = Math.min(count, to + stride);
        }
        for (int stride = 1; from > 0 && values[from - 1] > limit; stride *= 2) {
            to = from - 1;
            from = Math.max(0, from - stride);
        }
        return from == to ? to : firstAbove(place -> values[place], from, to, limit);
    }

    /** Whether ordering would leave a column of this length as it is. */
    private static boolean keeps(int[] order, int length) {
        int place = 0;
        while (place < order.length && order[place] == place) {
            place++;
        }
        return place == length && order.length == length;
    }

    static long[] apply(int[] order, long[] column) {
        if (keeps(order, column.length)) {
            return column;
        }
        long[] ordered = new long[order.length];
        for (int place = 0; place < order.length; place++) {
            ordered[place] = column[order[place]];
        }
        return ordered;
    }

    static int[] apply(int[] order, int[] column) {
        if (keeps(order, column.length)) {
            return column;
        }
        int[] ordered = new int[order.length];
        for (int place = 0; place < order.length; place++) {
            ordered[place] = column[order[place]];
        }
        return ordered;
    }
}
