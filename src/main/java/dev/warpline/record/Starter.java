package dev.warpline.record;

import dev.warpline.system.Platform;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/** Whatever brings the agent into a program: the launcher, or a program that records itself. */
public abstract class Starter {
    /** By errno, the failures to start that Warpline's own presence may have caused. */
    private static final Map<Long, String> SHORTAGES = Map.of(
            7L, "Argument list too long",
            11L, "Too many processes",
            12L, "Cannot allocate memory",
            23L, "Too many open files in system",
            24L, "Too many open files");

    /** The user's own, with one character for each byte, so that any bytes come through. */
    final Map<String, String> environment = newEnvironment();

    final long pid;

    /**
     * A number from the other side, and when it became true.
     *
     * @param signal the one that killed the program, or 0
     * @param wasInterrupted whether Ctrl-C came before the program's end
     */
    record Event(long value, long timeNs, int signal, boolean wasInterrupted) {
        Event(long value, long timeNs) {
            this(value, timeNs, 0, false);
        }
    }

    Starter(long pid) {
        this.pid = pid;
    }

    /** Windows ignores the case of a name. */
    static Map<String, String> newEnvironment() {
        return Platform.IS_WINDOWS ? new TreeMap<>(String.CASE_INSENSITIVE_ORDER) : new HashMap<>();
    }

    /** Takes one NAME=VALUE. */
    final void inherit(String entry) {
        String[] parts = entry.split("=", 2);
        if (parts.length == 2 && !parts[0].isEmpty()) {
            environment.putIfAbsent(parts[0], parts[1]);
        }
    }

    /** Runs a command with no agent in it, tells of its pid, and gives its exit status. */
    public final int run(List<String> command, LongConsumer started) throws IOException {
        started.accept(startOrFail(command, Map.of()).value());
        return (int) awaitEvent().value();
    }

    /** Gives the program's pid, or throws. */
    final Event startOrFail(List<String> command, Map<String, String> changes) throws IOException {
        Event start = start(command, changes);
        if (start.value() >= 0) {
            return start;
        }
        String shortage = Platform.IS_WINDOWS ? null : SHORTAGES.get(-start.value());
        if (shortage != null) {
            throw new IOException(shortage);
        }
        throw new Recording.NotStarted(command.getFirst(), -start.value());
    }

    /** Gives the program's pid, or minus errno. */
    abstract Event start(List<String> command, Map<String, String> changes) throws IOException;

    /** Gives the program's exit status, or -1 where it runs on. */
    abstract Event awaitEvent() throws IOException;
}
