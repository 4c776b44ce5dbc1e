package dev.warpline.view.endpoints;

import dev.warpline.analysis.stacks.CallTree;
import dev.warpline.view.endpoints.Flame.Site;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A flame graph's frames, each summed over all the places where it is. */
public final class FrameTotals {
    private final Map<String, Total> totals = new LinkedHashMap<>();
    /** On the path that is being walked, so that recursion counts once. */
    private final Set<String> open = new HashSet<>();

    /**
     * One line, function or kernel, with a value for each trace.
     *
     * @param own what no child covers
     */
    public record Total(
            String key,
            String label,
            String style,
            @Nullable String file,
            long line,
            long[] own,
            long[] total) {
        /** In a comparison, how much that has changed. */
        private long size(long[] values) {
            return Math.abs(values[0] - (values.length > 1 ? values[1] : 0));
        }
    }

    private FrameTotals() {}

    /** Largest first. Of libraries' functions, those that are too light to draw are left out. */
    static List<Total> of(CallTree<Site> root, IntToLongFunction divisors) {
        FrameTotals all = new FrameTotals();
        root.children(_ -> 0).forEach(child -> all.add(child, null));
        List<Total> kept = all.totals.values().stream()
                .filter(one -> !Set.of("library", "native").contains(one.style)
                        || IntStream.range(0, one.total.length)
                                .anyMatch(side -> one.total[side] > Flame.LIGHTEST * root.totals[side]))
                .toList();
        for (Total one : kept) {
            for (int side = 0; side < one.own.length; side++) {
                one.own[side] /= divisors.applyAsLong(side);
                one.total[side] /= divisors.applyAsLong(side);
            }
        }
        return kept.stream()
                .sorted(Comparator.comparingLong((Total one) -> -one.size(one.own))
                        .thenComparingLong(one -> -one.size(one.total)))
                .toList();
    }

    private void add(CallTree<Site> node, @Nullable Total caller) {
        Site site = node.key;
        int sides = node.totals.length;
        // A kind of waiting is no place: its time is its caller's.
        Total frame = caller != null && site.style().startsWith("state:")
                ? caller
                : totals.computeIfAbsent(
                        site.key(sides > 1),
                        key -> new Total(
                                key,
                                site.label(),
                                site.style(),
                                site.file(),
                                site.line(),
                                new long[sides],
                                new long[sides]));
        boolean isOutermost = open.add(frame.key);
        for (int side = 0; side < sides; side++) {
            frame.own[side] += node.own(side);
            frame.total[side] += isOutermost ? node.totals[side] : 0;
        }
        node.children(_ -> 0).forEach(child -> add(child, frame));
        if (isOutermost) {
            open.remove(frame.key);
        }
    }
}
