package dev.warpline.analysis.diff;

import dev.warpline.analysis.Failure;
import dev.warpline.store.Database;
import dev.warpline.trace.Notice;
import java.util.Comparator;
import java.util.List;

/** How a run ended. */
public record Ending(Severity severity, String words) {
    /** From the best to the worst. */
    public enum Severity {
        NORMAL,
        /** By Ctrl-C, which is how a server's run ends. */
        INTERRUPTED,
        FAILED,
        CRASHED
    }

    public static Ending of(Database database) {
        List<Failure> failures = Failure.of(database);
        if (failures.isEmpty()) {
            return has(database, Notice.DEVICE_FAULT)
                    ? new Ending(Severity.CRASHED, "a kernel faulted")
                    : new Ending(Severity.NORMAL, "ended normally");
        }
        Severity killed = has(database, Notice.KILLED) ? Severity.CRASHED : Severity.INTERRUPTED;
        return new Ending(
                failures.getFirst().notice().isEmpty() ? Severity.FAILED : killed, Failure.describe(failures));
    }

    static Ending worst(List<Measures> runs) {
        return runs.stream()
                .map(Measures::ending)
                .max(Comparator.comparing(Ending::severity))
                .orElseThrow();
    }

    private static boolean has(Database database, String notice) {
        return database.number("SELECT count(*) FROM notices WHERE code = '" + notice + "'") > 0;
    }

    public boolean isWorseThan(Ending other) {
        return severity.compareTo(other.severity) > 0;
    }

    /** Whether the run stopped before its work was done, so that its length means nothing. */
    public boolean isBad() {
        return severity.compareTo(Severity.FAILED) >= 0;
    }
}
