package dev.warpline.capture.decode;

import dev.warpline.capture.decode.Records.StepRecord;
import dev.warpline.capture.decode.Records.TracingRecord;
import dev.warpline.trace.ClockStep;
import dev.warpline.trace.Row;
import dev.warpline.trace.TracingSpan;
import java.io.Serializable;
import java.util.List;

/** Stores the windows in which the GPU was traced, the time between them, and the steps throughout. */
public final class TracingDecoder implements Serializable {
    /** By the agent's number. */
    private static final List<String> STEP_STATES = List.of("off", "first", "on", "mixed");

    private final ProcessContext context;
    private long sinceNs = Row.NULL;
    private boolean isOpen;

    public TracingDecoder(ProcessContext context) {
        this.context = context;
    }

    public void addSwitch(RawRecord record) {
        boolean opens = record.get(TracingRecord.OPEN) != 0;
        if (!usesGpu() || opens != isOpen) {
            // The first row has no length. It tells a reader of an unfinished trace that what follows is untraced.
            store(usesGpu() ? sinceNs : record.time(), record.time());
            sinceNs = record.time();
            isOpen = opens;
        }
    }

    public void addStep(RawRecord record) {
        ClockStep step = new ClockStep();
        step.process = context.process;
        step.mark = context.kernelName(record.get(StepRecord.NAME_TEXT));
        step.step = record.get(StepRecord.NUMBER);
        step.steps = record.get(StepRecord.COUNT);
        step.startNs = record.get(StepRecord.START);
        step.endNs = record.time();
        step.tracing = STEP_STATES.get(Math.clamp(record.get(StepRecord.TRACING), 0, STEP_STATES.size() - 1));
        step.tracedSteps = record.tailWords() > 0 ? record.get(StepRecord.TAIL) : Row.NULL;
        context.add(step);
    }

    /** Known only where the GPU is traced in windows. */
    public boolean usesGpu() {
        return sinceNs != Row.NULL;
    }

    public boolean isBetweenWindows() {
        return usesGpu() && !isOpen;
    }

    /** Whether a window that opened before this time has yet to close. */
    public boolean isOpenSince(long timeNs) {
        return isOpen && sinceNs < timeNs;
    }

    public void finish(long endNs) {
        if (usesGpu()) {
            store(sinceNs, Math.max(sinceNs, endNs));
        }
    }

    private void store(long startNs, long endNs) {
        TracingSpan span = new TracingSpan();
        span.process = context.process;
        span.startNs = startNs;
        span.endNs = endNs;
        span.traced = isOpen;
        context.add(span);
    }
}
