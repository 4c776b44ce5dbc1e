package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** Something that the reader of a trace should know, though nothing was lost: a row of {@code notices}. */
public final class Notice implements Row {
    public long process = NULL;
    /** A short fixed word, for programs. */
    public @Nullable String code;
    /** What happened, why, and what to do. */
    public @Nullable String message;
}
