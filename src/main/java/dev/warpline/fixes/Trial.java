package dev.warpline.fixes;

/** What came of running the program with some changes. */
sealed interface Trial {
    /** @param startUpNs until the first timed step, so with compiling and warm-up */
    record Measured(Timing timing, long startUpNs, Facts facts) implements Trial {
        Measured with(Measured again) {
            return new Measured(timing.with(again.timing), again.startUpNs, facts);
        }
    }

    /** @param reason a sentence */
    record Failed(Verdict verdict, String reason) implements Trial {}
}
