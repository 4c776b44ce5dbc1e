package dev.warpline.trace.kernel;

import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Row;
import org.jspecify.annotations.Nullable;

/**
 * One launch whose hardware counters were read: a row of {@code kernel_profiles}. It may come from another run than the
 * trace's, so it is joined to {@code gpu_ops} by name, grid and block.
 */
public final class KernelProfile implements Row {
    public long profileId = NULL;
    /** NULL where it is from another run. */
    public long process = NULL;

    public long device = NULL;
    public long context = NULL;
    public long stream = NULL;
    public @Nullable String name;
    public @Nullable String symbol;
    public long gridX = NULL;
    public long gridY = NULL;
    public long gridZ = NULL;
    public long blockX = NULL;
    public long blockY = NULL;
    public long blockZ = NULL;
    /** When it was added to the trace, in Unix time. A kernel's later profiles take the place of its earlier ones. */
    public long addedMs = NULL;

    public static KernelProfile of(long id, GpuOp op) {
        KernelProfile profile = new KernelProfile();
        profile.profileId = id;
        profile.process = op.process;
        profile.device = op.device;
        profile.context = op.context;
        profile.stream = op.stream;
        profile.name = op.name;
        profile.symbol = op.symbol;
        profile.gridX = op.gridX;
        profile.gridY = op.gridY;
        profile.gridZ = op.gridZ;
        profile.blockX = op.blockX;
        profile.blockY = op.blockY;
        profile.blockZ = op.blockZ;
        return profile;
    }
}
