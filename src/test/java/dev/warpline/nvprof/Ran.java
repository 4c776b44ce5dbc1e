package dev.warpline.nvprof;

import dev.warpline.trace.Progress;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** What Warpline's nvprof did with a command line, in this JVM. */
record Ran(int status, String out, String err) {
    /** @param flags split at spaces */
    static Ran nvprof(String flags, Object... more) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = new Nvprof(new PrintWriter(out), new PrintWriter(err), Map.of("RANK", "3"), Progress.NONE)
                .run(words(flags, more));
        return new Ran(status, out.toString(), err.toString());
    }

    static List<String> words(String flags, Object... more) {
        List<String> words = new ArrayList<>(Arrays.asList(flags.split(" ")));
        Arrays.stream(more).map(Object::toString).forEach(words::add);
        words.remove("");
        return words;
    }
}
