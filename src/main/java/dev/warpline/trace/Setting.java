package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** A variable that affects speed, or a version, as one process saw it: a row of {@code settings}. */
public final class Setting implements Row {
    public long process = NULL;
    public @Nullable String name;
    public @Nullable String value;
}
