package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/**
 * What takes a process's times to the trace's clock: a row of {@code clocks}. The views add {@code offset_ns +
 * floor((time - at_ns) * drift)} to every time; the parts on disk keep the host's own.
 */
public final class Clock implements Row {
    public long process = NULL;
    public long offsetNs = NULL;
    public long atNs = NULL;
    public double drift;
    /** The median distance that is left between the ends of matched collectives. */
    public long errorNs = NULL;
    /** How many were matched. */
    public long matched = NULL;
    /** {@code reference}, {@code collectives}, {@code wall_clock} or {@code none}. */
    public @Nullable String method;
}
