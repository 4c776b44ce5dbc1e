package dev.warpline.analysis.advice;

import dev.warpline.analysis.advice.Finding.Kind;

/** A change to the program, and the kind of finding that calls for it. Its words are in {@code advice.properties}. */
public enum Fix {
    UNBLOCK_LAUNCHES(Kind.LAUNCH_BLOCKING, "launch-blocking"),
    KEEP_PAGES_ON_DEVICE(Kind.UNIFIED_MEMORY),
    COMPILE_ONCE(Kind.RECOMPILING),
    AUTOTUNE_ONCE(Kind.RECOMPILING),
    BATCH_COPIES(Kind.SMALL_COPIES),
    PIN_MEMORY(Kind.PAGEABLE, "pin-memory"),
    REUSE_MEMORY(Kind.ALLOCATION_IN_LOOP, "empty-cache"),
    WAIT_ONCE(Kind.WAIT_IN_LOOP),
    UPLOAD_ASYNCHRONOUSLY(Kind.WAIT_IN_LOOP),
    KEEP_RESULT_ON_DEVICE(Kind.WAIT_IN_LOOP),
    READ_RESULT_LATER(Kind.WAIT_IN_LOOP),
    WAIT_FOR_STREAMS_LAST(Kind.NO_OVERLAP),
    ADD_STREAMS(Kind.NO_OVERLAP),
    PREFETCH_INPUT(Kind.INPUT, "workers"),
    LAUNCH_TOGETHER(Kind.LAUNCH_BOUND, "cuda-graphs"),
    JIT_STEP(Kind.LAUNCH_BOUND),
    RELEASE_GRAPH(Kind.LEAK),
    RELEASE_MEMORY(Kind.LEAK),
    BALANCE_DEVICE_WORK(Kind.STRAGGLER),
    BALANCE_HOST_WORK(Kind.STRAGGLER),
    COMPARE_RANKS(Kind.STRAGGLER),
    AVOID_CUDNN_ATTENTION(Kind.RECOMPILING, "no-cudnn-attention"),
    KEEP_WORKERS(Kind.INPUT, "persistent-workers"),
    CHEAPEN_SAMPLES(Kind.INPUT),
    SLICE_BATCHES(Kind.INPUT),
    ALLOW_TF32(Kind.PRECISION, "tf32"),
    USE_MIXED_PRECISION(Kind.PRECISION, "bf16"),
    USE_FLOAT32(Kind.PRECISION, "jax-x64"),
    PAD_DIMENSIONS(Kind.ALIGNMENT),
    USE_CHANNELS_LAST(Kind.LAYOUT, "channels-last"),
    AVOID_COPIES(Kind.LAYOUT),
    WIDEN_BLOCKS(Kind.LAYOUT),
    AUTOTUNE_CONVOLUTIONS(Kind.AUTOTUNING, "cudnn-benchmark"),
    FUSE_ATTENTION(Kind.ATTENTION, "sdpa"),
    FUSE_ELEMENTWISE(Kind.UNFUSED, "compile"),
    FUSE_OPTIMIZER(Kind.OPTIMIZER, "fused-optimizer"),
    MEND_GRAPH_BREAKS(Kind.GRAPH_BREAKS),
    REWORK_OPERATOR(Kind.BELOW_ROOF),
    ENLARGE_BATCHES(Kind.SMALL_BATCHES),
    ENLARGE_GRID(Kind.SMALL_GRID),
    COALESCE_ACCESSES(Kind.UNCOALESCED),
    SPREAD_OVER_BANKS(Kind.BANK_CONFLICTS),
    BRANCH_BY_WARP(Kind.DIVERGENCE),
    AVOID_SPILLS(Kind.SPILLS),
    RAISE_OCCUPANCY(Kind.LOW_OCCUPANCY),
    SPLIT_CHAIN(Kind.DEPENDENT_CHAIN),
    FILL_LAST_WAVE(Kind.PARTIAL_WAVE),
    COMPUTE_ON_DEVICE(Kind.HOST_WORK),
    MOVE_WORK_OFF_LOOP(Kind.HOST_WORK),
    SAVE_LESS_OFTEN(Kind.HOST_WORK),
    VECTORISE_LOOP(Kind.HOST_WORK),
    COLLECT_LESS(Kind.GARBAGE_COLLECTION),
    LEAVE_THE_GIL(Kind.GIL),
    USE_FEWER_THREADS(Kind.THREADS, "threads"),
    STOP_DETECTING_ANOMALIES(Kind.DEBUGGING, "anomaly-detection"),
    STOP_CHECKING_NANS(Kind.DEBUGGING, "jax-debug-nans"),
    ENABLE_JIT(Kind.DEBUGGING),
    ALLOW_NONDETERMINISM(Kind.DEBUGGING, "determinism"),
    COPY_LESS(Kind.TRANSFERS),
    OVERLAP_COMMUNICATION(Kind.COMMUNICATION);

    public final Kind kind;

    /** The key under which {@code try-fixes} tries it, or empty. */
    public final String candidate;

    Fix(Kind kind) {
        this(kind, "");
    }

    Fix(Kind kind, String candidate) {
        this.kind = kind;
        this.candidate = candidate;
    }
}
