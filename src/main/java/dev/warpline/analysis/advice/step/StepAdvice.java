package dev.warpline.analysis.advice.step;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.advice.Finding;
import dev.warpline.analysis.advice.Findings;
import dev.warpline.analysis.advice.Fix;
import dev.warpline.analysis.advice.Framework;
import dev.warpline.analysis.derive.Tables;
import dev.warpline.analysis.graph.Site;
import dev.warpline.analysis.operators.Kind;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.store.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Joins the replay's findings with those of the rules on the mean step, and keeps the causes that matter. */
public final class StepAdvice {
    public static final String TABLE = "step_findings";

    /** Of the run, for a fix outside its loop. */
    private static final double MIN_RUN_SHARE = 0.02;

    private static final double NOTICEABLE_NS = 10e6;

    /** Of a step. Most loops copy their batches in the kernels' stream, and lose little by it. */
    private static final double WORTH_STREAMS = 0.15;

    private final Step step;
    private final Span run;
    private final List<Proposal> proposals = new ArrayList<>();
    private final boolean loaderSetsPace;

    private StepAdvice(Scope scope) {
        step = new Step(scope);
        run = scope.span();
        Consumer<Proposal> offer = proposal -> {
            if (proposal.matters()) {
                proposals.add(proposal);
            }
        };
        loaderSetsPace = Loader.check(step, offer);
        HostWork.check(step, offer);
        Arithmetic.check(step, offer);
        Fusing.check(step, offer);
        Utilisation.check(step, offer);
    }

    public static void derive(Scope scope, Tables out) {
        StepAdvice advice = new StepAdvice(scope);
        List<Finding> replayed = scope.database()
                .list("FROM findings", row -> row.as(Findings.class).finding());
        out.put(
                TABLE,
                Findings.class,
                advice.joined(replayed).stream()
                        .map(finding -> Findings.of(Switches.named(finding, scope.database())))
                        .toList());
        Verdict verdict =
                scope.sampling().isUntraced() ? Verdict.UNTRACED : Verdict.of(advice.step, advice.loaderSetsPace);
        out.put("verdict", Verdict.class, List.of(verdict));
    }

    private List<Finding> joined(List<Finding> replayed) {
        List<Finding> kept =
                replayed.stream().map(this::inStep).flatMap(Optional::stream).toList();
        // The replay knows more of launches, of waits that it explains, and of a step that is spent compiling.
        if (kept.stream()
                .anyMatch(
                        one -> one.kind() == Finding.Kind.LAUNCH_BOUND || one.kind() == Finding.Kind.LAUNCH_BLOCKING)) {
            proposals.removeIf(proposal -> proposal.fix == Fix.LAUNCH_TOGETHER);
        }
        if (kept.stream().anyMatch(one -> one.kind() == Finding.Kind.UNIFIED_MEMORY)) {
            proposals.removeIf(proposal -> proposal.fix.kind == Finding.Kind.HOST_WORK);
        }
        if (kept.stream().anyMatch(one -> one.kind() == Finding.Kind.INPUT)) {
            proposals.removeIf(proposal -> proposal.fix == Fix.MOVE_WORK_OFF_LOOP);
        }
        // Where the GPU's work could hide most of the host's, that is the smaller change.
        double hiddenNs = kept.stream()
                .filter(one -> one.kind() == Finding.Kind.WAIT_IN_LOOP)
                .mapToDouble(
                        one -> step.isLoop() ? one.stepSavingNs() : one.saving().likelyNs())
                .sum();
        proposals.removeIf(proposal -> proposal.fix == Fix.MOVE_WORK_OFF_LOOP && proposal.savingNs < 1.5 * hiddenNs);
        if (!kept.isEmpty()) {
            proposals.removeIf(proposal -> proposal.fix == Fix.COPY_LESS);
        }
        List<Proposal> causes = new ArrayList<>();
        for (Proposal proposal : proposals) {
            if (!isExplained(proposal.fix.kind, causes)) {
                causes.removeIf(earlier -> proposal.explains.contains(earlier.fix.kind));
                causes.add(proposal);
            }
        }
        return Stream.concat(
                        kept.stream().filter(one -> !isExplained(one.kind(), causes)),
                        causes.stream().map(Proposal::finding))
                .map(this::withCause)
                .toList();
    }

    private static boolean isExplained(Finding.Kind kind, List<Proposal> causes) {
        return causes.stream().anyMatch(cause -> cause.explains.contains(kind));
    }

    /** A finding of the replay's with its saving in a step, if that matters. */
    private Optional<Finding> inStep(Finding finding) {
        Phases loop = step.period.loop();
        double inRun = (double) finding.saving().likelyNs();
        Finding.Place place = finding.place();
        boolean isInKernel = finding.kind().isInKernel;
        if (loop == null
                || (isInKernel
                        && step.work(one -> one.name().equals(finding.kernel())).isEmpty())) {
            return Optional.of(finding).filter(_ -> inRun >= MIN_RUN_SHARE * (double) run.length());
        }
        double saving = inRun / (double) loop.steps();
        double stepNs = step.ns;
        if (finding.kind() == Finding.Kind.RECOMPILING) {
            // The mean step leaves out rare slow ones.
            stepNs += Math.max(0, saving - step.time(Cause.COMPILE) - step.time(Cause.KERNELS));
        } else if (isInKernel) {
            saving = Math.min(saving, step.time(Cause.KERNELS));
        } else if (place.example().end() < loop.startNs() && !isInStep(place.site())) {
            return Optional.of(finding.inSetUp()).filter(_ -> inRun >= Proposal.MIN_SHARE * (double) run.length());
        } else if (finding.kind() != Finding.Kind.UNIFIED_MEMORY && finding.kind() != Finding.Kind.NO_OVERLAP) {
            // What it saves during warm-up is not a step's.
            saving = Math.min(saving, step.ns - step.time(Cause.KERNELS));
        }
        saving = Math.min(saving, stepNs);
        double share = finding.change() == Fix.ADD_STREAMS ? WORTH_STREAMS : Proposal.MIN_SHARE;
        return saving >= share * stepNs && inRun >= Math.min(NOTICEABLE_NS, MIN_RUN_SHARE * (double) run.length())
                ? Optional.of(finding.inStep(stepNs, saving, loop))
                : Optional.empty();
    }

    private boolean isInStep(Site site) {
        return step.shares.stream().anyMatch(share -> share.site().isAt(site));
    }

    /** Puts a finding in the terms of the compiler that is behind it, and on the line that the compiler names. */
    private Finding withCause(Finding finding) {
        Values facts = step.period.facts();
        if (finding.change() == Fix.COMPILE_ONCE) {
            boolean isCudnn = step.work.stream()
                    .anyMatch(one -> one.kind() == Kind.ATTENTION && one.name().startsWith("cudnn"));
            if (isCudnn && step.framework == Framework.PYTORCH && step.host.real("nvrtc_ns") > 0) {
                return finding.as(Fix.AVOID_CUDNN_ATTENTION, finding.place().site(), Map.of());
            }
            Site named = step.sites.get(step.sites.ofStack(facts.number("recompile_stack")));
            Site site = Stream.of(named, finding.place().site())
                    .filter(one -> one.file() != null)
                    .findFirst()
                    .orElseGet(() -> Timed.line(step.compiling));
            boolean isDynamo = facts.text("recompile_reason") != null
                    || step.work.stream().anyMatch(Work::isFused)
                    || step.compiling.stream().anyMatch(one -> one.isInside("_dynamo/") && one.isReady());
            return finding.as(
                    Fix.COMPILE_ONCE,
                    site,
                    Map.of("reason", facts.textOrEmpty("recompile_reason"), "is_dynamo", isDynamo, "other_lines", ""));
        }
        if (finding.change() == Fix.PIN_MEMORY) {
            boolean returns = 2 * Math.min(step.bytes("HtoD"), step.bytes("DtoH"))
                    > Math.max(step.bytes("HtoD"), step.bytes("DtoH"));
            return finding.as(Fix.PIN_MEMORY, finding.place().site(), Map.of("is_round_trip", returns));
        }
        Site broken = step.sites.get(step.sites.ofStack(facts.number("break_stack")));
        if (broken.file() != null
                && (finding.change() == Fix.LAUNCH_TOGETHER || finding.change() == Fix.FUSE_ELEMENTWISE)) {
            return finding.as(
                    Fix.MEND_GRAPH_BREAKS,
                    broken,
                    Map.of("reason", facts.textOrEmpty("break_reason"), "breaks", facts.numberOrZero("graph_breaks")));
        }
        return finding.change() == Fix.LAUNCH_TOGETHER
                ? finding.as(Fix.LAUNCH_TOGETHER, finding.place().site(), HostWork.whatLaunches(step))
                : finding;
    }
}
