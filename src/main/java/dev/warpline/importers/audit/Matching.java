package dev.warpline.importers.audit;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.trace.Call;
import dev.warpline.trace.CallRole;
import dev.warpline.trace.GpuOp;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells, for one process, the launches and kernels that lost their other half from those that never had one in the
 * file: a profiler's window cuts some off at each edge, and a launch into a graph's capture runs nothing.
 */
final class Matching {
    private static final int MAX_CAPTURE_CALLS = 1 << 18;
    private static final long MIN_SILENCE = TimeUnit.MILLISECONDS.toNanos(1);

    /** By time, +1 where a capture begins and -1 where one ends; once settled, how many are open from there on. */
    private final NavigableMap<Long, Integer> captures = new TreeMap<>();

    private long firstCall = Long.MAX_VALUE;
    private long firstCallNs = Long.MAX_VALUE;
    private long firstLinked = Long.MAX_VALUE;
    private long lastDeviceWait = Long.MIN_VALUE;
    private boolean hasWork;
    private boolean hasCorrelatedWork;
    private boolean severalStreams;
    private int lastStream;
    private long lastStart = NULL;
    private long lastEnd = NULL;
    private long longestWork;
    private long longestQueueing;

    void add(Call call) {
        if (call.correlation > 0) {
            firstCall = Math.min(firstCall, call.correlation);
            firstCallNs = Math.min(firstCallNs, call.startNs);
        }
        if (CallRole.DEVICE_WAIT.label.equals(call.role) && call.endNs != NULL) {
            lastDeviceWait = Math.max(lastDeviceWait, call.startNs);
        } else if (call.name != null && call.name.contains("Capture") && captures.size() < MAX_CAPTURE_CALLS) {
            if (call.name.contains("BeginCapture") || call.name.contains("EndCapture")) {
                captures.merge(call.startNs, call.name.contains("Begin") ? 1 : -1, Integer::sum);
            }
        }
    }

    void add(GpuOp op) {
        hasWork = true;
        hasCorrelatedWork |= op.correlation > 0 || op.callId != NULL;
        if (op.callId != NULL && op.correlation > 0) {
            firstLinked = Math.min(firstLinked, op.correlation);
        }
    }

    /** Follows all calls. */
    void settle() {
        int open = 0;
        for (Map.Entry<Long, Integer> change : captures.entrySet()) {
            open += change.getValue();
            change.setValue(open);
        }
        // A capture that began before the window has only its end.
        int before =
                Math.max(0, -captures.values().stream().min(Integer::compare).orElse(0));
        captures.replaceAll((_, count) -> count + before);
        captures.put(Long.MIN_VALUE, before);
    }

    /** For work whose times are believed. */
    void ran(@Nullable Launch launch, Work work) {
        severalStreams |= lastStart != NULL && work.stream() != lastStream;
        lastStream = work.stream();
        lastStart = Math.max(lastStart, work.startNs());
        lastEnd = Math.max(lastEnd, work.startNs() + work.duration());
        longestWork = Math.max(longestWork, work.duration());
        if (launch != null || precedesWindow(work)) {
            longestQueueing =
                    Math.max(longestQueueing, work.startNs() - (launch == null ? firstCallNs : launch.startNs()));
        }
    }

    void judgeUnlaunched(Work kernel, Verdict verdict) {
        if (kernel.correlation() <= 0 || firstCall == Long.MAX_VALUE) {
            return;
        }
        if (precedesWindow(kernel)) {
            verdict.countKernelBeforeWindow();
        } else {
            verdict.doubt(Damage.NO_LAUNCH, kernel.correlation());
        }
    }

    /** Follows every {@link #ran}. */
    void judgeFruitless(Launch launch, long hostEndNs, Verdict verdict) {
        boolean captured = captures.floorEntry(launch.startNs()).getValue() > 0;
        if (captured || (hasWork && !hasCorrelatedWork)) {
            return;
        }
        if (mayBeQueued(launch, hostEndNs)) {
            verdict.countLaunchAfterWindow();
        } else {
            verdict.doubt(Damage.NO_KERNEL, launch.correlation());
        }
    }

    private boolean precedesWindow(Work work) {
        return work.callId() == NULL
                && work.correlation() > 0
                && work.correlation() < (firstLinked == Long.MAX_VALUE ? firstCall : firstLinked);
    }

    /** Whether its work can have been waiting or running still when the profiler stopped. */
    private boolean mayBeQueued(Launch launch, long hostEndNs) {
        if (lastStart == NULL || launch.startNs() < lastDeviceWait) {
            return false;
        }
        // The work that the end cut off is not in the file, and may be longer than any that is.
        double running = 2.0 * (double) longestWork;
        long overtaken = lastStart - launch.startNs();
        long silence = hostEndNs - Math.max(lastEnd, launch.startNs());
        return (double) (overtaken - longestQueueing) <= (severalStreams ? running : 0)
                && (double) (silence - longestQueueing) <= MIN_SILENCE + running;
    }
}
