package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** A line of the program, kept so that the trace reads on another machine: a row of {@code sources}. */
public final class SourceLine implements Row {
    public @Nullable String file;
    public long line = NULL;
    public @Nullable String text;
}
