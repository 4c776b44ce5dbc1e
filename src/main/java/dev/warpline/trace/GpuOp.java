package dev.warpline.trace;

import dev.warpline.trace.framework.Operator;
import org.jspecify.annotations.Nullable;

/** One operation that a device ran: a row of {@code gpu_ops}. */
public final class GpuOp implements Row {
    public static final String KERNEL = "kernel";
    public static final String MEMCPY = "memcpy";
    public static final String MEMSET = "memset";
    public static final String MIGRATION = "migration";

    /** The operator's inputs were read at this launch, or at its capture into a graph. */
    public static final String MEASURED = "measured";
    /** They are those that every look at launches with this stack, kernel and grid has found. */
    public static final String LEARNT = "learnt";
    /** Such launches differ in their inputs, and these are the last that were read. */
    public static final String ESTIMATED = "estimated";

    public long opId = NULL;
    public long process = NULL;
    public long device = NULL;
    public long stream = NULL;
    /** {@link #KERNEL}, {@link #MEMCPY}, {@link #MEMSET} or {@link #MIGRATION}. */
    public @Nullable String kind;
    /** Demangled. */
    public @Nullable String name;

    public long startNs = NULL;
    /** Null for work that never finished. */
    public long endNs = NULL;

    public long bytes = NULL;
    public long callId = NULL;
    public long stackId = NULL;
    /** The grid counts blocks (OpenCL: work-groups). */
    public long gridX = NULL;

    public long gridY = NULL;
    public long gridZ = NULL;
    public long blockX = NULL;
    public long blockY = NULL;
    public long blockZ = NULL;
    public long registers = NULL;
    public long staticSharedBytes = NULL;
    public long dynamicSharedBytes = NULL;
    /** Per thread. */
    public long localBytes = NULL;
    /**
     * {@code HtoD}, {@code DtoH}, {@code DtoD}, {@code HtoH}, {@code PtoP}; {@code A} stands for an array or
     * image.
     */
    public @Nullable String direction;
    /**
     * {@code pageable}, {@code pinned}, {@code device}, {@code array}, {@code managed}, {@code device_static} or
     * {@code managed_static}.
     */
    public @Nullable String srcMemory;

    public @Nullable String dstMemory;
    public long queuedNs = NULL;
    public long submittedNs = NULL;
    public long context = NULL;
    /** The vendor's own id of the launch, unique only within a process. */
    public long correlation = NULL;

    public long graphNode = NULL;
    /** The name as the source gave it, before demangling. */
    public @Nullable String symbol;
    /** Launched by autograd; the stack is then that of the forward call. */
    public boolean backward;
    /** Where the pages of a migration start. */
    public long address = NULL;
    /** OpenCL's global size, in work-items. It is all that is known of the shape where the driver chose the groups. */
    public long globalX = NULL;

    public long globalY = NULL;
    public long globalZ = NULL;

    /** The innermost {@link Operator} around the launch. */
    public long operatorId = NULL;
    /** It is the first operation of one call of that operator, so these count the calls. */
    public boolean startsOperator;
    /** {@link #MEASURED}, {@link #LEARNT} or {@link #ESTIMATED}. */
    public @Nullable String shapesSource;
    /** An import took away a start or an end that can't be right, so it is not known to be unfinished. */
    public boolean falseTime;
}
