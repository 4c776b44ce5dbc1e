package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** A variable that affects speed, or a version, as one process saw it: a row of {@code settings}. */
public final class Setting implements Row {
    /** Has the value {@code warpline} in a trace that was recorded, and not imported. */
    public static final String RECORDER = "recorder";
    /** How many ranks the job had, where an imported file says so. */
    public static final String WORLD_SIZE = "world_size";

    public long process = NULL;
    public @Nullable String name;
    public @Nullable String value;
}
