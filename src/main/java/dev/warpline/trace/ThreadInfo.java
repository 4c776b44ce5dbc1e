package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** A named thread: a row of {@code threads}. */
public final class ThreadInfo implements Row {
    public long process = NULL;
    public long thread = NULL;
    public @Nullable String name;
}
