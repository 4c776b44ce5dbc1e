package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** All runs of a kernel from one stack, where a profiler kept only their sum: a row of {@code kernel_totals}. */
public final class KernelTotal implements Row {
    public long process = NULL;
    public long device = NULL;
    /** Demangled. */
    public @Nullable String name;

    public long stackId = NULL;
    public long count = NULL;
    public long totalNs = NULL;
}
