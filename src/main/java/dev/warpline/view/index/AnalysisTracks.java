package dev.warpline.view.index;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Figures;
import dev.warpline.analysis.Idle;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Calls;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.CriticalPath;
import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.trace.Row;
import dev.warpline.view.index.IndexWriter.TrackWriter;
import dev.warpline.view.index.Track.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Indexes what the analyses find: steps, the causes of idle gaps, and the critical path. */
public final class AnalysisTracks {
    /** Stands between a name and what is added to it, such as a line. */
    public static final String SEPARATOR = " · ";

    /** Later steps share one name, unless they are slow. */
    private static final int MAX_NAMED_STEPS = 20_000;

    private static final String STEPS = """
            FROM step_times LEFT JOIN (
              SELECT step, string_agg(words, ', ' ORDER BY extra_ns DESC, name) AS reasons FROM step_reason GROUP BY step)
            USING (step) ORDER BY step""";

    private AnalysisTracks() {}

    public static void add(Scope scope, IndexWriter index) {
        addSteps(scope, index);
        Graphs graphs = scope.graphs();
        if (graphs.catalog.gpus.isEmpty()) {
            return;
        }

        // Any stack that ends in a line serves to find that line again.
        long[] stacks = new long[graphs.catalog.sites.count()];
        scope.database()
                .scan(
                        "SELECT DISTINCT stack_id FROM stacks",
                        row -> stacks[graphs.catalog.sites.ofStack(row[0])] = row[0]);
        stacks[0] = Row.NULL;
        boolean hasSamples = scope.database().number("SELECT count(*) FROM samples") > 0;
        List<Chart> charts = graphs.catalog.gpus.stream()
                .map(gpu -> new Chart(index.track(new Track.Key(Kind.IDLE, gpu.process(), gpu.device(), ""))))
                .toList();
        graphs.forEach(graphs.chunks.all(), chunk -> chunk, chunk -> {
            addIdle(chunk, stacks, hasSamples, charts, index);
            addCriticalPath(chunk.graph(), index);
        });
        charts.forEach(Chart::close);
    }

    private static void addSteps(Scope scope, IndexWriter index) {
        Phases phases = Phases.of(scope);
        if (phases == null) {
            return;
        }
        TrackWriter track = index.track(new Track.Key(Kind.STEPS, Row.NULL, Row.NULL, phases.origin()));
        scope.database().forEach(STEPS, step -> {
            String kind = step.textOrEmpty("kind");
            String label = step.number("step") <= MAX_NAMED_STEPS || !kind.equals("steady")
                    ? "Step " + step.number("step") + SEPARATOR + Figures.time(step.number("duration_ns"))
                    : "Step";
            String text = step.text("reasons") == null ? label : label + SEPARATOR + step.text("reasons");
            int name = index.name(Kind.STEPS, text, "step:" + kind);
            int flags = kind.equals("outlier") ? Cell.NOTABLE : 0;
            track.addTo(0, step.number("start_ns"), step.number("end_ns"), name, flags, Row.NULL);
        });
    }

    private static void addIdle(Chunk chunk, long[] stacks, boolean hasSamples, List<Chart> charts, IndexWriter index) {
        Graph graph = chunk.graph();
        Map<Long, List<Chart.Level>> names = new HashMap<>();
        Idle.ofEachDevice(chunk, (gpu, start, end, cause, site, _) -> {
            List<Chart.Level> name = names.computeIfAbsent((long) site << 8 | cause.ordinal(), _ -> {
                // With no samples, only a data loader's range can tell of input.
                boolean isLoader = cause == Cause.INPUT && (!hasSamples || graph.sites.callsLoader(site));
                String text = cause.label
                        + (isLoader ? SEPARATOR + "data loader" : "")
                        + (site == 0 ? "" : SEPARATOR + graph.sites.get(site).label());
                return List.of(new Chart.Level(
                        index.name(Kind.IDLE, text, "idle:" + cause.name().toLowerCase(Locale.ROOT)), 0));
            });
            Chart chart = charts.get(gpu);
            chart.add(start, end, name, stacks[site], start == chart.until());
        });
    }

    private static void addCriticalPath(Graph graph, IndexWriter index) {
        Map<Object, Track.Key> keys = new HashMap<>();
        // The path comes last first.
        Map<Track.Key, Deque<Span>> chunks = new LinkedHashMap<>();
        CriticalPath.walk(graph, (start, end, part, row) -> {
            if (row < 0 || end <= start) {
                return;
            }
            Track.Key key = part.namesOperation()
                    ? keys.computeIfAbsent(graph.ops.stream(row), _ -> keyOf(graph.ops.stream(row)))
                    : keys.computeIfAbsent(graph.calls.caller(row), _ -> keyOf(graph.calls.caller(row)));
            Deque<Span> own = chunks.computeIfAbsent(key, _ -> new ArrayDeque<>());
            boolean joins = !own.isEmpty() && own.getFirst().start() <= end;
            own.addFirst(new Span(start, joins ? own.removeFirst().end() : end));
        });
        int name = index.name(Kind.CRITICAL, "Critical path", "critical");
        chunks.forEach((key, own) ->
                own.forEach(span -> index.track(key).addTo(0, span.start(), span.end(), name, 0, Row.NULL)));
    }

    private static Track.Key keyOf(Operations.Stream stream) {
        String part = stream.stream() == Row.NULL ? "" : String.valueOf(stream.stream());
        return new Track.Key(Kind.OPS, stream.process(), stream.device(), part).onCriticalPath();
    }

    private static Track.Key keyOf(Calls.Caller caller) {
        return new Track.Key(Kind.CALLS, caller.process(), caller.thread(), "").onCriticalPath();
    }
}
