package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** Something that the reader of a trace should know, though nothing was lost: a row of {@code notices}. */
public final class Notice implements Row {
    /** The code for a program that a signal killed. */
    public static final String KILLED = "killed";
    /** The same for Ctrl-C and a closed pipe, which like a shell we don't warn of. */
    public static final String INTERRUPTED = "interrupted";
    /** The doctor's explanation of a failure. Its message has three lines: the error, its cause and its fix. */
    public static final String DIAGNOSIS = "diagnosis";
    /** A collective that never ended, and who had not entered it. */
    public static final String HANG = "hang";
    /** A kernel that faulted. */
    public static final String DEVICE_FAULT = "device_fault";
    /** The trace is a snapshot of a run that goes on, so what has not ended may yet. */
    public static final String RUNNING = "running";

    public long process = NULL;
    /** A short fixed word, for programs. */
    public @Nullable String code;
    /** What happened, why, and what to do. */
    public @Nullable String message;
}
