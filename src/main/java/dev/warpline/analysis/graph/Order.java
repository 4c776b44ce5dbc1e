package dev.warpline.analysis.graph;

import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Sorts and searches columns. An order lists row numbers. */
public final class Order {
    private Order() {}

    /** Stable, and close to linear on rows that are nearly in order, as a trace's are. */
    public static int[] by(long[] keys, int count) {
        int[] order = new int[count];
        Arrays.setAll(order, row -> row);
        int sorted = 1;
        while (sorted < count && keys[sorted - 1] <= keys[sorted]) {
            sorted++;
        }
        if (sorted < count) {
            sort(order, new int[count / 2 + 1], keys, 0, count);
        }
        return order;
    }

    private static void sort(int[] order, int[] spare, long[] keys, int from, int to) {
        if (to - from < 2) {
            return;
        }
        int middle = (from + to) >>> 1;
        sort(order, spare, keys, from, middle);
        sort(order, spare, keys, middle, to);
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
        Arrays.setAll(ordered, place -> column[order[place]]);
        return ordered;
    }

    static int[] apply(int[] order, int[] column) {
        if (keeps(order, column.length)) {
            return column;
        }
        int[] ordered = new int[order.length];
        Arrays.setAll(ordered, place -> column[order[place]]);
        return ordered;
    }
}
