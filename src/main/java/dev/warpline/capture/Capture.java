package dev.warpline.capture;

import dev.warpline.store.Clocks;
import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.system.CommandLines;
import dev.warpline.system.Platform;
import dev.warpline.system.Progress;
import dev.warpline.trace.Device;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.TraceSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A recording in progress: the folder that the agents write into, and its way into the trace. */
public final class Capture implements AutoCloseable {
    static final String LOCK = "recorder.lock";

    /** Holds the trace's path, for whoever knows only a process. */
    private static final String TRACE = "trace";

    private static final int MAX_PATH_BYTES = 1 << 16;
    private static final long COMMIT_BYTES = 48 << 20;
    private static final long FIRST_COMMIT_NS = 2_000_000_000L;
    private static final long MAX_COMMIT_NS = 300_000_000_000L;
    private static final long MIN_COMMIT_NS = 100_000_000L;
    private static final int COMMITS_KEPT = 8;
    private static final long RETRY_NS = 5_000_000_000L;

    private final Path folder;
    private final RecorderFile recorder;
    private final FileChannel lock;
    private final Previewer previewer;
    private final long started = System.nanoTime();
    private TraceFolder trace;
    private long nextCommit = started + FIRST_COMMIT_NS;
    private long retryAt = started;
    private long commitBytes = COMMIT_BYTES;
    private long keepNs;
    private @Nullable CaptureReader reader;
    private Consumer<Device> deviceListener = _ -> {};
    private TraceMaker remake = () -> trace;

    /** Makes an empty trace. */
    @FunctionalInterface
    public interface TraceMaker {
        TraceFolder make() throws IOException;
    }

    private Capture(TraceFolder trace, Path folder, RecorderFile recorder, FileChannel lock) {
        this.trace = trace;
        this.folder = folder;
        this.recorder = recorder;
        this.lock = lock;
        previewer = new Previewer(recorder);
    }

    /**
     * @param parent a folder on a local disk
     * @param partial whether recording will be off for some of the run
     * @param limitBytes how large a process's capture may grow
     */
    public static Capture create(TraceFolder trace, Path parent, List<String> command, boolean partial, long limitBytes)
            throws IOException {
        String id = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        Path folder = Platform.createPrivateFolder(parent.toAbsolutePath().resolve(RecorderFile.captureFolderName(id)));
        try {
            FileChannel lock = Objects.requireNonNull(takeLock(folder));
            Files.writeString(
                    folder.resolve(TRACE),
                    trace.path().toAbsolutePath().normalize().toString());
            String shown = CommandLines.quote(command);
            Map<String, String> facts = Map.of(
                    "command", shown.substring(0, Math.min(shown.length(), 32_000)), "partial", partial ? "yes" : "");
            Capture capture = new Capture(trace, folder, RecorderFile.create(trace, id, folder, facts), lock);
            capture.commitBytes = Math.min(COMMIT_BYTES, limitBytes / 4);
            return capture;
        } catch (IOException e) {
            Folders.delete(folder);
            throw e;
        }
    }

    /** Takes over from a recorder that has died. Null while that one, or another heir, still lives. */
    static @Nullable Capture inherit(TraceFolder trace, Path folder, RecorderFile recorder) throws IOException {
        FileChannel lock = takeLock(folder);
        return lock == null ? null : new Capture(trace, folder, recorder, lock);
    }

    private static @Nullable FileChannel takeLock(Path folder) throws IOException {
        FileChannel channel =
                FileChannel.open(folder.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            return null;
        }
        return channel;
    }

    /** The trace that a capture folder feeds, unless that has gone. */
    public static Optional<TraceFolder> traceOf(Path folder) {
        return Optional.of(Platform.peek(folder.resolve(TRACE), MAX_PATH_BYTES))
                .filter(path -> !path.isEmpty() && !path.contains("\0"))
                .map(Path::of)
                .filter(TraceFolder::isTrace)
                .map(TraceFolder::open);
    }

    public Path folder() {
        return folder;
    }

    /** Where the rows go now, which {@link #onTraceRemoved} may have changed. */
    public TraceFolder trace() {
        return trace;
    }

    /** If the trace is deleted or moved meanwhile, the rest of the run goes into the one that this makes. */
    public void onTraceRemoved(TraceMaker maker) {
        remake = maker;
    }

    /** The listener hears of each device that a process uses, on the thread that polls. */
    public void onDevice(Consumer<Device> listener) {
        deviceListener = listener;
    }

    /** Older events are dropped as the run goes on; 0 keeps all. */
    public void keepLast(long nanoseconds) {
        keepNs = nanoseconds;
    }

    public void programStarted(long pid, long timeNs) {
        recorder.note(Map.of("pid", pid, "start", timeNs));
    }

    /** @param signal the one that killed it, or 0 */
    public void programEnded(int status, int signal, boolean wasInterrupted, long timeNs) {
        recorder.note(Map.of(
                "status",
                Integer.toUnsignedLong(status),
                "signal",
                signal,
                "interrupted",
                wasInterrupted ? 1 : 0,
                "end",
                timeNs));
    }

    /**
     * Stores what is new. Commits grow rarer as the run goes on, so that days of recording make few parts. When the
     * trace can't be written, nothing is freed, and a later call starts again from the last checkpoint.
     */
    public void poll(Consumer<TraceSink> extraRows) {
        long now = System.nanoTime();
        if (now < retryAt) {
            return;
        }
        try {
            CaptureReader open = reader();
            open.poll(now);
            extraRows.accept(open.sink());
            if (now >= nextCommit || open.uncommittedBytes() >= commitBytes) {
                restoreTrace();
                long pause = Math.clamp((now - started) / 4, FIRST_COMMIT_NS, MAX_COMMIT_NS);
                if (keepNs == 0) {
                    open.commit();
                } else {
                    open.commitAndTrim(now, keepNs);
                    pause = Math.clamp(keepNs / COMMITS_KEPT, MIN_COMMIT_NS, pause);
                }
                nextCommit = now + pause;
            }
            previewer.poll(trace, open, now);
        } catch (IOException | UncheckedIOException e) {
            dropReader();
            retryAt = now + RETRY_NS;
        }
    }

    public void poll() {
        poll(_ -> {});
    }

    /** Stores what has been written, and tells whether any process is still writing. */
    boolean catchUp() throws IOException {
        CaptureReader open = reader();
        open.poll(System.nanoTime());
        boolean live = open.liveProcesses() > 0;
        if (live) {
            open.commit();
        }
        return live;
    }

    /** Those that had not been seen to end by the last {@link #poll}. */
    public List<ProcessInfo> processes() {
        return reader == null ? List.of() : reader.processes();
    }

    /** The running processes that had called a GPU API by the last {@link #poll}. */
    public List<ProcessInfo> gpuUsers() {
        return reader == null ? List.of() : reader.gpuUsers();
    }

    /** Whether, by the last {@link #poll}, all that was traced before this time has its results. */
    public boolean hasSettled(long timeNs) {
        return reader != null && reader.hasSettled(timeNs);
    }

    /**
     * Adds the run from this time until now to another trace, as if it had ended. The recording goes on.
     *
     * @param isStalled whether work with no result yet is taken to hang
     */
    public void saveExcerpt(Path path, long fromNs, boolean isStalled) throws IOException {
        try {
            reader().poll(System.nanoTime());
            reader().commit();
        } catch (IOException | UncheckedIOException e) {
            dropReader();
            throw e;
        }
        TraceFolder target = TraceFolder.create(path);
        Clocks.noteHost(target, Platform.hostName());
        try (TraceWriter writer = new TraceWriter(target, recorder.id())) {
            reader().saveExcerpt(writer, fromNs, isStalled);
        }
    }

    /** Whether a descendant of the program has outlived it. */
    public boolean hasLiveProcesses() {
        try {
            return reader().liveProcesses() > 0;
        } catch (IOException e) {
            return false;
        }
    }

    /** Completes the trace and removes the capture. On failure both stay, for the next command to finish. */
    public void finish(Progress progress, Consumer<TraceSink> extraRows) throws IOException {
        finish(RecorderFile.COMPLETE, progress, extraRows);
    }

    void finish(String state, Progress progress, Consumer<TraceSink> extraRows) throws IOException {
        restoreTrace();
        extraRows.accept(reader().sink());
        reader().finishAll(progress);
        recorder.markEnded(state);
        previewer.finish(trace);
        discard();
    }

    /** Whether the next command would find all that it needs, after {@link #finish} has failed. */
    public boolean canBeFinishedLater() {
        return recorder.exists() && TraceFolder.isTrace(trace.path()) && Files.exists(folder.resolve(LOCK));
    }

    /** Only when there is something to write, so as not to get in the way of whoever is clearing the folder. */
    private void restoreTrace() throws IOException {
        if (!recorder.exists()) {
            trace = remake.make();
            recorder.set(Map.of(RunDiagnostics.TRACE_REMOVED, "yes"));
            recorder.moveTo(trace);
            reader().moveTo(trace);
        }
    }

    public void discard() {
        dropReader();
        try {
            if (Platform.IS_WINDOWS) {
                // A folder can't be removed there while a file in it is open.
                lock.close();
            }
            Folders.delete(folder);
        } catch (IOException e) {
            // A process that outlives the program may add a file meanwhile. It is in a folder for temporary files.
            folder.toFile().deleteOnExit();
        }
    }

    @Override
    public void close() throws IOException {
        dropReader();
        lock.close();
    }

    private CaptureReader reader() throws IOException {
        if (reader == null) {
            reader = new CaptureReader(trace, folder, recorder, deviceListener);
        }
        return reader;
    }

    private void dropReader() {
        try (CaptureReader _ = reader) {
            reader = null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
