package dev.warpline.importers.rocm;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.trace.IdSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the HIP call that launched some work. Where HSA is traced too, work bears the id of an HSA call inside that HIP
 * call. Ids rise as calls begin, so it is the thread's last HIP call before that id. This costs two bits an id.
 */
final class HipCalls {

    private static final int MAX_THREADS_SEARCHED = 256;

    /** By thread. A call sets the second bit of its id if it is of a kind that launches, else the first. */
    private final Map<Long, IdSet> threads = new HashMap<>();

    void add(long thread, long id, boolean launches) {
        if (id > 0) {
            threads.computeIfAbsent(thread, _ -> new IdSet()).add(2 * id + (launches ? 1 : 0));
        }
    }

    /** The HIP call's id, or else the one given. With no thread named, only one thread may have a call that fits. */
    long launchOf(long thread, long id) {
        if (id <= 0 || (thread == NULL && threads.size() > MAX_THREADS_SEARCHED)) {
            return id;
        }
        long launch = NULL;
        for (long candidate : thread == NULL ? threads.keySet() : List.of(thread)) {
            IdSet calls = threads.get(candidate);
            long bit = calls == null ? 0 : calls.floor(2 * id + 1);
            boolean launches = bit % 2 == 1;
            if (bit / 2 == id || (launches && launch != NULL)) {
                return id;
            }
            launch = launches ? bit / 2 : launch;
        }
        return launch == NULL ? id : launch;
    }
}
