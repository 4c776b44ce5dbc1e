package dev.warpline.analysis.steps;

import dev.warpline.analysis.Cause;

/** What a step, or a run with no loop, is bound by. */
public enum Bottleneck {
    KERNELS("is GPU-bound"),
    COMMUNICATION("is bound by communication"),
    COPIES("is bound by copies"),
    HOST("is bound by the host"),
    INPUT("is bound by its input"),
    COMPILING("is bound by compiling"),
    BLOCKED("is bound by a wait on the host"),
    UNKNOWN("leaves the GPU idle, and the trace does not say why");

    /** They read after "A step". */
    public final String words;

    Bottleneck(String words) {
        this.words = words;
    }

    /** Whether its words say all that its cause's name would. */
    public boolean hasOneCause() {
        return this == INPUT || this == COMPILING || this == BLOCKED || this == UNKNOWN;
    }

    public static Bottleneck of(Cause cause) {
        return switch (cause.part) {
            case KERNELS, UNFINISHED -> KERNELS;
            case COPIES -> COPIES;
            case CPU, RUNNABLE, GPU_WAIT -> HOST;
            case INPUT -> INPUT;
            case START_UP -> COMPILING;
            case WAITING -> BLOCKED;
            case OTHER, NOT_TRACED -> UNKNOWN;
        };
    }
}
