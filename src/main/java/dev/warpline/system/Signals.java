package dev.warpline.system;

import java.util.List;
import java.util.Set;

/** Linux's signals. */
public final class Signals {
    /** A shell's status for a program that signal N killed is this plus N. */
    public static final int STATUS_OFFSET = 128;

    /** A shell says nothing of a program that one of these killed. */
    public static final Set<String> QUIET = Set.of("SIGINT", "SIGPIPE");

    private static final int MAX_SIGNAL = 64;
    private static final List<String> NAMES =
            List.of(("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM"
                            + " TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS")
                    .split(" "));

    private Signals() {}

    /** The signal that a shell's status tells of, or 0. */
    public static int inStatus(int status) {
        return status > STATUS_OFFSET && status <= STATUS_OFFSET + MAX_SIGNAL ? status - STATUS_OFFSET : 0;
    }

    public static String name(long number) {
        return number >= 1 && number <= NAMES.size() ? "SIG" + NAMES.get((int) number - 1) : "signal " + number;
    }
}
