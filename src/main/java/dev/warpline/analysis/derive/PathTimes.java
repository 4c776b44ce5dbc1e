package dev.warpline.analysis.derive;

import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.graph.PathPieces;
import dev.warpline.analysis.graph.Site;
import org.jspecify.annotations.Nullable;

/** What lies on the critical path, summed by name and line. */
record PathTimes(Graphs graphs, Tables out) implements Derivation.Deriver {
    /** These add up to the wall time. */
    record PathTime(
            int chunk,
            PathPieces.Kind kind,
            String name,
            @Nullable String file,
            long line,
            @Nullable String source,
            @Nullable String range,
            long totalNs,
            long count) {}

    @Override
    public Runnable see(Chunk chunk) {
        TimeByKey times = new TimeByKey();
        PathPieces.walk(chunk, adding(chunk, times));
        return out.adding(times.entries().map(entry -> row(chunk, entry)).toList());
    }

    private static PathPieces.Visitor adding(Chunk chunk, TimeByKey times) {
        if (!chunk.host().goesByRanges()) {
            return (from, to, kind, name, site, _) -> times.add(kind.ordinal(), name, site, to - from);
        }
        return (from, to, kind, name, site, call) -> chunk.host()
                .splitByRange(
                        from,
                        to,
                        call,
                        kind != PathPieces.Kind.HOST,
                        (start, end, range) -> times.add(kind.ordinal(), name, site, range, end - start));
    }

    private PathTime row(Chunk chunk, TimeByKey.Entry entry) {
        PathPieces.Kind kind = PathPieces.Kind.values()[entry.kind];
        Site site = graphs.catalog.sites.get(entry.site);
        return new PathTime(
                chunk.number(),
                kind,
                PathPieces.nameOf(graphs.catalog, kind, entry.name),
                site.file(),
                site.lineOrNull(),
                site.source(),
                entry.range,
                entry.totalNs,
                entry.count);
    }
}
