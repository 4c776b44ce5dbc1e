package dev.warpline.analysis.graph;

import java.util.BitSet;

/** How a program would differ from the one that was traced. A new one changes nothing. */
public final class Change {
    /** Gives a call or an operation another length of time. */
    @FunctionalInterface
    public interface Retiming {
        long of(int row, long nanoseconds);
    }

    /** Calls that are not made, and so launch nothing. */
    public final BitSet droppedCalls = new BitSet();

    /** Calls that return as soon as any launch does. */
    public final BitSet unblockedCalls = new BitSet();

    /** Operations that start as soon as their stream and their engine are free, whatever delayed them before. */
    public final BitSet rescheduledOps = new BitSet();

    /** Operations that no longer follow the one before them in their stream. They should be rescheduled too. */
    public final BitSet detachedOps = new BitSet();

    /** The most that lies between two rescheduled operations. */
    public long longestPauseNs = Long.MAX_VALUE;

    /** The host's own time before each call. */
    public Retiming gap = (_, nanoseconds) -> nanoseconds;

    /** The time in each call, apart from waiting. */
    public Retiming cost = (_, nanoseconds) -> nanoseconds;

    public Retiming duration = (_, nanoseconds) -> nanoseconds;
}
