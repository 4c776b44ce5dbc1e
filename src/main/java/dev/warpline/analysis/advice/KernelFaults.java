package dev.warpline.analysis.advice;

import dev.warpline.analysis.graph.Change;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.graph.Site;
import dev.warpline.store.Database;
import dev.warpline.store.SqlFiles;
import dev.warpline.trace.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Faults inside kernels, which their counters show. The replay tells what the shorter kernels would save the run. */
final class KernelFaults {

    /** The costliest first. */
    private final List<Fault> faults;

    /** @param gain the share of the kernel's time that the fault costs */
    private record Fault(
            String name,
            Finding.Kind kind,
            double gain,
            boolean isLibrary,
            @Nullable String file,
            long line,
            @Nullable String source,
            String evidence,
            @Nullable String limiter) {}

    KernelFaults(Database trace) {
        faults = !trace.stores(Table.KERNEL_PROFILES)
                ? List.of()
                : trace.records(SqlFiles.read(KernelFaults.class, "kernel_faults"), Fault.class);
    }

    void check(RuleContext context) {
        for (Fix fix : Fix.values()) {
            List<Fault> alike =
                    faults.stream().filter(fault -> fault.kind == fix.kind).toList();
            if (!alike.isEmpty()) {
                check(context, fix, alike);
            }
        }
    }

    /** One finding stands for all kernels with this kind of fault, and is on the line of the worst. */
    private static void check(RuleContext context, Fix fix, List<Fault> alike) {
        Operations ops = context.ops;
        Fault worst = alike.getFirst();
        Map<String, Double> byName = new HashMap<>();
        alike.forEach(fault -> byName.put(fault.name, fault.gain));
        double[] gains = ops.types.stream()
                .mapToDouble(type -> type.isKernel() ? byName.getOrDefault(type.name(), 0.0) : 0)
                .toArray();
        Tally tally = new Tally(context.graph);
        for (int op = 0; op < ops.count; op++) {
            if (ops.type(op).name().equals(worst.name)) {
                tally.add(ops.site[op], ops.start[op], ops.end[op]);
            }
        }
        long likely = saving(context, gains, 1);
        // A fix may remove only a part of the fault, or some other work with it.
        Finding.Saving saving = new Finding.Saving(likely, saving(context, gains, 0.5), saving(context, gains, 1.15));
        Map<String, Object> facts = Map.of(
                Finding.KERNEL,
                worst.name,
                "symptom",
                worst.evidence,
                "gain_percent",
                100 * worst.gain,
                "more_kernels",
                alike.size() - 1,
                "is_library",
                worst.isLibrary,
                "by_registers",
                Objects.equals(worst.limiter, "registers"),
                "by_shared",
                Objects.equals(worst.limiter, "shared memory"),
                "other_lines",
                "");
        if (context.advise(fix, tally, saving, facts) && worst.file != null) {
            Site inside = new Site(worst.file, worst.line, worst.source, null);
            context.findings.add(context.findings.removeLast().as(fix, inside, Map.of()));
        }
    }

    private static long saving(RuleContext context, double[] gains, double part) {
        Change change = new Change();
        change.duration =
                (op, duration) -> Math.round((double) duration * Math.max(0, 1 - part * gains[context.ops.type[op]]));
        return context.saving(change);
    }
}
