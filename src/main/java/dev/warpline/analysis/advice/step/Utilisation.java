package dev.warpline.analysis.advice.step;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.advice.Fix;
import dev.warpline.analysis.operators.Kind;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Rules on work that leaves most of the device unused. */
final class Utilisation {
    private static final long SMALL_BATCH = 8;
    private static final double SMALL_KERNEL_NS = 15_000;
    private static final double LONG_KERNEL_NS = 50_000;
    private static final double FAR_BELOW_ROOF = 0.1;
    private static final double NEARLY_ALL = 0.9;
    private static final int WARP = 32;
    private static final int CACHES_IN_A_LAYER = 2;

    /** Memory is read in sectors of this many 32-bit values. */
    private static final double SECTOR = 8;

    /** For a fix that takes more than a line. */
    private static final double WORTH_REWRITING = 0.2;

    private Utilisation() {}

    static void check(Step step, Consumer<Proposal> out) {
        smallBatches(step, out);
        belowRoof(step, out);
        smallGrids(step, out);
        thinBlocks(step, out);
        if (step.time(Cause.COPIES) > NEARLY_ALL * step.ns) {
            List<Work> copies = step.work(one -> !one.isKernel());
            out.accept(new Proposal(step, Fix.COPY_LESS, copies, step.time(Cause.COPIES) / 2)
                    .with("time_ns", step.time(Cause.COPIES))
                    .with("bytes", copies.stream().mapToDouble(Work::bytes).sum())
                    .rough());
        }
        List<Work> collectives = step.work(one -> one.kind() == Kind.COMMUNICATION);
        out.accept(new Proposal(step, Fix.OVERLAP_COMMUNICATION, collectives, step.exposedNs() / 2)
                .with("exposed_ns", step.exposedNs())
                .with("count", Work.launches(collectives))
                .rough());
    }

    /** Text is generated a token at a time whatever the batch, and a program with graphs has chosen latency. */
    private static void smallBatches(Step step, Consumer<Proposal> out) {
        List<Work> growing =
                step.work(one -> one.row().flag("varies") && one.name().contains("CatArray"));
        boolean isDeliberate = Work.launches(growing) >= CACHES_IN_A_LAYER
                || step.work.stream()
                        .anyMatch(one ->
                                one.isInside("generation/utils") || one.row().flag("in_graph"));
        List<Work> kernels = step.work(Work::isKernel);
        List<Work> layers = Step.select(
                kernels,
                one -> !one.isBackward()
                        && !one.isInside("torch/optim/")
                        && (one.kind() == Kind.CONVOLUTION
                                || one.kind() == Kind.NORMALISATION
                                || one.kind() == Kind.ELEMENTWISE)
                        && !one.shapes().isEmpty()
                        && one.shapes().getFirst().size() >= 2);
        if (isDeliberate
                || !step.isLoop()
                || layers.isEmpty()
                || kernels.stream().noneMatch(Work::isProduct)
                || step.busyNs > SMALL_KERNEL_NS * step.launches) {
            return;
        }
        Function<Work, Long> batchOf = one -> one.shapes().getFirst().getFirst();
        long batch = batchOf.apply(Timed.heaviest(layers, batchOf).getFirst());
        if (batch <= SMALL_BATCH) {
            double fixed = step.ns - step.time(Cause.INPUT) - step.time(Cause.COMPILE) - HostWork.computingNs(step);
            out.accept(new Proposal(step, Fix.ENLARGE_BATCHES, kernels, 0.95 * fixed - 0.1 * step.busyNs)
                    .with("batch", batch)
                    .with("kernel_ns", step.busyNs / step.launches)
                    .from(0.5));
        }
    }

    private static void belowRoof(Step step, Consumer<Proposal> out) {
        List<Work> rows = Timed.heaviest(
                step.work(one -> one.isKernel() && !one.operator().isEmpty()), Work::label);
        double time = Timed.total(rows);
        double roof = rows.stream().mapToDouble(Work::roofNs).sum();
        if (roof > 0
                && roof < FAR_BELOW_ROOF * time
                && rows.getFirst().ns() > LONG_KERNEL_NS * rows.getFirst().count()) {
            Kind kind = rows.getFirst().kind();
            out.accept(new Proposal(step, Fix.REWORK_OPERATOR, rows, step.saving(time - 3 * roof, 0))
                    .with("operator", rows.getFirst().label())
                    .with("roof_ns", roof)
                    .with("is_index", kind == Kind.INDEX)
                    .with("is_product", kind.isProduct())
                    .rough()
                    .from(WORTH_REWRITING));
        }
    }

    /** A guess, where no counters tell: nearly every kernel gives neighbouring addresses to threads that neighbour in x. */
    private static void thinBlocks(Step step, Consumer<Proposal> out) {
        List<Work> rows = step.work(one -> one.kind() == Kind.OTHER
                && one.operator().isEmpty()
                && one.row().real("width") > 0
                && one.row().real("width") < SECTOR
                && one.row().real("threads") >= WARP
                && one.ns() > LONG_KERNEL_NS * one.count()
                && !step.hasMeasuredAccesses(one.name()));
        if (!rows.isEmpty()) {
            double gain = rows.stream()
                    .mapToDouble(one -> one.gainAt(one.row().real("width") / SECTOR))
                    .sum();
            out.accept(new Proposal(step, Fix.WIDEN_BLOCKS, rows, step.saving(gain, 0))
                    .with("kernel", rows.getFirst().name())
                    .with("width", rows.getFirst().row().real("width"))
                    .with("threads", rows.getFirst().row().real("threads"))
                    .rough()
                    .from(WORTH_REWRITING));
        }
    }

    /** A kernel of the program's own that has fewer blocks than the device has multiprocessors, or blocks under a warp. */
    private static void smallGrids(Step step, Consumer<Proposal> out) {
        List<Work> rows = Timed.heaviest(step.work(one -> one.isKernel() && one.kind() == Kind.OTHER), Work::name);
        double units = step.period.facts().real("multiprocessors");
        double blocks =
                rows.stream().mapToDouble(one -> one.row().real("blocks")).max().orElse(0);
        double threads = rows.stream()
                .mapToDouble(one -> one.row().real("threads"))
                .max()
                .orElse(0);
        boolean runsAlone = Timed.total(step.work) < 1.1 * step.busyNs;
        if (!"cuda".equals(step.period.facts().text("api")) || !runsAlone || blocks * threads <= 1 || units == 0) {
            return;
        }
        double used = Math.min(1, blocks / units) * Math.min(1, threads / WARP);
        if (used <= 0.25
                && rows.getFirst().ns() > LONG_KERNEL_NS * rows.getFirst().count()) {
            double gain = rows.stream().mapToDouble(one -> one.gainAt(used)).sum();
            out.accept(new Proposal(step, Fix.ENLARGE_GRID, rows, step.saving(gain, 0))
                    .with("kernel", rows.getFirst().name())
                    .with("blocks", blocks)
                    .with("threads", threads)
                    .with("units", units)
                    .from(WORTH_REWRITING));
        }
    }
}
