package dev.warpline.analysis;

import java.util.Arrays;
import java.util.List;

/** What a moment of the wall time went to: a device's work, or why it had none. */
public enum Cause {
    KERNELS("GPU computing", Part.KERNELS),
    COPIES("GPU copying", Part.COPIES),
    HOST("host computing", Part.CPU),
    /** Reading, sleeping, or anywhere inside a data loader. */
    INPUT("waiting for input", Part.INPUT),
    /** Waiting for a lock, another thread or a child process. */
    BLOCKED("host blocked", Part.WAITING),
    RUNNABLE("waiting for a core", Part.RUNNABLE),
    COMPILE("start-up and compiling", Part.START_UP),
    LAUNCH("launch latency", Part.GPU_WAIT),
    WAIT("a wait", Part.GPU_WAIT),
    COPY("preparing a copy", Part.GPU_WAIT),
    ALLOCATE("allocating", Part.GPU_WAIT),
    CALL("another API call", Part.GPU_WAIT),
    STREAM("another stream", Part.GPU_WAIT),
    UNFINISHED("GPU work never finished", Part.UNFINISHED),
    UNKNOWN("not recorded", Part.OTHER),
    /** Between windows of tracing. The device may have been busy or idle. */
    NOT_TRACED("not traced", Part.NOT_TRACED);

    /** A line of the summary. All but one are a single cause. */
    public enum Part {
        KERNELS,
        COPIES,
        START_UP,
        CPU,
        RUNNABLE,
        UNFINISHED,
        GPU_WAIT,
        INPUT,
        WAITING,
        OTHER,
        NOT_TRACED;

        public String label() {
            List<Cause> causes = Arrays.stream(Cause.values())
                    .filter(cause -> cause.part == this)
                    .toList();
            return causes.size() == 1 ? causes.getFirst().label : "API calls and latency";
        }
    }

    /** Takes a piece of time. */
    @FunctionalInterface
    public interface Visitor {
        /** @param site a number among the graph's sites */
        void accept(long from, long to, Cause cause, int site);
    }

    public final String label;
    public final Part part;

    Cause(String label, Part part) {
        this.label = label;
        this.part = part;
    }

    public boolean isIdle() {
        return this != KERNELS && this != COPIES && this != NOT_TRACED;
    }
}
