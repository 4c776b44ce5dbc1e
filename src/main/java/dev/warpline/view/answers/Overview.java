package dev.warpline.view.answers;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.WallTime;
import dev.warpline.report.Remarks;
import dev.warpline.report.Reports;
import dev.warpline.report.Summary;
import dev.warpline.trace.Row;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The landing page's facts: those of the terminal's summary. */
public record Overview(
        String command,
        List<String> devices,
        long wallNs,
        long busyNs,
        long kernelCount,
        @Nullable Long steadyFrom,
        long steadyBusyNs,
        List<Share> split,
        ReportRows lines,
        ReportRows kernels,
        ReportRows copies,
        Remarks remarks) {
    private static final int TOP = 8;

    /** A part of the wall time. */
    public record Share(WallTime.Cause cause, String label, long ns) {}

    public static Overview of(ViewedTrace trace) {
        return trace.analyse(Scope.Filter.NONE, scope -> {
            Summary summary = Summary.of(scope);
            WallTime wall = summary.wall();
            List<Share> split = new ArrayList<>();
            wall.split().forEach((cause, ns) -> split.add(new Share(cause, cause.label, ns)));
            return new Overview(
                    summary.command(),
                    summary.devices(),
                    summary.span().length(),
                    wall.busyNs(),
                    summary.kernelCount(),
                    wall.steadyFrom() == Row.NULL ? null : wall.steadyFrom() - scope.origin(),
                    wall.steadyBusyNs(),
                    split,
                    top("lines", summary.ownLines()),
                    top("kernels", summary.kernels()),
                    top("copies", summary.copies()),
                    summary.remarks());
        });
    }

    private static ReportRows top(String report, List<List<? extends @Nullable Object>> rows) {
        return ReportRows.of(
                Reports.named(report).orElseThrow().columns(), rows.subList(0, Math.min(TOP, rows.size())));
    }
}
