package dev.warpline.session;

import dev.warpline.analysis.ranks.Alignment;
import dev.warpline.capture.Recovery;
import dev.warpline.importers.DistributedImporter;
import dev.warpline.importers.Imports;
import dev.warpline.store.Clocks;
import dev.warpline.store.Database;
import dev.warpline.store.Engine;
import dev.warpline.store.Folders;
import dev.warpline.store.Merger;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Opens whatever a user names as a trace: recovers it if its recorder died, or imports it, and aligns its clocks. */
public record Traces(Progress progress, Consumer<String> warnings) {
    public Session open(Path path) {
        TraceFolder trace = unaligned(path);
        if (needsAlignment(path, trace)) {
            try (Database database = new Database()) {
                align(trace, database);
            }
        }
        return new Session(trace, !Imports.isOwnFolder(path), null, List.of());
    }

    /** The same on another engine. */
    public Engine open(Path path, Engine engine) {
        TraceFolder trace = unaligned(path);
        if (needsAlignment(path, trace)) {
            align(trace, engine);
        }
        return engine.showing(trace, true);
    }

    /** Refuses now what {@link #merge} would refuse once a long wait for its inputs is over. */
    public static void checkNew(Path out, boolean overwrite, Path source) throws IOException {
        Path folder = NewTrace.placeFor(out, overwrite, List.of(source)).getParent();
        while (folder != null && !Files.exists(folder)) {
            folder = folder.getParent();
        }
        if (folder == null || !Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw new Problem(
                    "A trace can't be made at " + out + ".", "Name a place that you can write to with -o PATH.");
        }
    }

    /** Joins the traces of one job in a new one. */
    public Session merge(List<Path> inputs, Path out, boolean overwrite) throws IOException {
        try (Database database = new Database()) {
            NewTrace.make(out, overwrite, inputs, draft -> {
                try (Merger merger = new Merger(draft, database)) {
                    for (Path input : inputs) {
                        merger.add(unaligned(input), input.toString());
                    }
                }
                align(draft, database);
            });
        }
        return new Session(TraceFolder.open(out));
    }

    /** Has a cluster import a folder of the ranks' files as a new trace. */
    public <C extends Engine & DistributedImporter> Engine importOn(C cluster, Path folder, Path out, boolean overwrite)
            throws IOException {
        NewTrace.make(out, overwrite, List.of(folder), draft -> {
            Imports.distribute(folder, draft, cluster, progress);
            align(draft, cluster);
        });
        return cluster.showing(TraceFolder.open(out), true);
    }

    private TraceFolder unaligned(Path path) {
        if (path.toString().equals("-")) {
            return Imports.open(Path.of("/dev/stdin"), progress);
        }
        if (!Files.exists(path)) {
            throw new Problem(path + " does not exist.", "Name a trace: a folder NAME.warpline, or a profiler's file.");
        }
        TraceFolder trace = Imports.open(path, progress);
        if (Imports.isOwnFolder(path)) {
            Recovery.finish(trace, progress).forEach(warnings);
        }
        return trace;
    }

    /** A trace that may come from several hosts is aligned when it is first opened, and after it has grown. */
    private static boolean needsAlignment(Path given, TraceFolder trace) {
        try {
            boolean several = Imports.isOwnFolder(given)
                    ? Folders.list(Clocks.hosts(trace), ".json").size() > 1 || Merger.madeTrace(trace)
                    : Files.isDirectory(given) || given.toString().endsWith(".zip");
            return several && Alignment.isDue(trace);
        } catch (IOException e) {
            // Reading the tables will report it.
            return false;
        }
    }

    private void align(TraceFolder trace, Engine engine) {
        progress.countSeconds("Aligning the ranks' clocks");
        try {
            Alignment.apply(trace, engine);
        } catch (IOException e) {
            warnings.accept(
                    "The hosts' clocks are not aligned, since the corrections can't be stored in " + trace.path() + ": "
                            + Problem.reason(e) + ". Open it once as its owner, or copy it to a folder of yours.");
        }
    }
}
