package dev.warpline.capture.gpu;

import dev.warpline.capture.decode.ProcessContext;
import dev.warpline.symbols.ShortNames;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Row;
import java.io.Serializable;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One backend's launches that still wait for a result, and what is said of those that never get one. */
final class Launches implements Serializable {
    private static final int MAX_PENDING = 1 << 20;

    /** Results reach the capture sooner than this. */
    private static final long RESULT_DELAY_NS = 250_000_000;

    final FinishedWork finished = new FinishedWork();

    private final ProcessContext context;
    private final DeviceDecoder devices;
    private final LinkedHashMap<Long, Launch> pending = new LinkedHashMap<>();

    private final Lost unfinished = new Lost();
    private final Lost untimed = new Lost();

    private static final class Lost implements Serializable {
        long count;
        long firstNs = Row.NULL;
    }

    Launches(ProcessContext context, DeviceDecoder devices) {
        this.context = context;
        this.devices = devices;
    }

    void begin(Launch launch) {
        pending.put(launch.call.correlation, launch);
        if (pending.size() > MAX_PENDING) {
            Launch oldest = pending.pollFirstEntry().getValue();
            releaseCall(oldest);
            if (!oldest.backend.mayHaveDoneNothing(oldest)) {
                giveUp(oldest);
            }
        }
    }

    boolean awaitsKernels(long launchedByNs) {
        return pending.values().stream().anyMatch(launch -> launch.isKernel() && launch.call.startNs < launchedByNs);
    }

    int pendingCount() {
        return pending.size();
    }

    @Nullable
    Launch pending(long correlation) {
        return pending.get(correlation);
    }

    /** The launch is no longer pending: it has a result, or will have none. */
    @Nullable
    Launch remove(long correlation) {
        return pending.remove(correlation);
    }

    void storeCall(Launch launch) {
        launch.call.waits = launch.isWaiting(launch.call.endNs);
        context.add(launch.call);
    }

    void releaseCall(Launch launch) {
        if (launch.holdsCall) {
            launch.holdsCall = false;
            storeCall(launch);
        }
    }

    void addFinished(GpuOp op) {
        op.opId = context.newId();
        op.process = context.process;
        finished.addResult(op.stream, op.endNs);
        context.add(op);
    }

    /** Stores a launch with no times. */
    void addUnfinished(Launch launch) {
        GpuOp op = launch.operation(context);
        op.opId = context.newId();
        op.device = devices.deviceOf(launch.stream);
        context.add(op);
    }

    /** Ends the wait for results, and returns the launches that lack one. */
    List<Launch> takeUnanswered(boolean exited) {
        List<Launch> left = List.copyOf(pending.values());
        pending.clear();
        left.forEach(this::releaseCall);
        return left.stream()
                .filter(launch -> !(exited && launch.backend.mayHaveDoneNothing(launch)))
                .toList();
    }

    List<Launch> runningKernels(List<Launch> left) {
        return left.stream()
                .filter(launch -> (launch.isKernel() || launch.isGraph()) && !finished.covers(launch))
                .toList();
    }

    void countAsLost(List<Launch> left, long endNs, boolean exited, boolean faulted) {
        if (!faulted) {
            nameRunningKernels(runningKernels(left), endNs);
        }
        left.forEach(this::giveUp);
        String unread = exited ? "the driver gave no times." : "the program died before Warpline had read their times.";
        addLoss(
                "no_result",
                unfinished,
                endNs,
                faulted
                        ? "launches have no times, since the device fault wiped them."
                        : "launches have no result: the program ended before they did, or just after.");
        addLoss(
                "time_unknown",
                untimed,
                endNs,
                "launches finished at an unknown time: " + (faulted ? "the device fault wiped their times." : unread));
    }

    private void addLoss(String cause, Lost lost, long endNs, String detail) {
        if (lost.count > 0) {
            context.loss(context.process, cause, lost.count, lost.firstNs, endNs, detail);
        }
    }

    private void giveUp(Launch launch) {
        Lost lost = finished.covers(launch) ? untimed : unfinished;
        lost.firstNs = lost.count++ == 0 ? launch.call.startNs : lost.firstNs;
        if (!launch.isGraph()) {
            addUnfinished(launch);
        }
    }

    String describe(Launch launch) {
        return launch.isGraph() ? "a CUDA graph" : ShortNames.of(String.valueOf(launch.operation(context).name));
    }

    private void nameRunningKernels(List<Launch> running, long endNs) {
        Set<Long> streams = new HashSet<>();
        for (Launch launch : running) {
            if (streams.add(launch.stream)) {
                long since = Math.max(launch.call.startNs, finished.lastEndOn(launch.stream));
                if (endNs - since > RESULT_DELAY_NS) {
                    context.notice(
                            context.process,
                            "still_running",
                            String.format(
                                    Locale.ROOT,
                                    "%s was still running on stream %s when the recording ended, and nothing had"
                                            + " finished there for %.1f s. If the program hung, look at that kernel"
                                            + " and what it waits for.",
                                    describe(launch),
                                    launch.stream == Row.NULL ? "?" : launch.stream,
                                    (endNs - since) / 1e9));
                }
            }
        }
    }
}
