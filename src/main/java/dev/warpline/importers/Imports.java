package dev.warpline.importers;

import dev.warpline.importers.DistributedImporter.Share;
import dev.warpline.importers.ncu.Ncu;
import dev.warpline.importers.ncu.NcuReport;
import dev.warpline.importers.rocm.RocprofFolder;
import dev.warpline.store.Cache;
import dev.warpline.store.Folders;
import dev.warpline.store.PartInventory;
import dev.warpline.store.SqlFiles;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import dev.warpline.trace.TraceSink;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Opens anything that a command accepts as a trace. */
public final class Imports {
    private static final String TRACE = "trace.warpline";
    private static final int MAX_FILES = 4096;

    private final Cache cache;
    private final Progress progress;
    private @Nullable DistributedImporter cluster;

    Imports(Cache cache, Progress progress) {
        this.cache = cache;
        this.progress = progress;
    }

    /**
     * Opens a Warpline trace, another profiler's file, a folder of such files (the ranks of one job), a zip of any of
     * these, or a pipe. All but the first are converted once, into the cache.
     *
     * @throws Problem if it is none of these, or can't be read
     */
    public static TraceFolder open(Path file, Progress progress) {
        if (isOwnFolder(file)) {
            return TraceFolder.open(file);
        }
        try {
            return new Imports(Cache.of(System.getenv()), progress).converted(file);
        } catch (IOException e) {
            throw cacheProblem(file, e);
        }
    }

    /** Has the files of a folder read elsewhere, into a trace that the caller places. */
    public static void distribute(Path folder, TraceFolder target, DistributedImporter cluster, Progress progress)
            throws IOException {
        Imports imports = new Imports(Cache.of(System.getenv()), progress);
        imports.cluster = cluster;
        Path scratch = Files.createTempDirectory("warpline-import-");
        try {
            imports.readFolder(folder.toString(), filesIn(folder), scratch, target.path());
        } finally {
            Folders.delete(scratch);
        }
    }

    /** Hands over the rows of a report that this ncu has just made. */
    public static void readNcuReport(Ncu ncu, Path report, Path scratch, TraceSink sink) throws IOException {
        TraceBuilder trace = new TraceBuilder(sink);
        new NcuReport(ncu).read(new Source("ncu's report", report, scratch, Progress.NONE), trace);
        trace.finish();
    }

    TraceFolder converted(Path file) {
        List<Path> files;
        String key;
        try {
            files = Files.isDirectory(file) ? filesIn(file) : List.of(file);
            key = keyOf(files);
        } catch (IOException e) {
            throw Problem.unreadable(file, e, "Name a Warpline trace or another profiler's file.");
        }
        try {
            Path entry = cache.find(key);
            if (entry != null && !isWhole(entry.resolve(TRACE))) {
                cache.discard(entry);
                entry = null;
            }
            return TraceFolder.open((entry == null ? convert(file, files, key) : entry).resolve(TRACE));
        } catch (IOException e) {
            throw cacheProblem(file, e);
        } catch (UncheckedIOException e) {
            throw cacheProblem(file, Objects.requireNonNull(e.getCause()));
        }
    }

    private static boolean isWhole(Path trace) {
        return TraceFolder.isTrace(trace)
                && !PartInventory.of(new TraceFolder(trace)).lacksListedParts();
    }

    private Path convert(Path file, List<Path> files, String key) throws IOException {
        Path draft = cache.draft();
        try {
            Path scratch = Files.createDirectory(draft.resolve("scratch"));
            Path target = draft.resolve(TRACE);
            if (Files.isDirectory(file)) {
                readFolder(file.toString(), files, scratch, target);
            } else {
                Path content = !isWindowsInput(file) && Files.isRegularFile(file)
                        ? file
                        : spool(file, scratch.resolve("piped"));
                readFile(new Source(file.toString(), content, scratch, progress), target);
            }
            Folders.delete(scratch);
            return cache.publish(draft, key);
        } finally {
            cache.discard(draft);
        }
    }

    private void readFile(Source source, Path target) throws IOException {
        if (!TraceZip.isZip(source)) {
            read(List.of(source), List.of(), target);
            return;
        }
        Path folder = Files.createDirectory(source.scratch().resolve("zip"));
        TraceZip.unpack(source, folder);
        List<Path> top = Folders.list(folder, "");
        List<Path> traces = isOwnFolder(folder)
                ? List.of(folder)
                : top.stream().filter(Imports::isOwnFolder).toList();
        if (traces.size() > 1) {
            throw new Problem(source.name() + " holds " + traces.size() + " traces.", "Unpack it and name one.");
        }
        if (traces.size() == 1) {
            if (!TraceFolder.isTrace(traces.getFirst())) {
                throw new Problem(
                        source.name() + " holds no trace: its manifest.json is not Warpline's.",
                        "Unpack it and name the trace inside.");
            }
            Files.move(traces.getFirst(), target);
        } else {
            Path inner = top.size() == 1 && Files.isDirectory(top.getFirst()) ? top.getFirst() : folder;
            readFolder(source.name(), filesIn(inner), source.scratch(), target);
        }
    }

    private void readFolder(String name, List<Path> files, Path scratch, Path target) throws IOException {
        List<Source> sources = new ArrayList<>();
        List<String> others = new ArrayList<>();
        List<Source> all = files.stream()
                .map(file -> new Source(name + "/" + file.getFileName(), file, scratch, progress))
                .toList();
        for (Source source : ProfileLogs.latest(all)) {
            boolean known = Formats.of(source) != null;
            source.forgetHead();
            if (known) {
                sources.add(source);
            } else if (!RocprofFolder.restates(source.name())) {
                others.add(source.shortName());
            }
        }
        sources = RocprofFolder.runs(sources);
        if (sources.isEmpty()) {
            throw new Problem(
                    name + " is not a trace: it holds no manifest.json, and no other profiler's files.",
                    "Name the folder that Warpline made, NAME.warpline, or a trace file.");
        }
        others.addAll(PassedOver.foldersBeside(sources.getFirst()));
        if (cluster == null) {
            read(sources, others, target);
            return;
        }
        try (TraceWriter writer = new TraceWriter(TraceFolder.create(target), "import")) {
            String place = target.toAbsolutePath().toString();
            List<Share> shares = new ArrayList<>();
            for (Source source : sources) {
                List<String> parts = source.parts().stream()
                        .map(part -> part.path().toAbsolutePath().toString())
                        .toList();
                shares.add(new Share(source.name(), parts, shares.size(), sources.size(), place));
            }
            cluster.readAll(shares);
            finish(sources, others, new TraceBuilder(writer));
        }
    }

    private static void read(List<Source> sources, List<String> passedOver, Path target) throws IOException {
        AuditedImport.write(
                TraceFolder.create(target), "import", sources.getFirst().scratch(), trace -> {
                    for (int i = 0; i < sources.size(); i++) {
                        trace.startFile(sources.get(i).name(), i, sources.size());
                        Formats.read(sources.get(i), trace);
                    }
                    finish(sources, passedOver, trace);
                });
    }

    private static void finish(List<Source> sources, List<String> passedOver, TraceBuilder trace) {
        if (sources.size() > 1) {
            trace.notice("several_files", sources.size() + " files were read as the processes of one run.");
        }
        trace.nowReading("");
        PassedOver.report(passedOver, sources, trace);
        ProfileLogs.noteEarlier(sources, trace);
        trace.finish();
    }

    private Path spool(Path pipe, Path copy) throws IOException {
        byte[] block = new byte[1 << 16];
        try (InputStream in = isWindowsInput(pipe) ? System.in : Files.newInputStream(pipe);
                OutputStream out = Files.newOutputStream(copy)) {
            long total = 0;
            int count;
            while ((count = in.readNBytes(block, 0, block.length)) > 0) {
                out.write(block, 0, count);
                progress.update("Receiving " + pipe, Double.NaN);
                // An endless device such as /dev/zero must not fill the disk.
                if (total == 0 && Arrays.equals(block, new byte[block.length])) {
                    break;
                }
                total += count;
                if (total > Limits.UNPACKED_BYTES) {
                    throw new Problem(
                            pipe + " gave more than " + (Limits.UNPACKED_BYTES >> 30) + " GiB, which is the limit.",
                            "Save the trace in a file and name that.");
                }
            }
        }
        return copy;
    }

    /** Windows has no such file, so there the name stands for the stream. */
    private static boolean isWindowsInput(Path file) {
        return Platform.IS_WINDOWS && file.equals(Path.of("/dev/stdin"));
    }

    public static boolean isOwnFolder(Path path) {
        return Files.exists(path.resolve("manifest.json"));
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        List<Path> entries = new ArrayList<>(Folders.list(folder, ""));
        for (Path profile : ProfileLogs.profilesBelow(folder)) {
            entries.addAll(Folders.list(profile, ""));
        }
        entries.addAll(RocprofFolder.filesOfHosts(entries));
        List<Path> files = entries.stream()
                .filter(file -> Files.isRegularFile(file)
                        && !file.getFileName().toString().startsWith("."))
                .toList();
        if (files.size() > MAX_FILES) {
            throw new IOException("it is a folder of more than " + MAX_FILES + " files");
        }
        return files;
    }

    /** Changes with the files, and with Warpline itself. What a pipe gives is never found again. */
    private static String keyOf(List<Path> files) throws IOException {
        StringBuilder facts = new StringBuilder(stamp(SqlFiles.home()).toString());
        for (Path file : files) {
            if (isWindowsInput(file)
                    || !Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
                return UUID.randomUUID().toString();
            }
            Files.newInputStream(file).close();
            facts.append(file.toAbsolutePath()).append(stamp(file));
            Path log = file.resolveSibling(file.getFileName() + "-wal");
            if (log.toFile().isFile()) {
                facts.append(stamp(log));
            }
        }
        return UUID.nameUUIDFromBytes(facts.toString().getBytes(StandardCharsets.UTF_8))
                .toString();
    }

    private static Map<String, Object> stamp(Path file) throws IOException {
        // ctime moves even where a tool puts the modification time back.
        boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
        return new TreeMap<>(
                Files.readAttributes(file, unix ? "unix:size,lastModifiedTime,ctime,ino" : "size,lastModifiedTime"));
    }

    private static Problem cacheProblem(Path file, IOException failure) {
        return new Problem(
                file + " could not be converted: " + Problem.reason(failure) + ".",
                "Check that the file can be read and that the cache has room; XDG_CACHE_HOME moves the cache.",
                failure);
    }
}
