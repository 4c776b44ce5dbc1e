package dev.warpline.fixes;

import dev.warpline.analysis.advice.Candidate;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A row of the table.
 *
 * @param resultDifference the loss's change as a share of the baseline's, or NaN
 * @param detail a sentence on a verdict that needs one
 */
record Result(List<Candidate> changes, Trial trial, double resultDifference, Verdict verdict, String detail) {
    static String name(List<Candidate> changes) {
        return changes.isEmpty()
                ? "as written"
                : changes.stream().map(Candidate::name).collect(Collectors.joining(" + "));
    }

    String fix() {
        return changes.stream().map(Candidate::fix).collect(Collectors.joining("\n"));
    }

    /** Infinitely slow where there is none. */
    Timing timing() {
        return trial instanceof Trial.Measured measured
                ? measured.timing()
                : new Timing(Double.POSITIVE_INFINITY, 0, List.of());
    }
}
