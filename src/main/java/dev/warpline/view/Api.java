package dev.warpline.view;

import dev.warpline.analysis.Scope;
import dev.warpline.report.Report;
import dev.warpline.report.Reports;
import dev.warpline.store.Digest;
import dev.warpline.store.Folders;
import dev.warpline.system.Problem;
import dev.warpline.view.endpoints.Changes;
import dev.warpline.view.endpoints.Details;
import dev.warpline.view.endpoints.Flame;
import dev.warpline.view.endpoints.Histogram;
import dev.warpline.view.endpoints.Layout;
import dev.warpline.view.endpoints.Memory;
import dev.warpline.view.endpoints.Overview;
import dev.warpline.view.endpoints.PartLines;
import dev.warpline.view.endpoints.Pictures;
import dev.warpline.view.endpoints.RankSteps;
import dev.warpline.view.endpoints.ReportRows;
import dev.warpline.view.endpoints.Request;
import dev.warpline.view.endpoints.Roofs;
import dev.warpline.view.endpoints.Screen;
import dev.warpline.view.endpoints.Search;
import dev.warpline.view.endpoints.Selection;
import dev.warpline.view.endpoints.Sources;
import dev.warpline.view.endpoints.SqlBox;
import dev.warpline.view.endpoints.StepTimes;
import dev.warpline.view.endpoints.Usage;
import dev.warpline.view.endpoints.ViewedTrace;
import dev.warpline.view.index.Index;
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
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Serves the page's requests, for the server and for a saved file alike. A new request is one line here. */
public final class Api {
    /** Endpoints that read the whole trace. Unless they are narrowed, they are worked out once and cached. */
    private static final Map<String, BiFunction<ViewedTrace, Request, Object>> CACHED = Map.ofEntries(
            Map.entry("layout", (trace, _) -> Layout.of(trace)),
            Map.entry("overview", (trace, _) -> Overview.of(trace)),
            Map.entry("usage", (trace, _) -> Usage.of(trace.index)),
            Map.entry("steps", (trace, _) -> StepTimes.of(trace.index)),
            Map.entry("job", (trace, _) -> RankSteps.isJob(trace)),
            Map.entry("ranks", (trace, _) -> RankSteps.of(trace)),
            Map.entry("flame", (trace, request) -> Flame.of(List.of(trace), request)),
            Map.entry("lines", (trace, _) -> Sources.costs(trace)),
            Map.entry("has-counters", (trace, _) -> Roofs.hasCounters(trace)),
            Map.entry("roofs", (trace, _) -> Roofs.of(trace)),
            Map.entry("memory", (trace, _) -> Memory.of(trace)),
            Map.entry("memory-chart", Memory::chart),
            Map.entry("memory-state", Memory::state),
            Map.entry("part", PartLines::of),
            Map.entry("screen", Screen::of),
            Map.entry("report", ReportRows::of),
            Map.entry("histogram", Histogram::of));

    private static final Map<String, BiFunction<ViewedTrace, Request, Object>> UNCACHED = Map.ofEntries(
            Map.entry("picture", Pictures::of),
            Map.entry("event", Details::of),
            Map.entry("stack", Details::stack),
            Map.entry("search", Search::of),
            Map.entry("ordinal", Search::ordinal),
            Map.entry("hits", Pictures::ofHits),
            Map.entry("selection", Selection::of),
            Map.entry("source", Sources::text),
            Map.entry("sql", SqlBox::of));

    private static final Set<String> NARROWING = Set.of("from", "at", "sort", "filter", "speedup");

    final List<ViewedTrace> traces;

    /** What the terminal said while the traces were opened. */
    final List<String> warnings;

    private final @Nullable Editions editions;
    private byte @Nullable [] changes;

    /**
     * What there is to look at.
     *
     * @param edition null unless the trace was being recorded when the server started
     */
    public record Contents(
            List<String> traces,
            List<Listed> reports,
            boolean hasRanks,
            boolean hasCounters,
            Editions.@Nullable Edition edition) {}

    /** An event, if there is one. */
    public record Found(Index.@Nullable Place place) {}

    /** A report. */
    public record Listed(
            String name, String question, boolean takesSpeedups, boolean listsKernels, boolean hasScreen) {}

    /** A {@link Problem}, as the page shows it. */
    public record Failure(String error, String fix) {
        static Failure of(Throwable failure) {
            Problem problem = Problem.of(failure);
            return new Failure(String.valueOf(problem.getMessage()), problem.fix());
        }
    }

    public Api(List<ViewedTrace> traces) {
        this(traces, List.of(), null);
    }

    /** @param editions of the only trace, which is their first */
    public Api(List<ViewedTrace> traces, List<String> warnings, @Nullable Editions editions) {
        this.traces = traces;
        this.warnings = List.copyOf(warnings);
        this.editions = editions;
    }

    /** Works out what the first screen needs, with the scope that was indexed, which has much of it at hand. */
    void prepare(Scope whole) {
        for (String name : List.of("job", "has-counters", "layout", "usage", "steps")) {
            respond(Request.of(name, "trace", 0));
        }
        cached(traces.getFirst(), Request.of("overview", "trace", 0), (trace, _) -> Overview.of(trace, whole));
    }

    /** Goes through the kept responses, so that the first page needs no engine. */
    private boolean isTrueOfAny(String question) {
        return IntStream.range(0, traces.size())
                .anyMatch(trace -> Arrays.equals(respond(Request.of(question, "trace", trace)), Json.of(true)));
    }

    /** JSON, but for a picture. */
    byte[] respond(Request request) {
        if (request.name().equals("contents")) {
            return Json.of(new Contents(
                    traces.stream().map(trace -> trace.name).toList(),
                    Reports.ALL.stream()
                            .map(report -> new Listed(
                                    report.name(),
                                    report.question(),
                                    report.has(Report.Trait.TAKES_SPEEDUPS),
                                    report.has(Report.Trait.LISTS_KERNELS),
                                    report.has(Report.Trait.ROWS_FOR_PROGRAMS)))
                            .toList(),
                    isTrueOfAny("job"),
                    isTrueOfAny("has-counters"),
                    editions == null ? null : editions.newest()));
        }
        if (request.name().equals("notes")) {
            return Json.of(warnings);
        }
        if (editions != null && request.name().equals("follow")) {
            return Json.of(Uncheck.apply(editions::after, request));
        }
        if (editions != null && request.name().equals("same-event")) {
            return Json.of(new Found(editions.sameEvent(request)));
        }
        if (traces.size() == 2 && Set.of("changes", "flames").contains(request.name())) {
            return request.name().equals("changes") ? changes() : Json.of(Flame.of(traces, request));
        }
        ViewedTrace trace = trace(request);
        BiFunction<ViewedTrace, Request, Object> endpoint =
                CACHED.getOrDefault(request.name(), UNCACHED.get(request.name()));
        if (endpoint == null) {
            throw new Problem.Usage("The viewer has no endpoint named " + request.name() + ".", "Reload the page.");
        }
        if (CACHED.containsKey(request.name()) && NARROWING.stream().noneMatch(request::has)) {
            return cached(trace, request, endpoint);
        }
        Object response = endpoint.apply(trace, request);
        return response instanceof byte[] bytes ? bytes : Json.of(response);
    }

    /** It tells of both traces, so it is kept here and in the cache of neither. */
    private synchronized byte[] changes() {
        if (changes == null) {
            changes = Json.of(Changes.of(traces));
        }
        return changes;
    }

    ViewedTrace trace(Request request) {
        int trace = (int) request.position("trace", traces.size());
        return editions == null ? traces.get(trace) : editions.of(request);
    }

    private static byte[] cached(
            ViewedTrace trace, Request request, BiFunction<ViewedTrace, Request, Object> endpoint) {
        SortedMap<String, String> parameters = new TreeMap<>(request.parameters());
        parameters.remove("trace");
        parameters.remove(Editions.PARAMETER);
        Path file = trace.cache.resolve(Digest.of(new Request(request.name(), parameters).key()) + ".json");
        try {
            return Files.readAllBytes(file);
        } catch (IOException notYet) {
            byte[] response = Json.of(endpoint.apply(trace, request));
            try {
                Folders.replace(file, draft -> Files.write(draft, response));
            } catch (IOException full) {
                // It is worked out again next time.
            }
            return response;
        }
    }
}
