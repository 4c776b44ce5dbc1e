package dev.warpline.nvprof;

import dev.warpline.testing.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What Warpline's nvprof did with a command line, in this JVM. */
record Ran(int status, String out, String err) {
    /** @param flags split at spaces */
    static Ran nvprof(String flags, Object... more) {
        Outcome outcome = Outcome.of(words("nvprof " + flags, more).toArray());
        return new Ran(outcome.status(), outcome.out(), outcome.err());
    }

    static List<String> words(String flags, Object... more) {
        List<String> words = new ArrayList<>(Arrays.asList(flags.split(" ")));
        Arrays.stream(more).map(Object::toString).forEach(words::add);
        words.remove("");
        return words;
    }
}
