package dev.warpline.report;

import static dev.warpline.report.output.Column.data;
import static dev.warpline.report.output.Column.optional;
import static dev.warpline.trace.Row.NULL;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.advice.Advice;
import dev.warpline.analysis.advice.Finding;
import dev.warpline.analysis.advice.step.StepAdvice;
import dev.warpline.analysis.advice.step.Verdict;
import dev.warpline.analysis.graph.Site;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Unit;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What to change, with the saving that a replay of the trace predicts. */
public final class AdviceReport {
    static final Report REPORT = Report.of(
                    "advice",
                    "What should I change, and how much will that save?",
                    20,
                    List.of(
                            optional("step_saving_ns", "Saves a step", Unit.DURATION)
                                    .onlyInTables(),
                            Column.of("saving_ns", "Saves", Unit.DURATION),
                            optional("least_saving_ns", "At least", Unit.DURATION),
                            optional("most_saving_ns", "At most", Unit.DURATION),
                            data("percent", Unit.PERCENT),
                            data("kind", Unit.TEXT),
                            data("location", Unit.PLACE),
                            data("file", Unit.TEXT),
                            data("line", Unit.ID),
                            data("source", Unit.TEXT),
                            data("example_ns", Unit.TIME),
                            Column.of("finding", "Finding", Unit.TEXT),
                            Column.of("evidence", "Evidence", Unit.TEXT),
                            Column.of("fix", "Fix", Unit.TEXT),
                            data("change", Unit.TEXT),
                            data("step_ns", Unit.DURATION),
                            data("step_saving_ns", Unit.DURATION),
                            data("bottleneck", Unit.TEXT)),
                    AdviceReport::produce)
            .withScreen((scope, options, page) -> page.verbatim(terminal -> AdviceScreen.print(
                    Verdict.of(scope),
                    findings(scope, options),
                    scope.span(),
                    Summary.command(scope.database()),
                    terminal)));

    private record Row(
            long savingNs,
            long leastSavingNs,
            long mostSavingNs,
            double percent,
            String kind,
            @Nullable String location,
            @Nullable String file,
            long line,
            @Nullable String source,
            long exampleNs,
            String finding,
            String evidence,
            String fix,
            String change,
            long stepNs,
            long stepSavingNs,
            String bottleneck) {}

    private AdviceReport() {}

    /** Largest saving first. */
    public static List<Recommendation> findings(Scope scope) {
        return Advice.of(scope).stream().map(Recommendation::new).toList();
    }

    /** What bounds a step, or the run. */
    public static String verdict(Scope scope) {
        return Recommendation.of(Verdict.of(scope));
    }

    private static void produce(Scope scope, Report.Options options, Consumer<Record> rows) {
        List<Recommendation> all = findings(scope, options);
        all.forEach(finding -> rows.accept(row(finding, scope)));
        if (all.isEmpty()) {
            options.notes().accept(verdict(scope) + " " + AdviceScreen.NO_FIX);
        }
    }

    private static List<Recommendation> findings(Scope scope, Report.Options options) {
        List<Recommendation> all = findings(scope);
        SqlReport.addNotes("missing-data", scope, options);
        if (scope.database().number("SELECT count(*) FROM " + StepAdvice.TABLE) > 0) {
            SqlReport.addNotes("replay-limits", scope, options);
        }
        return all;
    }

    private static Row row(Recommendation advice, Scope scope) {
        Site site = advice.site();
        Finding.Saving saving = advice.saving();
        long stepNs = advice.finding().stepNs();
        return new Row(
                saving.likelyNs(),
                saving.leastNs(),
                saving.mostNs(),
                Column.percent(saving.likelyNs(), scope.span().length()),
                advice.kind(),
                site.location(),
                site.file(),
                site.lineOrNull(),
                site.source(),
                advice.example().start() - scope.origin(),
                advice.headline(),
                advice.evidence(),
                advice.fix(),
                Recommendation.key(advice.finding().change()),
                stepNs == 0 ? NULL : stepNs,
                stepNs == 0 ? NULL : advice.finding().stepSavingNs(),
                Recommendation.key(Verdict.of(scope).bottleneck()));
    }
}
