package dev.warpline.analysis.advice;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Site;
import java.util.HashMap;
import java.util.Map;

/**
 * One piece of advice, with no words: {@code report.Recommendation} has those.
 *
 * @param evidence numbers and names, by what the words call them
 */
public record Finding(Kind kind, Place place, Map<String, Object> evidence, Fix change, Saving saving) {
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
        UNCOALESCED,
        BANK_CONFLICTS,
        DIVERGENCE,
        SPILLS,
        LOW_OCCUPANCY,
        DEPENDENT_CHAIN,
        PARTIAL_WAVE,
        HOST_WORK,
        GARBAGE_COLLECTION,
        GIL,
        THREADS,
        DEBUGGING,
        COMMUNICATION,
        TRANSFERS
    }

    private static final String STEP = "step_ns";
    private static final String STEP_SAVING = "step_saving_ns";
    private static final String LOOP_SAVING = "loop_saving_ns";

    /** The length of a step without the fix, or 0 for a finding that is not about the steps. */
    public long stepNs() {
        return evidence.get(STEP) instanceof Number number ? number.longValue() : 0;
    }

    public long stepSavingNs() {
        return evidence.get(STEP_SAVING) instanceof Number number ? number.longValue() : 0;
    }

    public Finding inStep(double stepNs, double savingNs, long steps) {
        return as(
                change,
                place.site,
                Map.of(
                        STEP,
                        Math.round(stepNs),
                        STEP_SAVING,
                        Math.round(savingNs),
                        LOOP_SAVING,
                        Math.round(savingNs * (double) steps)));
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
        return new Finding(fix.kind, new Place(site, place.framework, place.example), facts, fix, saving);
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
