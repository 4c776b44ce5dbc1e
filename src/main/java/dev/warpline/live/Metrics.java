package dev.warpline.live;

import dev.warpline.live.Exposition.Gauge;
import dev.warpline.report.Recommendation;
import dev.warpline.report.Summary;
import dev.warpline.session.Follower.Status;
import dev.warpline.store.Values;
import dev.warpline.symbols.ShortNames;
import dev.warpline.system.Words;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A {@link RecentState} as Prometheus's metrics. One of these lasts for a run, to bound the series that it makes. */
final class Metrics {
    static final int TOP = 10;
    static final int MAX_NAMES = 100;

    private static final String OTHER = "[other]";
    /** A line or kernel with less of the window than this is not worth one of the names. */
    private static final double MIN_SHARE = 0.005;

    private static final List<DeviceGauge> DEVICE_GAUGES = List.of(
            new DeviceGauge("busy", "busy_ratio", "Share of the window in which the device ran the program's work."),
            new DeviceGauge("sm", "sm_active_ratio", "Mean activity of the device's multiprocessors."),
            new DeviceGauge("tensor", "tensor_active_ratio", "Mean activity of the device's tensor cores."),
            new DeviceGauge("dram", "dram_active_ratio", "Mean share of the device's memory bandwidth in use."),
            new DeviceGauge("watts", "power_watts", "Mean power of the device."),
            new DeviceGauge("used_bytes", "memory_used_bytes", "Memory in use on the device, by any process."),
            new DeviceGauge("total_bytes", "memory_bytes", "Memory of the device, used and free."));

    private final String trace;
    private final Set<String> kernelNames = new HashSet<>();
    private final Set<String> lineNames = new HashSet<>();

    private record DeviceGauge(String column, String name, String help) {}

    Metrics(String trace) {
        this.trace = trace;
    }

    String of(RecentState state, Instant now) {
        Exposition out = new Exposition("trace", trace);
        out.gauge("recording", "1 until the recording ends.").add(state.status() == Status.ENDED ? 0 : 1);
        out.gauge("updated_timestamp_seconds", "When this was written.").add((double) now.getEpochSecond());
        Gauge losses = out.gauge("losses", "What the whole recording has lost, by cause.");
        state.losses().forEach(loss -> losses.add((double) loss.count(), "cause", loss.cause()));
        // Old figures would pass for new ones.
        long windowNs = state.status() == Status.SILENT ? 0 : state.windowNs();
        out.gauge("window_seconds", "The recent time that the other metrics are about.")
                .add(windowNs / 1e9);
        if (windowNs > 0) {
            steps(state, out);
            out.gauge(
                            "traced_ratio",
                            "Share of the window in which the GPU was traced. Under 1, its work is estimated.")
                    .add(state.tracedShare());
            devices(state, out);
            lines(state, out);
        }
        if (windowNs > 0 && state.knowsWork()) {
            time(state, out);
            kernels(state, out);
            advice(state, out);
        }
        return out.text();
    }

    private static void steps(RecentState state, Exposition out) {
        RecentSteps steps = state.steps();
        if (steps != null) {
            out.gauge("step_seconds", "Mean time of a step.").add(steps.stepNs() / 1e9);
            out.gauge("slowest_step_seconds", "Time of the slowest step.").add(steps.slowestNs() / 1e9);
            out.gauge("since_last_step_seconds", "From the end of the last step to the end of the window.")
                    .add(steps.sinceLastNs() / 1e9);
        }
    }

    private static void time(RecentState state, Exposition out) {
        Summary summary = state.summary();
        Gauge parts = out.gauge("time_ratio", "Share of the window that went to this. The parts add up to 1.");
        state.split().forEach((part, ns) -> parts.add(share(ns, state), "part", Words.of(part)));
        if (state.usesGpu()) {
            out.gauge("gpu_busy_ratio", "Share of the window in which any device ran the program's work.")
                    .add(share(summary.busyNs(), state));
            out.gauge("kernels_per_second", "Kernels that ran.").add(state.perSecond(summary.kernelCount()));
            out.gauge("bottleneck", "1 for what bounds a step or, with no loop, the window.")
                    .add(1, "bottleneck", Words.of(state.verdict().bottleneck()));
        }
    }

    private static void devices(RecentState state, Exposition out) {
        for (DeviceGauge kind : DEVICE_GAUGES) {
            Gauge gauge = out.gauge("device_" + kind.name, kind.help);
            for (Values device : state.devices()) {
                if (device.value(kind.column) != null) {
                    gauge.add(device.real(kind.column), "device", device.textOrEmpty("device"));
                }
            }
        }
        Gauge memory = out.gauge("memory_bytes", "Memory that the program holds, by kind.");
        state.memory().forEach(held -> memory.add((double) held.bytes(), "kind", held.kind()));
    }

    private void kernels(RecentState state, Exposition out) {
        Gauge gauge = out.gauge("kernel_time_ratio", "Seconds of this kernel in each second.");
        List<Values> kernels = state.summary().kernels();
        for (int i = 0; i < kernels.size(); i++) {
            double share = share(kernels.get(i).numberOrZero("total_ns"), state);
            String name = i < TOP ? ShortNames.of(kernels.get(i).textOrEmpty("name")) : OTHER;
            gauge.add(share, "kernel", admitted(name, share, kernelNames));
        }
    }

    private void lines(RecentState state, Exposition out) {
        Gauge gpu = out.gauge("line_gpu_ratio", "Seconds of GPU work launched by this line in each second.");
        Gauge cpu = out.gauge("line_cpu_ratio", "Seconds that threads ran on this line in each second.");
        Gauge wait = out.gauge("line_wait_ratio", "Seconds that threads waited on this line in each second.");
        List<Values> lines = state.lines();
        for (int i = 0; i < lines.size(); i++) {
            Values line = lines.get(i);
            double onGpu = share(line.numberOrZero("gpu_ns"), state);
            double onCpu = share(line.numberOrZero("cpu_ns"), state);
            double waiting = share(
                    line.numberOrZero("gpu_wait_ns")
                            + line.numberOrZero("runnable_ns")
                            + line.numberOrZero("other_wait_ns"),
                    state);
            String name = admitted(i < TOP ? line.textOrEmpty("place") : OTHER, onGpu + onCpu + waiting, lineNames);
            gpu.add(state.knowsWork() ? onGpu : Double.NaN, "line", name);
            cpu.add(onCpu, "line", name);
            wait.add(waiting, "line", name);
        }
    }

    private static void advice(RecentState state, Exposition out) {
        Gauge gauge =
                out.gauge("advice_saving_ratio", "Share of the window that the best fix of this kind would save.");
        Set<String> kinds = new HashSet<>();
        for (Recommendation advice : state.summary().advice()) {
            if (kinds.add(advice.kind())) {
                gauge.add(share(advice.saving().likelyNs(), state), "kind", advice.kind());
            }
        }
    }

    /** A program that keeps making new kernels must not keep making new series. */
    private static String admitted(String name, double share, Set<String> known) {
        if (!name.equals(OTHER) && share >= MIN_SHARE && known.size() < MAX_NAMES) {
            known.add(name);
        }
        return known.contains(name) ? name : OTHER;
    }

    private static double share(long ns, RecentState state) {
        return (double) ns / state.windowNs();
    }
}
