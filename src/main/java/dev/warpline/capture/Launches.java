package dev.warpline.capture;

import dev.warpline.symbols.ShortNames;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Row;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The launches that still wait for a result, and what is said of those that never get one. */
final class Launches implements Serializable {
    private static final int MAX_PENDING = 1 << 20;
    private static final int MAX_SUSPECTS = 8;
    /** Results reach the capture sooner than this. */
    private static final long RESULT_DELAY_NS = 250_000_000;

    private final ProcessContext context;
    private final DeviceDecoder devices;
    private final LinkedHashMap<Long, Launch> pending = new LinkedHashMap<>();
    /** A graph or a copy can have many results. */
    private final Recent<Launch> answered = new Recent<>(16 * 1024);

    private final Map<Long, Long> lastResultByStream = new HashMap<>();
    private final Map<Long, Long> lastWaitByStream = new HashMap<>();
    private long lastDeviceWait = Long.MIN_VALUE;
    private @Nullable Launch fault;
    private long lost;
    private long firstLost = Row.NULL;

    Launches(ProcessContext context, DeviceDecoder devices) {
        this.context = context;
        this.devices = devices;
    }

    int pendingCount() {
        return pending.size();
    }

    void begin(Launch launch) {
        pending.put(Launch.key(launch.call.correlation, launch.isOpenCl), launch);
        if (pending.size() > MAX_PENDING) {
            Launch oldest = pending.pollFirstEntry().getValue();
            if (!mayHaveDoneNothing(oldest)) {
                giveUp(oldest);
            }
        }
    }

    void returned(Launch launch, boolean ranNothing) {
        boolean firstFault = fault == null && !launch.isOpenCl && CudaErrors.isDeviceFault(launch.call.error);
        if (firstFault) {
            fault = launch;
        }
        // With blocking launches, the launch that returns the fault is the one that caused it.
        if (launch.launchesWork() && (ranNothing || launch.call.error != 0) && !(firstFault && isKernel(launch))) {
            pending.remove(Launch.key(launch.call.correlation, launch.isOpenCl));
        } else if (launch.call.error == 0 && launch.role == Records.ROLE_DEVICE_WAIT) {
            lastDeviceWait = launch.call.startNs;
        } else if (launch.call.error == 0 && launch.role == Records.ROLE_STREAM_WAIT) {
            lastWaitByStream.put(launch.stream, launch.call.startNs);
        }
    }

    /** The launch that a result belongs to. It is no longer pending. */
    @Nullable
    Launch answer(long correlation, boolean isOpenCl) {
        long key = Launch.key(correlation, isOpenCl);
        Launch launch = pending.remove(key);
        if (launch == null) {
            return answered.get(key);
        }
        if (!isOpenCl && !isKernel(launch)) {
            answered.put(key, launch);
        }
        return launch;
    }

    void addFinished(GpuOp op) {
        op.opId = context.newId();
        op.process = context.process;
        lastResultByStream.put(op.stream, op.endNs);
        context.add(op);
    }

    /** Stores a launch with no times. */
    void addUnfinished(Launch launch) {
        GpuOp op = launch.operation(context);
        op.opId = context.newId();
        op.device = devices.deviceOf(launch.stream);
        context.add(op);
    }

    void finish(long endNs, boolean exited) {
        List<Launch> unfinished = pending.values().stream()
                .filter(launch -> !(exited && mayHaveDoneNothing(launch)))
                .toList();
        pending.clear();
        if (fault != null) {
            listSuspects(fault, unfinished);
        } else {
            nameRunningKernels(unfinished, endNs);
        }
        unfinished.forEach(this::giveUp);
        if (lost > 0) {
            context.loss(
                    context.process,
                    "no_result",
                    lost,
                    firstLost,
                    endNs,
                    fault != null
                            ? "launches have no times, since the device fault wiped them."
                            : "launches have no result: the program ended before they did, or just after.");
        }
        if (unfinished.stream()
                .anyMatch(launch -> exited && fault == null && wasWaitedFor(launch) && !launch.isOpenCl)) {
            context.notice(
                    context.process,
                    "results_taken",
                    "Kernels finished, but CUPTI gave Warpline no times for them. Another profiler in the program,"
                            + " such as torch.profiler, has probably taken CUPTI over. Turn that one off.");
        }
    }

    private void giveUp(Launch launch) {
        firstLost = lost++ == 0 ? launch.call.startNs : firstLost;
        if (launch.role != Records.ROLE_GRAPH) {
            addUnfinished(launch);
        }
    }

    private static boolean isKernel(Launch launch) {
        return launch.role == Records.ROLE_KERNEL;
    }

    private boolean wasWaitedFor(Launch launch) {
        return launch.call.startNs
                < Math.max(lastDeviceWait, lastWaitByStream.getOrDefault(launch.stream, Long.MIN_VALUE));
    }

    /** CUDA has no result for an empty copy, a copy within the host, or an empty graph. */
    private boolean mayHaveDoneNothing(Launch launch) {
        return !launch.isOpenCl
                && launch.call.endNs != Row.NULL
                && (launch.role == Records.ROLE_GRAPH ? wasWaitedFor(launch) : !isKernel(launch));
    }

    private String describe(Launch launch) {
        return launch.role == Records.ROLE_GRAPH
                ? "a CUDA graph"
                : ShortNames.of(String.valueOf(launch.operation(context).name));
    }

    private void nameRunningKernels(List<Launch> unfinished, long endNs) {
        Set<Long> streams = new HashSet<>();
        for (Launch launch : unfinished) {
            boolean runsCode = isKernel(launch) || launch.role == Records.ROLE_GRAPH;
            if (runsCode && !wasWaitedFor(launch) && streams.add(launch.stream)) {
                long since = Math.max(launch.call.startNs, lastResultByStream.getOrDefault(launch.stream, 0L));
                if (endNs - since > RESULT_DELAY_NS) {
                    context.notice(
                            context.process,
                            "still_running",
                            String.format(
                                    Locale.ROOT,
                                    "%s was still running on stream %s when the program ended, and nothing had"
                                            + " finished there for %.1f s. If the program hung, look at that kernel"
                                            + " and what it waits for.",
                                    describe(launch),
                                    launch.stream == Row.NULL ? "?" : launch.stream,
                                    (endNs - since) / 1e9));
                }
            }
        }
    }

    private void listSuspects(Launch failed, List<Launch> unfinished) {
        Map<String, Integer> suspects = new LinkedHashMap<>();
        for (Launch launch : unfinished.reversed()) {
            if ((isKernel(launch) || launch.role == Records.ROLE_GRAPH) && !wasWaitedFor(launch)) {
                suspects.merge(describe(launch), 1, Integer::sum);
            }
        }
        String listed = suspects.entrySet().stream()
                .limit(MAX_SUSPECTS)
                .map(suspect -> suspect.getKey() + (suspect.getValue() > 1 ? " ×" + suspect.getValue() : ""))
                .collect(Collectors.joining(", "));
        context.notice(
                context.process,
                "device_fault",
                failed.call.name + " reported " + CudaErrors.describeFault(failed.call.error) + ". "
                        + (suspects.isEmpty() ? "" : "The suspects, latest first: " + listed)
                        + (suspects.size() > MAX_SUSPECTS ? " and " + (suspects.size() - MAX_SUSPECTS) + " more" : "")
                        + (suspects.isEmpty() ? "" : ". ")
                        + "Run again with CUDA_LAUNCH_BLOCKING=1 to single out the launch.");
    }
}
