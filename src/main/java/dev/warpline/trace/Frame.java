package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** One frame of a call stack: a row of {@code stacks}. */
public final class Frame implements Row {
    public long stackId = NULL;
    /** 0 is innermost. */
    public long depth = NULL;
    /** {@code python}, {@code lua}, {@code java} or {@code native}. */
    public @Nullable String language;

    public @Nullable String function;
    public @Nullable String file;
    public long line = NULL;
    /** The executable or library of a native frame. */
    public @Nullable String module;
    /** The frame is not the user's own code. */
    public boolean library;
}
