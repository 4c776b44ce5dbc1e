package dev.warpline.analysis.graph;

import java.util.Arrays;

/** A growing list of ints. */
public final class IntList {
    private int[] values;
    private int size;

    public IntList() {
        this(0);
    }

    public IntList(int expected) {
        values = new int[Math.max(8, expected)];
    }

    public void add(int value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, size + size / 2);
        }
        values[size++] = value;
    }

    public int get(int index) {
        return values[index];
    }

    public int size() {
        return size;
    }

    public void clear() {
        size = 0;
    }
}
