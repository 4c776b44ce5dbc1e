package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** One reading of a value that changes over time: a row of {@code counters}. */
public final class Counter implements Row {
    /** NVML's bits for why the clocks are held down. */
    public static final String THROTTLE_REASONS = "throttle_reasons";

    /** What the link to the host can carry one way, before the protocol's share. */
    public static final String LINK_SPEED = "pcie_bytes_per_second";

    /** NVML's figures for the whole device. */
    public static final String MEMORY_USED = "memory_used_bytes";

    public static final String MEMORY_FREE = "memory_free_bytes";

    /** With a communicator's id after it: how many collectives a process had called there. */
    public static final String NCCL_CALLS = "nccl_calls ";

    public long process = NULL;
    public long device = NULL;
    public @Nullable String name;
    public long timeNs = NULL;
    public double value;
    /** The time that a mean is over, or that page faults took to serve. */
    public long durationNs = NULL;
    /** Of page faults: the first address, and the CPU instruction that caused one. */
    public long address = NULL;

    public long programCounter = NULL;
}
