package dev.warpline.fixes;

import dev.warpline.system.Words;

/** What came of a change, in the order of the table. */
enum Verdict {
    BASELINE,
    FASTER,
    NO_GAIN,
    SLOWER,
    NOT_APPLIED,
    DIVERGED,
    OUT_OF_MEMORY,
    FAILED,
    HUNG,
    OUT_OF_TIME;

    String label() {
        return Words.of(this).replace('_', ' ');
    }
}
