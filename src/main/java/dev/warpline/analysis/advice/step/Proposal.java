package dev.warpline.analysis.advice.step;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.advice.Finding;
import dev.warpline.analysis.advice.Fix;
import dev.warpline.analysis.graph.Site;
import dev.warpline.analysis.steps.Phases;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A finding in the making, with what it saves in a step. */
final class Proposal {
    /** A fix must save this much of a step, unless its rule asks for more. */
    static final double MIN_SHARE = 0.05;

    /** How far off a saving may be that rests on typical speeds. */
    private static final double DOUBT = 0.25;

    final Fix fix;
    final double savingNs;

    /** The findings that are only symptoms of this one. */
    final Set<Finding.Kind> explains = EnumSet.noneOf(Finding.Kind.class);

    private final Step step;
    private final Map<String, Object> evidence = new HashMap<>();
    private Site site;
    private Span example;
    private double stepNs;
    private double doubt = DOUBT;
    private double minShare = MIN_SHARE;

    /** It is on the heaviest line of the rows, and their time is its evidence. */
    Proposal(Step step, Fix fix, List<? extends Timed> rows, double savingNs) {
        this.step = step;
        this.fix = fix;
        this.savingNs = savingNs;
        site = Timed.line(rows);
        stepNs = step.ns;
        Span span = step.period.span();
        example = !rows.isEmpty() && rows.getFirst() instanceof Work work
                ? work.example()
                : new Span(span.start(), span.start() + span.length() / step.period.steps());
        evidence.put("time_ns", Math.round(Timed.total(rows)));
        evidence.put("is_loop", step.isLoop());
    }

    Proposal with(String name, @Nullable Object fact) {
        if (fact != null) {
            evidence.put(name, fact instanceof Double number ? (Object) Math.round(number) : fact);
        }
        return this;
    }

    /** Moves it to that line, if it is known. */
    Proposal at(Site line) {
        site = line.file() == null ? site : line;
        return this;
    }

    /** For a step that is longer than the mean one, once what this finding is about is counted. */
    Proposal outOf(double longerNs) {
        stepNs = Math.max(stepNs, longerNs);
        return this;
    }

    /** For a saving that may as well be half as much. */
    Proposal rough() {
        doubt = 2 * DOUBT;
        return this;
    }

    /** For a fix that nearly any program would gain a little from. */
    Proposal from(double share) {
        minShare = share;
        return this;
    }

    Proposal explaining(Finding.Kind... symptoms) {
        explains.addAll(List.of(symptoms));
        return this;
    }

    boolean matters() {
        return savingNs > 0 && savingNs >= minShare * stepNs;
    }

    Finding finding() {
        Phases loop = step.period.loop();
        // The run saves the same share of its steps, which may have been shorter.
        double inRun = loop == null ? savingNs : savingNs * step.ns / stepNs * (double) loop.countedSteps();
        double most = Math.min(1 + doubt, stepNs / savingNs);
        Finding finding = new Finding(
                new Finding.Place(site, step.framework, example),
                evidence,
                fix,
                new Finding.Saving(Math.round(inRun), Math.round(inRun * (1 - doubt)), Math.round(inRun * most)));
        return loop == null ? finding : finding.inStep(stepNs, savingNs, loop);
    }
}
