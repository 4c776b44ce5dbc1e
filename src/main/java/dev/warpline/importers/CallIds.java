package dev.warpline.importers;

import dev.warpline.trace.Call;
import dev.warpline.trace.IdSet;
import dev.warpline.trace.Row;

/** Gives calls their ids. An id follows from the vendor's correlation id, so finding it again costs one bit a call. */
public final class CallIds {
    private static final int PROCESS_SHIFT = 33;

    private final IdSet taken = new IdSet();
    private long lastUncorrelated;

    /** The later files of a folder count far above the ids that follow from correlations. */
    void startFile(long firstId) {
        lastUncorrelated = firstId == 0 ? 0 : firstId + (1L << 62);
    }

    /** Of calls that share a correlation id, the first is the one that {@link #find} gives. */
    long assign(long process, long correlation) {
        if (!fits(correlation) || find(process, correlation) != Row.NULL) {
            return ++lastUncorrelated;
        }
        long id = process << PROCESS_SHIFT | correlation;
        taken.add(id);
        return id;
    }

    long find(long process, long correlation) {
        long id = process << PROCESS_SHIFT | correlation;
        return fits(correlation) && taken.contains(id) ? id : Row.NULL;
    }

    /** Whether this is the call that work with its correlation id is linked to. */
    public static boolean followsCorrelation(Call call) {
        return fits(call.correlation) && call.callId == (call.process << PROCESS_SHIFT | call.correlation);
    }

    private static boolean fits(long correlation) {
        return correlation > 0 && correlation < 1L << PROCESS_SHIFT;
    }
}
