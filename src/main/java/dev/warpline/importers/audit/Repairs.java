package dev.warpline.importers.audit;

import dev.warpline.trace.GpuOp;
import dev.warpline.trace.IdSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The times of a file that can't be right, for its second reading. Operations have the same ids in both. */
public final class Repairs {
    private final Map<Long, Interval> hostBounds = new HashMap<>();
    private final Map<List<Long>, Long> shifts = new HashMap<>();
    private final IdSet falseStarts = new IdSet();
    private final IdSet falseEnds = new IdSet();

    public boolean areNeeded() {
        return !(hostBounds.isEmpty() && shifts.isEmpty() && falseStarts.isEmpty() && falseEnds.isEmpty());
    }

    /** Whether a record of the host can have this time. */
    public boolean allows(long process, long ns) {
        return hostBounds.isEmpty()
                || hostBounds.getOrDefault(process, Interval.ALWAYS).holds(ns);
    }

    /** What to add to the operation's times, to put them on the host's clock. */
    public long shiftOf(GpuOp op) {
        return shifts.isEmpty() ? 0 : shifts.getOrDefault(List.of(op.process, op.device), 0L);
    }

    public boolean hasFalseStart(GpuOp op) {
        return falseStarts.contains(op.opId);
    }

    public boolean hasFalseEnd(GpuOp op) {
        return falseEnds.contains(op.opId);
    }

    void bound(long process, Interval bounds) {
        hostBounds.put(process, bounds);
    }

    void shift(long process, long device, long ns) {
        shifts.put(List.of(process, device), ns);
    }

    void rejectStart(long opId) {
        falseStarts.add(opId);
    }

    void rejectEnd(long opId) {
        falseEnds.add(opId);
    }
}
