package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** A CUDA stream or an OpenCL queue: a row of {@code streams}. */
public final class StreamInfo implements Row {
    public long process = NULL;
    public long device = NULL;
    public long stream = NULL;
    public @Nullable String name;
    public boolean outOfOrder;
}
