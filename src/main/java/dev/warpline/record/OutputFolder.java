package dev.warpline.record;

import dev.warpline.capture.Recovery;
import dev.warpline.record.settings.Assignment;
import dev.warpline.report.Secrets;
import dev.warpline.store.Clocks;
import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes the folder of a new trace. One that it replaces is kept aside until the program has really started. */
final class OutputFolder {
    private static final int MIN_SPARE_DESCRIPTORS = 10;
    private static final Pattern SCRIPT = Pattern.compile(".*\\.(py|lua|jar|java|sh)");

    final TraceFolder trace;
    private final @Nullable Path replaced;
    private final @Nullable Job job;
    private final UUID run = UUID.randomUUID();

    private OutputFolder(Path path, @Nullable Path replaced, @Nullable Job job) throws IOException {
        trace = new TraceFolder(path);
        this.replaced = replaced;
        this.job = job;
        try {
            lay(path);
        } catch (IOException e) {
            if (Files.isDirectory(path)) {
                undo();
            }
            throw e;
        }
    }

    private static TraceFolder lay(Path path) throws IOException {
        TraceFolder made = TraceFolder.create(path);
        Clocks.noteHost(made, Platform.hostName());
        return made;
    }

    /** Makes the trace again after it was deleted or moved. If another run has taken its name, it gets a new one. */
    TraceFolder remake() throws IOException {
        Path path = trace.path();
        String name = String.valueOf(path.getFileName());
        for (int number = 2; job == null && isAnothers(path); number++) {
            path = path.resolveSibling(name.replaceFirst("(\\.warpline)?$", "-" + number + "$1"));
        }
        return lay(path);
    }

    private static boolean isAnothers(Path path) throws IOException {
        return Files.isRegularFile(path)
                || !new TraceFolder(path).recorderFiles().isEmpty();
    }

    static OutputFolder create(RecordOptions options, List<String> command) {
        Path path = options.output;
        Job job = Job.of(System.getenv());
        try {
            requireDescriptors(Platform.IS_WINDOWS ? 0 : MIN_SPARE_DESCRIPTORS);
            if (path == null) {
                return numbered(options.name == null ? command : List.of(options.name), job);
            }
            return job == null ? named(path, options.overwrite) : shared(path, options.overwrite, job);
        } catch (IOException e) {
            throw RecorderUnavailable.unlessNamed(
                    path != null,
                    "A trace can't be made " + (path == null ? "in this folder" : "at " + path),
                    "Name a place that you can write to with -o PATH.",
                    e);
        }
    }

    /** With too few, a half-made trace could not even be removed. */
    private static void requireDescriptors(int count) throws IOException {
        if (count > 0) {
            try (FileChannel _ = FileChannel.open(Path.of("/dev/null"))) {
                requireDescriptors(count - 1);
            }
        }
    }

    /** Named after the script, or else the program: {@code train-1.warpline}. */
    private static OutputFolder numbered(List<String> command, @Nullable Job job) throws IOException {
        String program = command.stream()
                .filter(word -> word.length() < 4096
                        && !word.contains("\n")
                        && SCRIPT.matcher(word).matches())
                .map(word -> word.substring(0, word.lastIndexOf('.')))
                .findFirst()
                .orElse(command.getFirst());
        String name = program.substring(Platform.slashed(program).lastIndexOf('/') + 1)
                .replaceFirst("\\.exe$", "")
                .replaceAll("[^\\p{L}\\p{N}._-]", "_")
                .replaceFirst("^[-.]*(.{0,60}).*", "$1");
        for (int number = 1; ; number++) {
            Path path = Path.of((name.isEmpty() ? "trace" : name) + "-" + number + ".warpline");
            try {
                if (job == null || job.join(path)) {
                    return new OutputFolder(job == null ? Files.createDirectory(path) : path, null, job);
                }
            } catch (FileAlreadyExistsException e) {
                // Taken: try the next number.
            }
        }
    }

    private static OutputFolder named(Path path, boolean overwrite) throws IOException {
        boolean isFolder = Files.isDirectory(path);
        if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)
                || (isFolder && Folders.list(path, "").isEmpty())) {
            return new OutputFolder(path, null, null);
        }
        Path place = Files.isSymbolicLink(path) && Files.exists(path) ? path.toRealPath() : path;
        return new OutputFolder(place, putAside(path, overwrite), null);
    }

    /** The trace of all the ranks of a job. Only replacing an older one makes them take turns. */
    private static OutputFolder shared(Path given, boolean overwrite, Job job) throws IOException {
        Path path = Files.isSymbolicLink(given) ? given.resolveSibling(Files.readSymbolicLink(given)) : given;
        if (!overwrite && job.join(path)) {
            return new OutputFolder(path, null, job);
        }
        Files.createDirectories(Objects.requireNonNullElse(path.getParent(), Path.of(".")));
        Path lock = Job.lock(path);
        try {
            Path aside = null;
            if (!job.join(path)) {
                aside = putAside(path, overwrite);
                job.join(path);
            }
            return new OutputFolder(path, aside, job);
        } finally {
            Files.deleteIfExists(lock);
        }
    }

    private static Path putAside(Path path, boolean overwrite) throws IOException {
        boolean isFolder = Files.isDirectory(path);
        if (isFolder ? !TraceFolder.isTrace(path) : !Files.isRegularFile(path)) {
            throw new Problem(
                    path + " exists and is not a trace, so Warpline will not replace it.",
                    "Name a new folder, such as -o " + path.resolve("run.warpline") + ".");
        }
        if (!overwrite) {
            throw Problem.exists(path);
        }
        if (isFolder && Recovery.isInUseElseDiscard(new TraceFolder(path))) {
            throw new Problem(
                    path + " is being recorded right now.", "Wait for that run, or choose another name with -o.");
        }
        Path real = path.toRealPath();
        Path aside = real.resolveSibling("." + real.getFileName() + ".replaced-"
                + ProcessHandle.current().pid());
        return Files.move(real, aside);
    }

    /** At the start, so that they outlive a recorder that is killed. */
    TraceFolder keepSettings(TraceFolder in, RecordOptions options) {
        try (TraceWriter writer = new TraceWriter(in, "settings-" + run)) {
            for (Assignment given : options.settings) {
                // Where the trace was put says nothing about the run.
                if (!List.of("output", "force", "quiet", "metrics-file").contains(given.name())) {
                    writer.setting(Row.NULL, given.name(), Secrets.hide(given.name(), given.shown()));
                }
            }
        } catch (IOException e) {
            // The program is running. A disk that can't be written is reported when the trace is finished.
        }
        return in;
    }

    void keep() {
        try {
            if (replaced != null) {
                Folders.delete(replaced);
            }
        } catch (IOException e) {
            // The program is running, and must not be left unrecorded for this.
            replaced.toFile().deleteOnExit();
        }
    }

    void undo() throws IOException {
        if (job != null && !job.leave(trace.path())) {
            keep();
            return;
        }
        Folders.delete(trace.path());
        if (replaced != null) {
            Files.move(replaced, trace.path());
        }
    }
}
