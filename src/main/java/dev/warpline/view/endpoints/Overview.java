package dev.warpline.view.endpoints;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.WallSplit;
import dev.warpline.analysis.graph.Site;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.report.AdviceReport;
import dev.warpline.report.Recommendation;
import dev.warpline.report.Report;
import dev.warpline.report.Summary;
import dev.warpline.store.Values;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The landing page's facts: those of the terminal's summary. */
public record Overview(
        String command,
        List<String> devices,
        boolean onlyTotals,
        long wallNs,
        long busyNs,
        long gpuSpanNs,
        boolean estimated,
        long kernelCount,
        @Nullable Long steadyFrom,
        long steadyBusyNs,
        @Nullable Loop loop,
        List<Share> split,
        List<String> memory,
        String verdict,
        List<Tip> advice,
        ReportRows lines,
        ReportRows kernels,
        ReportRows copies,
        Outcome outcome) {
    private static final int TOP = 8;

    /** A part of the wall time. */
    public record Share(Cause.Part cause, String label, long ns) {}

    /** The steps. Start-up lies before them, and exit after them. */
    public record Loop(long steps, long stepNs, boolean estimated, long start, long end) {}

    /** A piece of advice. */
    public record Tip(
            @Nullable String file, long line, String title, String evidence, String fix, String saving, Span example) {
        static Tip of(Recommendation finding, long origin) {
            Site site = finding.site();
            Span example = finding.example();
            return new Tip(
                    site.location() == null ? null : site.file(),
                    site.line(),
                    finding.title(),
                    finding.evidence(),
                    finding.fix(),
                    finding.savingInWords(),
                    new Span(example.start() - origin, example.end() - origin));
        }
    }

    public static Overview of(ViewedTrace trace) {
        return trace.analyse(Scope.Filter.NONE, scope -> of(trace, scope));
    }

    public static Overview of(ViewedTrace trace, Scope scope) {
        Summary summary = Summary.of(scope);
        WallSplit wall = summary.wall();
        Phases phases = summary.knowsPhases() ? summary.phases() : null;
        List<Share> split = new ArrayList<>();
        wall.split().forEach((cause, ns) -> split.add(new Share(cause, cause.label(), ns)));
        boolean knowsTime = split.stream().anyMatch(part -> part.cause != Cause.Part.OTHER && part.ns > 0);
        return new Overview(
                summary.command(),
                summary.devices(),
                summary.onlyTotals(),
                summary.span().length(),
                summary.busyNs(),
                summary.gpuSpanNs(),
                summary.sampling().scale() > 1,
                summary.kernelCount(),
                phases == null ? null : phases.steadyFromNs() - scope.origin(),
                phases == null ? 0 : phases.steadyBusyNs(),
                phases == null
                        ? null
                        : new Loop(
                                phases.steps(),
                                phases.stepNs(),
                                phases.estimated(),
                                phases.startNs() - scope.origin(),
                                phases.endNs() - scope.origin()),
                split,
                summary.memory().verdict(),
                knowsTime ? AdviceReport.verdict(scope) : "",
                summary.advice().stream()
                        .limit(Summary.TOP_ADVICE)
                        .map(finding -> Tip.of(finding, scope.origin()))
                        .toList(),
                top(trace, Summary.LINES, Summary.lines(scope)),
                top(trace, Summary.KERNELS, summary.kernels()),
                top(trace, Summary.COPIES, summary.copies()),
                Outcome.of(summary, scope.database()));
    }

    private static ReportRows top(ViewedTrace trace, Report report, List<Values> rows) {
        List<List<? extends @Nullable Object>> cells = new ArrayList<>();
        rows.forEach(row -> cells.add(report.cells(row)));
        return ReportRows.of(report.columns(), cells, List.of(), trace.kernelLabels)
                .first(TOP);
    }
}
