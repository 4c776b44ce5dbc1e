package dev.warpline.view;

import dev.warpline.report.Reports;
import dev.warpline.store.Folders;
import dev.warpline.trace.Problem;
import dev.warpline.view.answers.Changes;
import dev.warpline.view.answers.Details;
import dev.warpline.view.answers.Flame;
import dev.warpline.view.answers.Histogram;
import dev.warpline.view.answers.Layout;
import dev.warpline.view.answers.Overview;
import dev.warpline.view.answers.Pictures;
import dev.warpline.view.answers.Question;
import dev.warpline.view.answers.RankSteps;
import dev.warpline.view.answers.ReportRows;
import dev.warpline.view.answers.Search;
import dev.warpline.view.answers.Selection;
import dev.warpline.view.answers.Sources;
import dev.warpline.view.answers.SqlBox;
import dev.warpline.view.answers.StepTimes;
import dev.warpline.view.answers.Usage;
import dev.warpline.view.answers.ViewedTrace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Answers the page's questions, for the server and for a saved file alike. A new question is one line here. */
public final class Api {
    /** Answers that read the whole trace. Unless they are narrowed, they are worked out once and kept. */
    private static final Map<String, BiFunction<ViewedTrace, Question, Object>> KEPT = Map.ofEntries(
            Map.entry("layout", (trace, _) -> Layout.of(trace)),
            Map.entry("overview", (trace, _) -> Overview.of(trace)),
            Map.entry("usage", (trace, _) -> Usage.of(trace.index)),
            Map.entry("steps", (trace, _) -> StepTimes.of(trace.index)),
            Map.entry("job", (trace, _) -> RankSteps.isJob(trace)),
            Map.entry("ranks", (trace, _) -> RankSteps.of(trace)),
            Map.entry("flame", Flame::of),
            Map.entry("lines", (trace, _) -> Sources.costs(trace)),
            Map.entry("report", ReportRows::of),
            Map.entry("histogram", Histogram::of));

    private static final Map<String, BiFunction<ViewedTrace, Question, Object>> FRESH = Map.ofEntries(
            Map.entry("picture", Pictures::of),
            Map.entry("event", Details::of),
            Map.entry("stack", Details::stack),
            Map.entry("search", Search::of),
            Map.entry("selection", Selection::of),
            Map.entry("source", Sources::text),
            Map.entry("sql", SqlBox::answer));

    private static final Set<String> NARROWING = Set.of("from", "sort", "filter", "speedup");

    final List<ViewedTrace> traces;

    /** What there is to look at. */
    public record Contents(List<String> traces, List<Listed> reports, boolean hasRanks) {}

    /** A report. */
    public record Listed(String name, String question) {}

    /** A {@link Problem}, as the page shows it. */
    public record Failure(String error, String fix) {
        static Failure of(Throwable failure) {
            return switch (failure) {
                case Problem problem -> new Failure(String.valueOf(problem.getMessage()), problem.fix());
                case OutOfMemoryError _ ->
                    new Failure("Warpline ran out of memory.", "Give it more, as with WARPLINE_JAVA_OPTIONS=-Xmx8g.");
                default ->
                    new Failure(
                            "Warpline has met a fault of its own: " + failure,
                            "Please report it, with what `warpline view` prints under WARPLINE_DEBUG=1.");
            };
        }
    }

    public Api(List<ViewedTrace> traces) {
        this.traces = traces;
    }

    /** Works out what the first screen needs. */
    void prepare() {
        for (String name : List.of("job", "layout", "usage", "steps", "overview")) {
            answer(Question.of(name, "trace", 0));
        }
    }

    /** JSON, but for a picture. */
    byte[] answer(Question question) {
        if (question.name().equals("contents")) {
            return Json.of(new Contents(
                    traces.stream().map(trace -> trace.name).toList(),
                    Reports.ALL.stream()
                            .map(report -> new Listed(report.name(), report.question()))
                            .toList(),
                    IntStream.range(0, traces.size())
                            .anyMatch(trace ->
                                    Arrays.equals(answer(Question.of("job", "trace", trace)), Json.of(true)))));
        }
        if (traces.size() == 2 && Set.of("changes", "flames").contains(question.name())) {
            return Json.of(question.name().equals("changes") ? Changes.of(traces) : Flame.of(traces, question));
        }
        ViewedTrace trace = trace(question);
        BiFunction<ViewedTrace, Question, Object> answerer =
                KEPT.getOrDefault(question.name(), FRESH.get(question.name()));
        if (answerer == null) {
            throw new Problem.Usage("The viewer has no answer named " + question.name() + ".", "Reload the page.");
        }
        if (KEPT.containsKey(question.name()) && NARROWING.stream().noneMatch(question::has)) {
            return kept(trace, question, answerer);
        }
        Object answer = answerer.apply(trace, question);
        return answer instanceof byte[] bytes ? bytes : Json.of(answer);
    }

    ViewedTrace trace(Question question) {
        return traces.get((int) question.position("trace", traces.size()));
    }

    private static byte[] kept(
            ViewedTrace trace, Question question, BiFunction<ViewedTrace, Question, Object> answerer) {
        SortedMap<String, String> parameters = new TreeMap<>(question.parameters());
        parameters.remove("trace");
        Path file = trace.cache.resolve(Digest.of(new Question(question.name(), parameters).key()) + ".json");
        try {
            return Files.readAllBytes(file);
        } catch (IOException notYet) {
            byte[] answer = Json.of(answerer.apply(trace, question));
            try {
                Folders.replace(file, draft -> Files.write(draft, answer));
            } catch (IOException full) {
                // It is worked out again next time.
            }
            return answer;
        }
    }
}
