package dev.warpline.fixes;

import dev.warpline.analysis.advice.Candidate;
import java.util.List;

/** Runs the program. */
interface Trials {
    /** With no changes, it is the baseline. */
    Trial run(List<Candidate> changes);

    /** Whether the budget has room for so many more runs like the baseline's. */
    boolean hasTimeFor(int runs);
}
