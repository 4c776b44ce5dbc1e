package dev.warpline.view.endpoints;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.diff.Comparison;
import dev.warpline.analysis.diff.Comparison.Item;
import dev.warpline.analysis.diff.Measures;
import dev.warpline.analysis.diff.Measures.Section;
import dev.warpline.report.DiffReport;
import dev.warpline.report.DiffSentences;
import dev.warpline.symbols.DistinctNames;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * What {@code warpline diff} says of two traces.
 *
 * @param warns whether the sentence says that the sides did not do the same work
 * @param remarks the sentences that follow it
 * @param changes the total first, and then the largest of each section
 */
public record Changes(
        String sentence,
        boolean warns,
        List<String> remarks,
        boolean perStep,
        List<Change> changes,
        List<Comparison.Difference> setUp) {
    private static final int MAX_A_SECTION = 12;

    /**
     * One figure on both sides.
     *
     * @param comparable false where a run that was cut short would look faster
     */
    public record Change(
            Section section,
            String name,
            String label,
            String source,
            boolean perStep,
            long a,
            long b,
            boolean comparable,
            Comparison.Verdict verdict) {}

    public static Changes of(List<ViewedTrace> traces) {
        List<Measures> sides = traces.stream()
                .map(trace -> trace.analyse(Scope.Filter.NONE, Measures::of))
                .toList();
        Comparison comparison = Comparison.of(List.of(sides.getFirst()), List.of(sides.getLast()));
        Map<String, String> kernels = DistinctNames.of(comparison.items().stream()
                .filter(item -> item.section() == Section.KERNEL)
                .map(Item::name)
                .toList());
        Map<Section, Integer> counts = new EnumMap<>(Section.class);
        List<Change> changes = new ArrayList<>();
        for (Item item : comparison.items()) {
            if (counts.merge(item.section(), 1, Integer::sum) <= MAX_A_SECTION) {
                changes.add(new Change(
                        item.section(),
                        item.name(),
                        kernels.getOrDefault(item.name(), item.name()),
                        item.source(),
                        item.perStep(),
                        Math.round(item.a()),
                        Math.round(item.b()),
                        comparison.isComparable(item),
                        comparison.verdictOf(item)));
            }
        }
        List<String> remarks = new ArrayList<>(DiffSentences.afterLead(comparison));
        DiffSentences.noiseNote(comparison).ifPresent(remarks::add);
        return new Changes(
                DiffSentences.lead(comparison),
                !DiffSentences.warning(comparison).isEmpty(),
                remarks,
                comparison.perStep(),
                changes,
                DiffReport.setUp(comparison));
    }
}
