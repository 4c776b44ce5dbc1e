package dev.warpline.report;

import static dev.warpline.analysis.Figures.share;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.advice.step.Verdict;
import dev.warpline.report.output.Page;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Text;
import java.util.List;
import java.util.function.Consumer;

/** Lays findings out as short paragraphs. */
public final class AdviceScreen {
    static final String NO_FIX = "No fix that Warpline knows would save much of it.";

    private static final String INDENT = "     ";

    private AdviceScreen() {}

    /** For the summary: the finding and its fix. */
    static void printTop(List<Recommendation> findings, String command, Page page) {
        if (!findings.isEmpty()) {
            printTop(findings, Summary.TOP_ADVICE, page, terminal -> offerProof(findings, command, terminal));
        }
    }

    /** With no more than this many, and no offer to prove them. */
    public static void printTop(List<Recommendation> findings, int most, Page page) {
        if (most > 0 && !findings.isEmpty()) {
            printTop(findings, most, page, _ -> {});
        }
    }

    private static void printTop(List<Recommendation> findings, int most, Page page, Consumer<Terminal> ending) {
        int shown = Math.min(findings.size(), most);
        page.heading("Do this first", most, findings.size());
        page.verbatim(terminal -> {
            for (int i = 0; i < shown; i++) {
                heading(i, findings.get(i), "", terminal);
                paragraph(findings.get(i).whyStepIsLonger(), terminal);
                paragraph(findings.get(i).fix(), terminal);
            }
            ending.accept(terminal);
        });
    }

    private static void offerProof(List<Recommendation> findings, String command, Terminal terminal) {
        if (findings.stream().anyMatch(Recommendation::canBeTried)) {
            String line = "Prove it: warpline try-fixes " + Text.safe(command);
            // An import may know only the name of the process.
            boolean fits = command.matches(".*[ /].*") && Text.width(line) <= terminal.proseColumns();
            terminal.out().println(fits ? line : "Prove it: warpline try-fixes COMMAND");
        }
    }

    static void print(Verdict verdict, List<Recommendation> findings, Span run, String command, Terminal terminal) {
        terminal.out().println(Text.wrap(Text.safe(Recommendation.of(verdict)), terminal.proseColumns()));
        if (findings.isEmpty() && verdict.isTraced()) {
            terminal.out().println(NO_FIX);
        }
        for (int i = 0; i < findings.size(); i++) {
            Recommendation finding = findings.get(i);
            terminal.out().println();
            long savingNs = finding.saving().likelyNs();
            heading(i, finding, savingNs == 0 ? "" : " (" + share(savingNs, run.length()) + " of the run)", terminal);
            String source = finding.site().source();
            if (source != null) {
                String fitted = Text.fit(Text.safe(source.strip()), terminal.proseColumns() - INDENT.length(), false);
                terminal.out().println(INDENT + terminal.dim(fitted));
            }
            paragraph(finding.evidence(), terminal);
            paragraph("Fix: " + finding.fix(), terminal);
        }
        offerProof(findings, command, terminal);
    }

    private static void heading(int index, Recommendation finding, String share, Terminal terminal) {
        String headline = Text.safe(finding.headline());
        String step = finding.stepInWords();
        String saving = (step.isEmpty() ? "Saves " + finding.savingInWords() + share : step) + ".";
        int room = terminal.proseColumns() - INDENT.length();
        boolean fits = Text.width(headline) + 1 + Text.width(saving) <= room;
        terminal.out()
                .println(Text.pad(index + 1 + ". ", INDENT.length(), true)
                        + wrapped(headline, terminal)
                        + (fits ? " " : "\n" + INDENT)
                        + terminal.accent(saving));
    }

    private static void paragraph(String text, Terminal terminal) {
        if (!text.isEmpty()) {
            terminal.out().println(INDENT + wrapped(Text.safe(text), terminal));
        }
    }

    private static String wrapped(String text, Terminal terminal) {
        return Text.wrap(text, terminal.proseColumns() - INDENT.length()).replace("\n  ", "\n" + INDENT);
    }
}
