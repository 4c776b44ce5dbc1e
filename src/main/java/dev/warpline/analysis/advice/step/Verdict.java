package dev.warpline.analysis.advice.step;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.graph.Site;
import dev.warpline.analysis.operators.Kind;
import dev.warpline.analysis.steps.Bottleneck;
import dev.warpline.system.Words;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the step is bound by, and the largest part of that: the one row of a derived table.
 *
 * @param isLoop false where it is about a whole run, less its start-up and compiling
 * @param isTraced false where no window opened, so that the GPU's work is unknown
 * @param devices each counted once for each process that uses it
 * @param boundNs the bottleneck's part of the step
 * @param part the largest part of that, as a class of operators, a copy's name or a cause
 * @param line where most of that part is
 */
public record Verdict(
        Bottleneck bottleneck,
        boolean isLoop,
        boolean hasGpuWork,
        boolean isTraced,
        long devices,
        long stepNs,
        long boundNs,
        @Nullable String part,
        long partNs,
        @Nullable String line) {
    static final Verdict UNTRACED = new Verdict(Bottleneck.UNKNOWN, false, false, false, 0, 0, 0, null, 0, null);

    private static final Set<Bottleneck> ON_DEVICE =
            Set.of(Bottleneck.KERNELS, Bottleneck.COPIES, Bottleneck.COMMUNICATION);

    public static Verdict of(Scope scope) {
        return scope.database().records("FROM verdict", Verdict.class).getFirst();
    }

    static Verdict of(Step step, boolean loaderSetsPace) {
        Map<Bottleneck, Double> times = new EnumMap<>(Map.of(Bottleneck.UNKNOWN, 0.0));
        for (Cause cause : Cause.values()) {
            if (step.counts(cause)) {
                times.merge(Bottleneck.of(cause), step.time(cause), Double::sum);
            }
        }
        times.merge(Bottleneck.KERNELS, -step.exposedNs(), Double::sum);
        times.put(Bottleneck.COMMUNICATION, step.exposedNs());
        // Several causes may share the idle time, each smaller than the kernels'.
        double busyNs = ON_DEVICE.stream()
                .mapToDouble(part -> times.getOrDefault(part, 0.0))
                .sum();
        if (2 * busyNs
                < times.values().stream().mapToDouble(Double::doubleValue).sum()) {
            times.keySet().removeAll(ON_DEVICE);
        }
        // However busy the GPU is then, faster kernels would only wait longer.
        Bottleneck bound = loaderSetsPace
                ? Bottleneck.INPUT
                : Collections.max(times.entrySet(), Map.Entry.comparingByValue())
                        .getKey();
        List<? extends Timed> rows = switch (bound) {
            case KERNELS ->
                Timed.heaviest(step.work(one -> one.isKernel() && one.kind() != Kind.COMMUNICATION), Verdict::part);
            case COMMUNICATION -> Timed.heaviest(step.work(one -> one.kind() == Kind.COMMUNICATION), Work::name);
            case COPIES -> Timed.heaviest(step.work(one -> !one.isKernel()), Work::name);
            default ->
                Timed.heaviest(
                        Step.select(
                                step.shares, share -> share.cause() != null && Bottleneck.of(share.cause()) == bound),
                        share -> String.valueOf(share.cause()));
        };
        double boundNs = times.getOrDefault(bound, 0.0);
        return new Verdict(
                bound,
                step.isLoop(),
                !step.work.isEmpty(),
                true,
                step.period.devices(),
                Math.round(step.ns),
                Math.round(boundNs),
                rows.isEmpty() ? null : part(rows.getFirst(), step),
                Math.round(Math.min(boundNs, Timed.total(rows))),
                mainLine(rows).label());
    }

    /** Unknown where more of the time is on no line. */
    private static Site mainLine(List<? extends Timed> rows) {
        List<? extends Timed> most =
                Timed.heaviest(rows, row -> String.valueOf(row.site().location()));
        return most.isEmpty() ? Site.UNKNOWN : most.getFirst().site();
    }

    private static String part(Timed row, Step step) {
        String call = step.host.text("longest_call");
        return call != null && row instanceof Share share && share.cause() == Cause.CALL
                ? "API calls such as " + call
                : part(row);
    }

    private static String part(Timed row) {
        if (row instanceof Work work) {
            return switch (work.kind()) {
                case MATMUL -> "matrix products";
                case CONVOLUTION -> "convolutions";
                case ELEMENTWISE -> "elementwise kernels";
                case ATTENTION, NORMALISATION, POOLING -> Words.of(work.kind());
                default -> work.operator().isEmpty() || !work.isKernel() ? work.name() : work.operator();
            };
        }
        return row instanceof Share share && share.cause() != null ? share.cause().label : "";
    }
}
