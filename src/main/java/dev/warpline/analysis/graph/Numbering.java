package dev.warpline.analysis.graph;

import it.unimi.dsi.fastutil.Hash;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;

/** Numbers keys from 0 in the order in which they first come, with no object per key. */
public final class Numbering {
    /** Sparse, since a search that meets another key costs several that do not. */
    private final Long2IntOpenHashMap numbers =
            new Long2IntOpenHashMap(Hash.DEFAULT_INITIAL_SIZE, Hash.VERY_FAST_LOAD_FACTOR);

    /** As sparse, for a map that is searched for each event. */
    public static <T> Long2ObjectMap<T> sparseMap() {
        return new Long2ObjectOpenHashMap<>(Hash.DEFAULT_INITIAL_SIZE, Hash.VERY_FAST_LOAD_FACTOR);
    }

    /** One key for two. */
    public static long pair(long first, long second) {
        long mixed = first * 0x9e3779b97f4a7c15L;
        return (mixed ^ (mixed >>> 29)) * 0xbf58476d1ce4e5b9L + second;
    }

    public int number(long key) {
        int known = find(key);
        if (known < 0) {
            numbers.put(key, size());
        }
        return known < 0 ? size() - 1 : known;
    }

    /** -1 for a key that never came. */
    public int find(long key) {
        return numbers.getOrDefault(key, -1);
    }

    public int size() {
        return numbers.size();
    }
}
