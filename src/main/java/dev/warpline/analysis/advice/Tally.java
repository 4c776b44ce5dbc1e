package dev.warpline.analysis.advice;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Graph;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Counts a symptom line by line, to find the line to blame. */
final class Tally {
    private final Graph graph;
    private final long[] counts;
    private final long[] times;
    private final Span[] longest;

    Tally(Graph graph) {
        this.graph = graph;
        counts = new long[graph.sites.count()];
        times = new long[counts.length];
        longest = new Span[counts.length];
        Arrays.fill(longest, new Span(graph.span.start(), graph.span.start()));
    }

    void add(int site, long start, long end) {
        counts[site]++;
        times[site] += end - start;
        if (end - start > longest[site].length()) {
            longest[site] = new Span(start, end);
        }
    }

    long count() {
        return Arrays.stream(counts).sum();
    }

    long time() {
        return Arrays.stream(times).sum();
    }

    long count(int site) {
        return counts[site];
    }

    long time(int site) {
        return times[site];
    }

    Span example(int site) {
        return longest[site];
    }

    /** The lines that have the symptom, worst first. */
    List<Integer> ranking() {
        return IntStream.range(0, counts.length)
                .filter(site -> counts[site] > 0)
                .boxed()
                .sorted(Comparator.comparingLong(site -> -times[site]))
                .toList();
    }

    int worst() {
        return ranking().stream().findFirst().orElse(0);
    }

    /** A sentence, after a space, that names the lines but the worst. Empty if there are none. */
    String otherLines() {
        List<String> others = ranking().stream()
                .skip(1)
                .filter(site -> site != 0)
                .map(site -> String.valueOf(graph.sites.get(site).label()))
                .toList();
        return others.isEmpty()
                ? ""
                : " That includes " + String.join(", ", others.subList(0, Math.min(3, others.size())))
                        + (others.size() > 3 ? " and " + Figures.count(others.size() - 3, "more line") : "") + ".";
    }
}
