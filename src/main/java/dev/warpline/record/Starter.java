package dev.warpline.record;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Whatever brings the agent into a program: the launcher, or a program that records itself. */
public abstract class Starter {
    /** A number from the other side, and when it became true. */
    record Event(long value, long timeNs) {}

    /** The user's own, with one character for each byte, so that any bytes come through. */
    abstract Map<String, String> environment();

    abstract long pid();

    /** Gives the program's pid, or minus errno. */
    abstract Event start(List<String> command, Map<String, String> changes) throws IOException;

    /** Gives the program's exit status, or -1 where it runs on. */
    abstract Event awaitEvent() throws IOException;
}
