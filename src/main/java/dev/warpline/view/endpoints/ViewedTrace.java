package dev.warpline.view.endpoints;

import dev.warpline.analysis.Scope;
import dev.warpline.session.Session;
import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.trace.GpuOp;
import dev.warpline.view.index.Index;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A trace and its index. Query engines start when they are first needed, which a first picture never waits for. */
public final class ViewedTrace implements AutoCloseable {
    public static final String MEMORY_FOR_ANALYSES = "2GB";

    public final String name;
    public final TraceFolder folder;
    /** The index's folder, where responses that are costly to work out are kept too. */
    public final Path cache;

    public final Index index;
    /** From a kernel's name to the short one, which is the same on every page. */
    final Map<String, String> kernelLabels = new HashMap<>();

    private final Session lookups;
    private final Session analyses;
    private Map.@Nullable Entry<Target, Hits> lastHits;
    private Map.@Nullable Entry<Target.Work, Search.Match> lastTotal;

    public ViewedTrace(String name, Session session, Path cache) throws IOException {
        this.name = name;
        folder = session.folder();
        lookups = session.withMemoryLimit("256MB");
        analyses = session.withMemoryLimit(MEMORY_FOR_ANALYSES);
        this.cache = cache;
        index = new Index(cache);
        index.names.stream()
                .filter(one -> one.style().equals(GpuOp.KERNEL))
                .forEach(kernel -> kernelLabels.put(kernel.text(), kernel.label()));
    }

    /** For a few rows. It has an engine of its own, so that a click never waits for a report. */
    public Database database() {
        return lookups.database();
    }

    public <T> T analyse(Scope.Filter filter, Function<Scope, T> work) {
        synchronized (analyses) {
            try {
                return work.apply(analyses.scope(filter));
            } finally {
                analyses.database().dropScratch();
            }
        }
    }

    /** Finding them reads whole lanes, and a search asks for the same ones again and again. */
    synchronized Hits hits(Target target) {
        if (lastHits == null || !lastHits.getKey().equals(target)) {
            lastHits = Map.entry(target, target.find(this));
        }
        return lastHits.getValue();
    }

    /** The same for their total, which reads all of the GPU's work. */
    synchronized Search.Match total(Target.Work work) {
        if (lastTotal == null || !lastTotal.getKey().equals(work)) {
            lastTotal = Map.entry(work, work.total(this));
        }
        return lastTotal.getValue();
    }

    @Override
    public void close() throws IOException {
        lookups.close();
        analyses.close();
        index.close();
    }
}
