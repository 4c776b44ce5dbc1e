package dev.warpline.view.index;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Idle;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.graph.Calls;
import dev.warpline.analysis.graph.Catalog;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.CriticalPath;
import dev.warpline.analysis.graph.Graph;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.system.Words;
import dev.warpline.trace.Row;
import dev.warpline.view.index.IndexWriter.TrackWriter;
import dev.warpline.view.index.Track.Kind;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;

/** Indexes what the pass finds: the causes of idle gaps, and the critical path. */
public final class AnalysisTracks {
    /** Stands between a name and what is added to it, such as a line. */
    public static final String SEPARATOR = " · ";

    private static final int CAUSES = Cause.values().length;

    private final IndexWriter index;
    private final Catalog catalog;
    /** By site. Any stack that ends in a line serves to find that line again. */
    private final long[] stacks;
    /** By site and cause. */
    private final int[] idleNames;

    private final Chart[] idle;
    private final boolean hasSamples;

    AnalysisTracks(Scope scope, IndexWriter index) {
        this.index = index;
        catalog = scope.graphs().catalog;
        stacks = new long[catalog.sites.count()];
        scope.database()
                .scan("SELECT DISTINCT stack_id FROM stacks", row -> stacks[catalog.sites.ofStack(row[0])] = row[0]);
        stacks[0] = Row.NULL;
        hasSamples = scope.database().number("SELECT count(*) FROM samples") > 0;
        idleNames = new int[stacks.length * CAUSES];
        Arrays.fill(idleNames, Chart.NOTHING);
        idle = catalog.gpus.stream()
                .map(gpu -> new Chart(index.track(new Track.Key(Kind.IDLE, gpu.process(), gpu.device(), ""))))
                .toArray(Chart[]::new);
    }

    void add(Chunk chunk) {
        if (idle.length > 0) {
            Idle.ofEachDevice(
                    chunk,
                    (gpu, start, end, cause, site, _) ->
                            idle[gpu].add(start, end, nameOf(cause, site), stacks[site], start == idle[gpu].until()));
            addCriticalPath(chunk.graph());
        }
    }

    void finish() {
        Arrays.stream(idle).forEach(Chart::close);
    }

    private int nameOf(Cause cause, int site) {
        int place = site * CAUSES + cause.ordinal();
        if (idleNames[place] == Chart.NOTHING) {
            // With no samples, only a data loader's range can tell of input.
            boolean isLoader = cause == Cause.INPUT && (!hasSamples || catalog.sites.callsLoader(site));
            String text = cause.label
                    + (isLoader ? SEPARATOR + "data loader" : "")
                    + (site == 0 ? "" : SEPARATOR + catalog.sites.get(site).label());
            idleNames[place] = index.name(Kind.IDLE, text, "idle:" + Words.of(cause));
        }
        return idleNames[place];
    }

    private void addCriticalPath(Graph graph) {
        // By stream, and then by thread. The path comes last first, so each list has an end and then its start.
        Int2ObjectMap<LongArrayList> times = new Int2ObjectOpenHashMap<>();
        int streams = catalog.streams.size();
        CriticalPath.walk(graph, (start, end, part, row) -> {
            if (row < 0 || end <= start) {
                return;
            }
            int owner = part.namesOperation() ? graph.ops.stream[row] : streams + graph.calls.caller[row];
            LongArrayList own = times.computeIfAbsent(owner, _ -> new LongArrayList());
            if (!own.isEmpty() && own.topLong() <= end) {
                own.popLong();
            } else {
                own.add(end);
            }
            own.add(start);
        });
        int name = index.name(Kind.CRITICAL, "Critical path", "critical");
        times.forEach((owner, own) -> {
            TrackWriter track = index.track(
                    owner < streams ? keyOf(catalog.streams.get(owner)) : keyOf(catalog.callers.get(owner - streams)));
            while (!own.isEmpty()) {
                long start = own.popLong();
                track.addTo(0, start, own.popLong(), name, 0, Row.NULL);
            }
        });
    }

    private static Track.Key keyOf(Operations.Stream stream) {
        String part = stream.stream() == Row.NULL ? "" : String.valueOf(stream.stream());
        return new Track.Key(Kind.OPS, stream.process(), stream.device(), part).onCriticalPath();
    }

    private static Track.Key keyOf(Calls.Caller caller) {
        return new Track.Key(Kind.CALLS, caller.process(), caller.thread(), "").onCriticalPath();
    }
}
