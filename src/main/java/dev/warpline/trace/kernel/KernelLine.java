package dev.warpline.trace.kernel;

import dev.warpline.trace.Row;
import org.jspecify.annotations.Nullable;

/** One figure of one source line of a {@link KernelProfile}: a row of {@code kernel_lines}. Zeros have no row. */
public final class KernelLine implements Row {
    public long profileId = NULL;
    public @Nullable String file;
    public long line = NULL;
    public @Nullable String text;
    /** The name of the {@link KernelMetric} that it is a part of. */
    public @Nullable String metric;

    public double value;
}
