package dev.warpline.report;

import static dev.warpline.analysis.Figures.share;
import static dev.warpline.analysis.Figures.time;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.diff.Comparison;
import dev.warpline.analysis.diff.Comparison.Item;
import dev.warpline.analysis.diff.Comparison.Verdict;
import dev.warpline.analysis.diff.Ending;
import dev.warpline.analysis.diff.Gate;
import dev.warpline.analysis.diff.Measures.Section;
import dev.warpline.analysis.diff.Peak;
import dev.warpline.symbols.ShortNames;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Says what a comparison comes to. */
public final class DiffSentences {
    /** A part is named if it makes up this much of its total's change. */
    private static final double MIN_SHARE_OF_CHANGE = 0.25;
    /** Or, where the total stays, if it moved by this much of it. */
    private static final double MIN_SHARE_OF_TOTAL = 0.05;

    private static final List<List<Section>> CULPRITS = List.of(
            List.of(Section.CAUSE), List.of(Section.KERNEL, Section.COPY, Section.COMPILE), List.of(Section.LINE));

    private DiffSentences() {}

    /** What to know first: that the times can't be trusted, or else the largest real change. */
    public static String lead(Comparison comparison) {
        return warning(comparison).isEmpty() ? total(comparison, comparison.lead()) : warning(comparison);
    }

    /** What else is said before the tables. */
    public static List<String> afterLead(Comparison comparison) {
        Item lead = comparison.lead();
        List<String> sentences = new ArrayList<>();
        sentences.add(warning(comparison).isEmpty() ? "" : total(comparison, lead));
        sentences.add(culprits(comparison, lead));
        comparison.totals().stream()
                .filter(total -> !total.equals(lead))
                .forEach(total -> sentences.add(total(comparison, total)));
        comparison.peaks().stream()
                .filter(peak -> Math.abs(peak.change()) >= DiffReport.MIN_SHOWN)
                .forEach(peak -> sentences.add(of(peak)));
        sentences.removeIf(String::isEmpty);
        return sentences;
    }

    /** Says so if the noise is unknown. */
    public static Optional<String> noiseNote(Comparison comparison) {
        Item headline = comparison.headline();
        return Double.isNaN(headline.noise()) && comparison.isComparable(headline)
                ? Optional.of("The runs share no steps, so nothing tells change from noise. Give repeated runs, as in"
                        + " `warpline diff A1 A2 A3 --vs B1 B2 B3`.")
                : Optional.empty();
    }

    /** Why the sides did not do the same work, or nothing. */
    public static String warning(Comparison comparison) {
        Ending a = comparison.a().ending();
        Ending b = comparison.b().ending();
        if (b.isWorseThan(a)) {
            return "B ended worse than A: " + b.words() + ".";
        }
        if (a.isBad()) {
            return b.isBad()
                    ? "Both ended badly. A: " + a.words() + ". B: " + b.words() + "."
                    : "A ended worse than B: " + a.words() + ".";
        }
        return comparison.lostItsKernels() ? "B ran no kernels, though A did." : "";
    }

    /** What became of a total. */
    static String total(Comparison comparison, Item total) {
        String subject = total.perStep() ? "A step" : "The run";
        String figures = time(total.a()) + " in A, " + time(total.b()) + " in B"
                + (Double.isNaN(total.noise()) ? "" : ", with noise of " + time(total.noise())) + ".";
        if (!comparison.isComparable(total)) {
            return "A run that was cut short is not a faster one: " + figures;
        }
        if (total.verdict() == Verdict.SAME) {
            return subject + " takes as long as before: " + figures;
        }
        return subject + " takes " + share(Math.abs(total.change()), total.a())
                + (total.change() > 0 ? " longer: " : " less: ") + figures;
    }

    /** The cause, the kernel or copy, and the line that moved most in the total's direction. Empty if none did. */
    static String culprits(Comparison comparison, Item total) {
        boolean stays = total.verdict() == Verdict.SAME;
        String names = CULPRITS.stream()
                .flatMap(sections -> comparison
                        .changesIn(total)
                        .filter(item -> sections.contains(item.section()))
                        .filter(item -> stays
                                ? Math.abs(item.change()) >= MIN_SHARE_OF_TOTAL * total.a()
                                : item.change() / total.change() >= MIN_SHARE_OF_CHANGE)
                        .max(Comparator.comparingDouble(item -> Math.abs(item.change())))
                        .stream())
                .map(item -> (item.section() == Section.KERNEL ? ShortNames.of(item.name()) : item.name()) + " ("
                        + signed(item.change()) + ")")
                .collect(Collectors.joining(", "));
        return names.isEmpty() || !comparison.isComparable(total)
                ? ""
                : (stays ? "Within it: " : "Mostly: ") + names + ".";
    }

    /** What the gate finds, and why. */
    public static String of(Gate gate) {
        Comparison comparison = gate.comparison();
        String limit = limit(gate.limit());
        Item headline = comparison.headline();
        return switch (gate.result()) {
            case ENDED_WORSE -> warning(comparison);
            case OVER_LIMIT ->
                gate.regressions().stream()
                        .map(total -> (total(comparison, total) + " That is over " + limit + ". "
                                        + culprits(comparison, total))
                                .strip())
                        .collect(Collectors.joining(" "));
            case INCOMPLETE -> "The gate can't tell, since a run was cut short and the runs share no steps.";
            case TOO_NOISY ->
                "The gate can't tell: the noise is " + share(headline.noise(), headline.a()) + ", over the limit of "
                        + limit + ". " + (gate.runsNeeded() < Gate.MAX_RUNS ? "About " : "Over ") + gate.runsNeeded()
                        + " runs a side would, as in `warpline diff A1 A2 A3 --vs B1 B2 B3`.";
            case PASSED -> "B is within the limit of " + limit + ".";
        };
    }

    /** What became of a peak of memory. */
    public static String of(Peak peak) {
        return "The peak of " + peak.kind() + (peak.isOfTensors() ? "" : " memory") + " is "
                + share(Math.abs(peak.b() - peak.a()), peak.a()) + (peak.change() > 0 ? " higher: " : " lower: ")
                + Figures.bytes(peak.a()) + " in A, " + Figures.bytes(peak.b()) + " in B.";
    }

    /** As the user wrote it. */
    static String limit(double share) {
        return new BigDecimal(100 * share, MathContext.DECIMAL32)
                        .stripTrailingZeros()
                        .toPlainString() + "%";
    }

    static String signed(double nanoseconds) {
        return (nanoseconds >= 1 ? "+" : "") + time(nanoseconds);
    }
}
