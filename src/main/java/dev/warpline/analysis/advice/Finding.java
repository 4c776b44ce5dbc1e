package dev.warpline.analysis.advice;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Site;
import dev.warpline.analysis.steps.Phases;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One piece of advice, with no words: {@code report.Recommendation} has those.
 *
 * @param evidence numbers and names, by what the words call them
 */
public record Finding(Place place, Map<String, Object> evidence, Fix change, Saving saving) {
    /** What is wrong. Reports show it as {@code wait-in-loop}, and programs rely on that. */
    public enum Kind {
        LAUNCH_BLOCKING,
        UNIFIED_MEMORY,
        RECOMPILING,
        SMALL_COPIES,
        PAGEABLE,
        ALLOCATION_IN_LOOP,
        WAIT_IN_LOOP,
        NO_OVERLAP,
        INPUT,
        LAUNCH_BOUND,
        LEAK,
        STRAGGLER,
        PRECISION,
        ALIGNMENT,
        LAYOUT,
        AUTOTUNING,
        ATTENTION,
        UNFUSED,
        OPTIMIZER,
        GRAPH_BREAKS,
        BELOW_ROOF,
        SMALL_BATCHES,
        SMALL_GRID,
        UNCOALESCED(true),
        BANK_CONFLICTS(true),
        DIVERGENCE(true),
        SPILLS(true),
        LOW_OCCUPANCY(true),
        DEPENDENT_CHAIN(true),
        PARTIAL_WAVE(true),
        HOST_WORK,
        GARBAGE_COLLECTION,
        GIL,
        THREADS,
        DEBUGGING,
        COMMUNICATION,
        TRANSFERS;

        /** It is a fault in one kernel's code, which the kernel's counters show. */
        public final boolean isInKernel;

        Kind() {
            this(false);
        }

        Kind(boolean isInKernel) {
            this.isInKernel = isInKernel;
        }
    }

    /** The fact that names the kernel of a fault that {@link Kind#isInKernel}. */
    static final String KERNEL = "faulty_kernel";

    private static final String MEAN_STEP = "mean_step_ns";
    private static final String STEP = "step_ns";
    private static final String STEP_SAVING = "step_saving_ns";
    private static final String LOOP_SAVING = "loop_saving_ns";

    public Kind kind() {
        return change.kind;
    }

    /** Null unless it is a fault in one kernel. */
    public @Nullable String kernel() {
        return evidence.get(KERNEL) instanceof String name ? name : null;
    }

    /** The step of the summary, which may be shorter than {@link #stepNs}. */
    public long meanStepNs() {
        return nanoseconds(MEAN_STEP);
    }

    /** The length of a step without the fix, or 0 for a finding that is not about the steps. */
    public long stepNs() {
        return nanoseconds(STEP);
    }

    public long stepSavingNs() {
        return nanoseconds(STEP_SAVING);
    }

    private long nanoseconds(String fact) {
        return evidence.get(fact) instanceof Number number ? number.longValue() : 0;
    }

    public Finding inStep(double stepNs, double savingNs, Phases loop) {
        return as(
                change,
                place.site,
                Map.of(
                        MEAN_STEP,
                        loop.stepNs(),
                        STEP,
                        Math.round(stepNs),
                        STEP_SAVING,
                        Math.round(savingNs),
                        LOOP_SAVING,
                        Math.round(savingNs * (double) loop.steps())));
    }

    /** For a finding that lies before the program's main loop. */
    public Finding inSetUp() {
        return as(change, place.site, Map.of(LOOP_SAVING, 0));
    }

    /** What findings are ranked by: their saving in the steady steps, where there are any. */
    long weight() {
        return evidence.get(LOOP_SAVING) instanceof Number number ? number.longValue() : saving.likelyNs;
    }

    /** The same saving by another fix or on another line, with more evidence. */
    public Finding as(Fix fix, Site site, Map<String, Object> more) {
        Map<String, Object> facts = new HashMap<>(evidence);
        facts.putAll(more);
        return new Finding(new Place(site, place.framework, place.example), facts, fix, saving);
    }

    /**
     * Where it is wrong.
     *
     * @param framework what the line is written in
     * @param example one time in the trace at which it happens
     */
    public record Place(Site site, Framework framework, Span example) {}

    /** What the fix is predicted to take off the run. The three are equal where the replay needed no assumption. */
    public record Saving(long likelyNs, long leastNs, long mostNs) {
        static Saving of(long nanoseconds) {
            return new Saving(nanoseconds, nanoseconds, nanoseconds);
        }

        /** For a fix of which only the bounds are known. */
        static Saving between(long least, long most) {
            return new Saving((least + most) / 2, Math.min(least, most), Math.max(least, most));
        }

        Saving plus(Saving other) {
            return new Saving(likelyNs + other.likelyNs, leastNs + other.leastNs, mostNs + other.mostNs);
        }
    }
}
