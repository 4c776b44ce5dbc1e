package dev.warpline.fixes;

import dev.warpline.analysis.advice.Candidate;
import dev.warpline.record.RecordOptions;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Terminal;
import dev.warpline.store.Database;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Measures candidate fixes on a few steps of a program. */
public final class TryFixes {
    public static final int MIN_STEPS = 3;

    /** Of the budget, for Warpline's own start and for clearing up. */
    private static final Duration RESERVE = Duration.ofSeconds(2);

    /**
     * What the user asked for.
     *
     * @param own the user's own candidates
     * @param only the keys of the built-in candidates to try, or none for all
     * @param steps how many to time, or 0 to choose
     */
    public record Request(
            List<String> command,
            RecordOptions settings,
            List<Candidate> own,
            List<String> only,
            long budgetNs,
            int steps) {
        boolean allows(Candidate candidate) {
            return only.isEmpty() || only.contains(candidate.key());
        }
    }

    private TryFixes() {}

    /** @param progress hears of each run as it starts */
    public static void run(Request request, Output.Format format, Terminal out, Consumer<String> progress)
            throws IOException {
        long deadlineNs = System.nanoTime() + request.budgetNs - Math.min(RESERVE.toNanos(), request.budgetNs / 10);
        try (ProgramTrials trials = new ProgramTrials(request, deadlineNs, progress);
                Database engine = new Database()) {
            ProgramTrials.Survey survey = trials.survey();
            Stream<Candidate> builtIn = Search.supported(survey.facts(), engine).stream()
                    .filter(request::allows)
                    .map(one -> one.with("folder", trials.folder()));
            List<Candidate> candidates =
                    Stream.concat(request.own.stream().distinct(), builtIn).toList();
            Search.Findings findings = new Search(trials, survey.facts(), engine).run(candidates);
            new FixesReport(findings, StepPlan.describe(survey.orders())).print(format, out);
        }
    }
}
