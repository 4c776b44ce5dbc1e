package dev.warpline.view;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.advice.Advice;
import dev.warpline.session.Session;
import dev.warpline.store.Cache;
import dev.warpline.system.Background;
import dev.warpline.system.Progress;
import dev.warpline.view.endpoints.ViewedTrace;
import dev.warpline.view.index.IndexPass;
import dev.warpline.view.index.IndexWriter;
import dev.warpline.view.index.StepTrack;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Finds a trace's index in the cache, or makes it. */
public final class Indexing {
    private static final int COLLECTIONS_TO_SHRINK = 4;
    private static final long SMALL_HEAP = 128 << 20;

    private Indexing() {}

    public static ViewedTrace open(String name, Session trace, Cache cache, Progress progress) throws IOException {
        String key = "view-" + trace.fingerprint();
        Path entry = cache.find(key);
        if (entry != null) {
            try {
                return new ViewedTrace(name, trace, entry);
            } catch (IOException damaged) {
                cache.discard(entry);
            }
        }
        Path draft = cache.draft();
        try {
            write(name, trace, draft, progress);
            giveHeapBack();
            return new ViewedTrace(name, trace, cache.publish(draft, key));
        } finally {
            cache.discard(draft);
        }
    }

    /** What follows would otherwise come on top of it, or hold it all day. Each collection returns only a part. */
    private static void giveHeapBack() {
        for (int i = 0; i < COLLECTIONS_TO_SHRINK && Runtime.getRuntime().totalMemory() > SMALL_HEAP; i++) {
            System.gc();
        }
    }

    private static void write(String name, Session trace, Path folder, Progress progress) throws IOException {
        try (trace;
                Session bounded = trace.withMemoryLimit("1GB");
                Background background = new Background()) {
            Scope scope = bounded.scope(Scope.Filter.NONE);
            try (IndexWriter index = new IndexWriter(folder, scope.span())) {
                IndexPass.fill(scope, index, progress);
                giveHeapBack();
                bounded.limitMemory(ViewedTrace.MEMORY_FOR_ANALYSES);
                progress.countSeconds("Explaining slow steps");
                // The slowest part of the overview needs no index.
                background.run(() -> Advice.of(scope));
                StepTrack.add(scope, index);
                index.finish();
            }
            giveHeapBack();
            progress.countSeconds("Working out the overview");
            try (ViewedTrace fresh = new ViewedTrace(name, trace, folder)) {
                new Api(List.of(fresh)).prepare(scope);
            }
        }
    }
}
