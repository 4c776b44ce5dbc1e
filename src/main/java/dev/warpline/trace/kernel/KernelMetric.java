package dev.warpline.trace.kernel;

import dev.warpline.trace.Row;
import org.jspecify.annotations.Nullable;

/** One figure of a {@link KernelProfile}: a row of {@code kernel_metrics}. */
public final class KernelMetric implements Row {
    public long profileId = NULL;
    /** As Nsight Compute or nvprof names it. */
    public @Nullable String metric;
    /** In bytes and nanoseconds, whatever the source scaled it to. Rates are per second. */
    public double value;

    public static KernelMetric of(long profileId, String metric, double value) {
        KernelMetric row = new KernelMetric();
        row.profileId = profileId;
        row.metric = metric;
        row.value = value;
        return row;
    }
}
