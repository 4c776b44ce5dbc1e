package dev.warpline.analysis.advice;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Site;

/**
 * One piece of advice.
 *
 * @param kind a fixed word, for programs
 * @param title what is wrong, in words that read after the line
 * @param example one place in the trace where it happens
 */
public record Finding(String kind, Site site, String title, String evidence, String fix, Saving saving, Span example) {
    /** What the fix is predicted to take off the run. The three are equal where the replay needed no assumption. */
    public record Saving(long likelyNs, long leastNs, long mostNs) {
        static Saving of(long nanoseconds) {
            return new Saving(nanoseconds, nanoseconds, nanoseconds);
        }

        /** For a fix of which only the bounds are known. */
        static Saving between(long least, long most) {
            return new Saving((least + most) / 2, Math.min(least, most), Math.max(least, most));
        }

        Saving plus(Saving other) {
            return new Saving(likelyNs + other.likelyNs, leastNs + other.leastNs, mostNs + other.mostNs);
        }

        public String inWords() {
            return mostNs - leastNs <= likelyNs / 4
                    ? "about " + Figures.time((double) likelyNs)
                    : Figures.time((double) Math.max(0, leastNs)) + " to " + Figures.time((double) mostNs);
        }
    }

    /** The title as a sentence, with its line if that is known. */
    public String headline() {
        return (site.label() == null ? "The program" : site.label()) + " " + title + ".";
    }
}
