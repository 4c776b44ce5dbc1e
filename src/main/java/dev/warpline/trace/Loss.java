package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** Something dropped, unfinished or repaired: a row of {@code losses}. */
public final class Loss implements Row {
    public long process = NULL;
    /** A short fixed word, for programs. */
    public @Nullable String cause;

    public long count = NULL;
    public long startNs = NULL;
    public long endNs = NULL;
    /** A sentence for people, which reads after the count. */
    public @Nullable String detail;
}
