package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** A device as one process sees it: a row of {@code devices}. */
public final class Device implements Row {
    public long process = NULL;
    public long device = NULL;
    public @Nullable String name;
    /** The same for all processes that use this device. */
    public @Nullable String uuid;

    public @Nullable String api;
    public long computeMajor = NULL;
    public long computeMinor = NULL;
    public long multiprocessors = NULL;
    public long memoryBytes = NULL;
    public long clockKhz = NULL;
    public long memoryClockKhz = NULL;
    public long memoryBusBits = NULL;
    public long l2Bytes = NULL;
    public long warpSize = NULL;
    public long maxThreadsPerBlock = NULL;
    public long maxThreadsPerMultiprocessor = NULL;
    public long maxBlocksPerMultiprocessor = NULL;
    public long registersPerMultiprocessor = NULL;
    public long sharedBytesPerMultiprocessor = NULL;
    public long reservedSharedBytesPerBlock = NULL;
    public @Nullable String driver;
}
