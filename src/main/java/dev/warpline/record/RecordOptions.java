package dev.warpline.record;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** How to record. A new one holds the defaults. */
public final class RecordOptions {
    public static final long MAX_CAPTURE_BYTES = 1L << 30;

    /** Null for a new name in the working folder. */
    public @Nullable Path output;

    public boolean overwrite;
    public boolean profileFromStart = true;
    public long delayNs;
    /** 0 for no end. */
    public long durationNs;
    /** Samples a second; 0 for none. */
    public int sampleRate = 100;

    public boolean stacks = true;
    public boolean nativeStacks;
    /** Every CUDA call, and not only launches, copies, waits, allocations and module loads. */
    public boolean allCalls;

    public boolean serialKernels;
    public boolean unifiedMemory = true;
    public boolean children = true;
    public @Nullable Path cupti;
    public @Nullable Path captureFolder;
    public long captureLimitBytes = MAX_CAPTURE_BYTES;

    boolean isPartial() {
        return !profileFromStart || delayNs > 0 || durationNs > 0;
    }
}
