package dev.warpline.analysis.graph;

import java.util.Arrays;

/** Numbers keys from 0 in the order in which they first come, with no object per key. */
public final class Numbering {
    private long[] keys = new long[8];
    /** A key's number plus one, by open addressing. */
    private int[] slots = new int[32];

    private int size;

    /** One key for two. */
    public static long pair(long first, long second) {
        long mixed = first * 0x9e3779b97f4a7c15L;
        return (mixed ^ (mixed >>> 29)) * 0xbf58476d1ce4e5b9L + second;
    }

    public int number(long key) {
        int slot = slotOf(key);
        if (slots[slot] == 0) {
            if (size == keys.length) {
                grow();
                slot = slotOf(key);
            }
            keys[size++] = key;
            slots[slot] = size;
        }
        return slots[slot] - 1;
    }

    /** -1 for a key that never came. */
    public int find(long key) {
        return slots[slotOf(key)] - 1;
    }

    public int size() {
        return size;
    }

    private int slotOf(long key) {
        int slot = (int) ((key * 0x9e3779b97f4a7c15L) >>> Long.numberOfLeadingZeros(slots.length - 1));
        while (slots[slot] != 0 && keys[slots[slot] - 1] != key) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private void grow() {
        keys = Arrays.copyOf(keys, size * 2);
        slots = new int[slots.length * 2];
        for (int i = 0; i < size; i++) {
            slots[slotOf(keys[i])] = i + 1;
        }
    }
}
