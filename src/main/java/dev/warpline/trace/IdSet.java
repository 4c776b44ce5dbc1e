package dev.warpline.trace;

import java.util.BitSet;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of ids that mostly lie close together, at one bit each. */
public final class IdSet {
    private static final int PAGE_BITS = 12;
    private static final int IN_PAGE = (1 << PAGE_BITS) - 1;

    private final NavigableMap<Long, BitSet> pages = new TreeMap<>();

    public void add(long id) {
        pages.computeIfAbsent(id >> PAGE_BITS, _ -> new BitSet()).set((int) id & IN_PAGE);
    }

    public boolean contains(long id) {
        BitSet page = pages.get(id >> PAGE_BITS);
        return page != null && page.get((int) id & IN_PAGE);
    }

    public boolean isEmpty() {
        return pages.isEmpty();
    }

    /** The highest that is not above this one, or 0. */
    public long floor(long id) {
        long first = id >> PAGE_BITS;
        for (var page = pages.floorEntry(first); page != null; page = pages.lowerEntry(page.getKey())) {
            int bit = page.getValue().previousSetBit(page.getKey() == first ? (int) id & IN_PAGE : IN_PAGE);
            if (bit >= 0) {
                return page.getKey() << PAGE_BITS | bit;
            }
        }
        return 0;
    }
}
