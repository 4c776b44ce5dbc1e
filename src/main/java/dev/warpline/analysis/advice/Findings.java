package dev.warpline.analysis.advice;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Site;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;

/**
 * A {@link Finding} as a row of a derived table.
 *
 * @param evidence a JSON object
 */
public record Findings(
        Fix change,
        @Nullable String file,
        long line,
        @Nullable String source,
        Framework framework,
        long exampleStartNs,
        long exampleEndNs,
        String evidence,
        long savingNs,
        long leastSavingNs,
        long mostSavingNs) {
    public static Findings of(Finding finding) {
        Finding.Place place = finding.place();
        return new Findings(
                finding.change(),
                place.site().file(),
                place.site().line(),
                place.site().source(),
                place.framework(),
                place.example().start(),
                place.example().end(),
                JSON.std.asString(finding.evidence()),
                finding.saving().likelyNs(),
                finding.saving().leastNs(),
                finding.saving().mostNs());
    }

    public Finding finding() {
        return new Finding(
                new Finding.Place(
                        new Site(file, line, source, null), framework, new Span(exampleStartNs, exampleEndNs)),
                JSON.std.mapFrom(evidence),
                change,
                new Finding.Saving(savingNs, leastSavingNs, mostSavingNs));
    }
}
