package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** A step as the host's clock of steps timed it, traced or not: a row of {@code clock_steps}. */
public final class ClockStep implements Row {
    public long process = NULL;
    /** What happens once in each step: a module's call, a wait or a launch. */
    public @Nullable String mark;
    /** Counts from the start of the process. */
    public long step = NULL;
    /** How many the row stands for, up to that one. Very short steps share rows, and so do the first few. */
    public long steps = NULL;

    public long startNs = NULL;
    public long endNs = NULL;
    /** {@code off}, {@code first} of a window, {@code on} for its later ones, or {@code mixed}. */
    public @Nullable String tracing;
    /** How many steps have ended inside a window since the mark's last row. */
    public long tracedSteps = NULL;
}
