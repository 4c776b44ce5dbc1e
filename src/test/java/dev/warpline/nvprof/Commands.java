package dev.warpline.nvprof;

import dev.warpline.testing.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** nvprof's command lines, whose flags are split at spaces. */
final class Commands {
    private Commands() {}

    /** Runs Warpline's, in this JVM. */
    static Outcome nvprof(String flags, Object... more) {
        return Outcome.of(words("nvprof " + flags, more).toArray());
    }

    static List<String> words(String flags, Object... more) {
        List<String> words = new ArrayList<>(Arrays.asList(flags.split(" ")));
        Arrays.stream(more).map(Object::toString).forEach(words::add);
        words.remove("");
        return words;
    }
}
