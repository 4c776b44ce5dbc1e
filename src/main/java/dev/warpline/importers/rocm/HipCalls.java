package dev.warpline.importers.rocm;

import static dev.warpline.trace.Row.NULL;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Finds the HIP call that launched some work. Where HSA is traced too, work bears the id of an HSA call inside that HIP
 * call. Ids rise as calls begin, so it is the thread's last HIP call before that id. This costs two bits an id.
 */
final class HipCalls {
    private static final int PAGE_BITS = 12;
    private static final int IN_PAGE = (1 << PAGE_BITS) - 1;
    private static final int MAX_THREADS_SEARCHED = 256;

    /** By thread and page. A call sets the second bit of its id if it is of a kind that launches, else the first. */
    private final Map<Long, NavigableMap<Long, BitSet>> threads = new HashMap<>();

    void add(long thread, long id, boolean launches) {
        if (id > 0) {
            long bit = 2 * id + (launches ? 1 : 0);
            threads.computeIfAbsent(thread, _ -> new TreeMap<>())
                    .computeIfAbsent(bit >> PAGE_BITS, _ -> new BitSet())
                    .set((int) bit & IN_PAGE);
        }
    }

    /** The HIP call's id, or else the one given. With no thread named, only one thread may have a call that fits. */
    long launchOf(long thread, long id) {
        if (id <= 0 || (thread == NULL && threads.size() > MAX_THREADS_SEARCHED)) {
            return id;
        }
        long launch = NULL;
        for (long candidate : thread == NULL ? threads.keySet() : List.of(thread)) {
            long bit = lastBit(candidate, 2 * id + 1);
            boolean launches = bit % 2 == 1;
            if (bit / 2 == id || (launches && launch != NULL)) {
                return id;
            }
            launch = launches ? bit / 2 : launch;
        }
        return launch == NULL ? id : launch;
    }

    /** 0 if the thread has none up to this one. */
    private long lastBit(long thread, long upTo) {
        NavigableMap<Long, BitSet> pages = threads.get(thread);
        long first = upTo >> PAGE_BITS;
        Map.Entry<Long, BitSet> page = pages == null ? null : pages.floorEntry(first);
        for (; pages != null && page != null; page = pages.lowerEntry(page.getKey())) {
            int bit = page.getValue().previousSetBit(page.getKey() == first ? (int) upTo & IN_PAGE : IN_PAGE);
            if (bit >= 0) {
                return page.getKey() << PAGE_BITS | bit;
            }
        }
        return 0;
    }
}
