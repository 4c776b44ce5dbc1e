package dev.warpline.analysis.advice.step;

import dev.warpline.analysis.advice.Finding;
import dev.warpline.analysis.advice.Fix;
import dev.warpline.analysis.graph.Site;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** A Python loop over single elements. */
final class ElementLoop {
    private static final int MAX_LINES_APART = 8;

    /** The line of a loop over a range is sampled only if each turn does next to nothing. */
    private static final Pattern COUNTING = Pattern.compile("^for \\w+ in range\\(");

    private static final Pattern TWO_INDICES = Pattern.compile("\\w\\[[\\w +-]++(,|]\\[)[\\w +-]++]");
    /** A product, a slice, or a call of a method or a library. */
    private static final Pattern ON_ARRAYS = Pattern.compile("@|\\[[^\\[\\]:]*+:|(?<!\\bmath)\\.\\w++\\(");

    private ElementLoop() {}

    static void check(Step step, Consumer<Proposal> out) {
        if (step.launches == 0) {
            onHost(step, out);
        } else if (step.isLoop()) {
            onDevice(step, out);
        }
    }

    /** A line that fetches single values again and again, and whose kernels are single blocks. */
    private static void onDevice(Step step, Consumer<Proposal> out) {
        List<Work> fetches = Step.select(
                step.copies("DtoH"),
                one -> one.count() >= HostWork.MANY_TURNS && one.bytes() <= Long.BYTES * one.count());
        Site line = Timed.line(fetches);
        List<Work> kernels = step.work(one -> one.isKernel() && one.site().isAt(line));
        if (line.fileName().endsWith(".py")
                && Work.launches(kernels) >= HostWork.MANY_TURNS
                && kernels.stream().allMatch(one -> one.row().real("blocks") == 1)) {
            List<Share> shares = Step.select(step.shares, share -> share.site().isAt(line));
            double time = Math.min(step.ns, Timed.total(shares));
            out.accept(new Proposal(step, Fix.VECTORISE_LOOP, shares, 0.95 * time)
                    .with("fetches", Work.launches(fetches))
                    .from(0.3)
                    .explaining(Finding.Kind.LAUNCH_BOUND, Finding.Kind.SMALL_COPIES, Finding.Kind.WAIT_IN_LOOP));
        }
    }

    /** Samples can't tell the interpreter from NumPy, so this goes by the lines' text. */
    private static void onHost(Step step, Consumer<Proposal> out) {
        List<Activity> scalar = Step.select(
                step.main,
                one -> one.isReady()
                        && one.site().fileName().endsWith(".py")
                        && !ON_ARRAYS.matcher(one.source()).find());
        Site seen = Timed.line(Step.select(
                scalar,
                one -> COUNTING.matcher(one.source()).find()
                        || TWO_INDICES.matcher(one.source()).find()));
        List<Activity> body = Step.select(
                scalar,
                one -> Objects.equals(one.site().file(), seen.file())
                        && Math.abs(one.site().line() - seen.line()) <= MAX_LINES_APART);
        out.accept(new Proposal(step, Fix.VECTORISE_LOOP, body, 0.9 * Timed.total(body))
                .rough()
                .from(0.3));
    }
}
