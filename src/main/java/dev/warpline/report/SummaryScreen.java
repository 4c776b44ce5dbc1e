package dev.warpline.report;

import static dev.warpline.analysis.Figures.count;
import static dev.warpline.analysis.Figures.share;
import static dev.warpline.analysis.Figures.time;

import dev.warpline.analysis.Failure;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.WallSplit;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.report.output.Page;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Text;
import dev.warpline.trace.Notice;
import java.util.ArrayList;
import java.util.List;

/** Lays the summary out on one screen. */
final class SummaryScreen {

    private static final int MIN_TITLE_ROOM = 10;

    private final Summary summary;
    private final Page page;
    private final long wallNs;

    SummaryScreen(Summary summary, Page page) {
        this.summary = summary;
        this.page = page;
        wallNs = summary.span().length();
    }

    void print(Scope scope, int top) {
        headline();
        summary.memory().print(page);
        new SummaryTables(scope, summary, page, top).print();
        AdviceScreen.printTop(summary.advice(), summary.command(), page);
        Diagnostics diagnostics = summary.diagnostics().without(Notice.INTERRUPTED);
        if (!diagnostics.losses().isEmpty() || !diagnostics.notices().isEmpty()) {
            page.verbatim(terminal -> {
                terminal.out().println();
                diagnostics.print(terminal);
            });
        }
    }

    /** A bad ending is the last thing to be cut. */
    private void title(Terminal terminal) {
        int width = terminal.proseColumns();
        String failure = Text.fit(Failure.describe(summary.failures()), width, false);
        int room = width - (failure.isEmpty() ? 0 : failure.length() + 2);
        String on = summary.devices().isEmpty() ? "" : "on " + Text.safe(String.join(", ", summary.devices()));
        on = room < MIN_TITLE_ROOM ? "" : Text.fit(on, room / 2, false);
        String command =
                room < MIN_TITLE_ROOM ? "" : Text.fit(Text.safe(summary.command()), room - Text.width(on) - 2, false);
        List<String> words = new ArrayList<>();
        if (!command.isEmpty()) {
            words.add(terminal.bold(command));
        }
        if (!on.isEmpty()) {
            words.add(terminal.dim(on));
        }
        if (!failure.isEmpty()) {
            words.add(terminal.warning(failure));
        }
        if (!words.isEmpty()) {
            terminal.out().println(String.join("  ", words));
        }
    }

    private void headline() {
        page.verbatim(this::title);
        WallSplit wall = summary.wall();
        List<String> figures = new ArrayList<>(List.of(summary.onlyTotals() ? "No timeline" : time(wallNs)));
        if (summary.onlyTotals()) {
            figures.add(count(summary.kernelCount(), "kernel") + " taking " + time(summary.workNs()));
        } else if (wall.streams() > 0 || wall.busyNs() > 0) {
            figures.addAll(work());
        }
        figures.add(losses());
        if (summary.sampling().hasMeasuredCost()) {
            figures.add(Estimates.measuredCost(summary.sampling(), summary.recordingCostNs(), wallNs));
        } else if (summary.recordingCostNs() > 0) {
            figures.add("recording cost about " + time(summary.recordingCostNs()));
        }
        page.prose(String.join(", ", figures));
        Phases phases = summary.phases();
        if (phases != null) {
            phases(phases);
        }
        if (wall.streams() > 1) {
            page.prose(count(wall.streams(), "stream")
                    + (wall.overlapNs() == 0
                            ? ", working one at a time"
                            : ", working side by side for "
                                    + time(summary.sampling().scaled(wall.overlapNs())) + " ("
                                    + share(wall.overlapNs(), wall.busyNs()) + " of the busy time)"));
        }
    }

    private List<String> work() {
        String about = summary.sampling().scale() > 1 ? "about " : "";
        String share = share(summary.busyNs(), summary.gpuSpanNs())
                + (summary.gpuSpanNs() < wallNs ? " of the traced time" : "");
        return List.of(
                "GPU busy " + about + time(summary.busyNs()) + " (" + share + ")",
                about + count(summary.kernelCount(), "kernel"));
    }

    private void phases(Phases phases) {
        String steps =
                (phases.estimated() ? "about " : "") + count(phases.steps(), "step") + " of " + time(phases.stepNs());
        if (!summary.knowsPhases()) {
            page.prose(summary.sampling().isRandom() ? "About " + steps.replace("about ", "") : "Traced: " + steps);
            return;
        }
        if (summary.wall().busyNs() > 0) {
            steps += ", GPU " + share(phases.steadyBusyNs(), phases.steadyNs()) + " busy"
                    + (phases.steadyFromNs() > phases.startNs() ? " after warm-up" : "");
        }
        Span span = summary.span();
        page.prose(String.join(
                " │ ",
                "Start-up " + time(phases.startNs() - span.start()),
                steps,
                "exit " + time(span.end() - phases.endNs())));
    }

    /** Counts of different things don't add up, so the headline points at the warnings that name them. */
    private String losses() {
        List<Diagnostics.Loss> losses = summary.diagnostics().losses();
        if (losses.size() == 1 && losses.getFirst().cause().equals("no_result")) {
            return count(losses.getFirst().count(), "launch") + " unfinished";
        }
        return losses.isEmpty() ? "nothing lost" : count(losses.size(), "warning") + " below";
    }
}
