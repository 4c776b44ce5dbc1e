package dev.warpline.nvprof;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** {@code --timeout}: ends each process some seconds after its first GPU call, with SIGTERM and then SIGKILL. */
final class Timeout {
    private static final long GRACE_NS = TimeUnit.SECONDS.toNanos(5);

    private final long limitNs;
    // A handle knows its process's start time, so it can't strike a later one with the same pid.
    private final Map<ProcessHandle, Long> deadlines = new HashMap<>();
    private final List<ProcessHandle> stopped = new ArrayList<>();

    /** @param seconds 0 for no limit */
    Timeout(int seconds) {
        limitNs = TimeUnit.SECONDS.toNanos(seconds);
    }

    void start(long pid) {
        if (limitNs > 0) {
            ProcessHandle.of(pid).ifPresent(process -> deadlines.put(process, System.nanoTime() + limitNs));
        }
    }

    /** Returns the pids of those that have just been told to end. */
    List<Long> stopOverdue() {
        List<Long> pids = new ArrayList<>();
        deadlines.forEach((process, deadline) -> {
            long overdueNs = System.nanoTime() - deadline;
            if (stopped.contains(process)) {
                if (overdueNs > GRACE_NS) {
                    process.destroyForcibly();
                }
            } else if (overdueNs > 0 && process.destroy()) {
                stopped.add(process);
                pids.add(process.pid());
            }
        });
        return pids;
    }

    boolean hasStruck() {
        return !stopped.isEmpty();
    }
}
