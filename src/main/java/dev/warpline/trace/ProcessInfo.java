package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** One process: a row of {@code processes}. A program that calls exec is one row per image. */
public final class ProcessInfo implements Row {
    public long process = NULL;
    public long pid = NULL;
    public @Nullable String host;
    public long rank = NULL;
    public @Nullable String command;
    /** 128 + N after signal N. */
    public long exitStatus = NULL;

    public long parentPid = NULL;
    public long startNs = NULL;
    public long endNs = NULL;
}
