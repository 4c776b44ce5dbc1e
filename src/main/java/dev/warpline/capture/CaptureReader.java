package dev.warpline.capture;

import dev.warpline.capture.CaptureFile.Header;
import dev.warpline.capture.decode.ProcessContext;
import dev.warpline.store.Excerpt;
import dev.warpline.store.Expiry;
import dev.warpline.store.Folders;
import dev.warpline.store.Preview;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.system.Processes;
import dev.warpline.system.Progress;
import dev.warpline.trace.Device;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import dev.warpline.trace.TraceSink;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Moves a recorder's capture files into its trace.
 *
 * <p>A commit writes parts, then the checkpoint, and only then frees chunks. So whenever the recorder dies, the
 * checkpoint and the chunks that remain give exactly the rows that the parts before it lack.
 */
final class CaptureReader implements AutoCloseable {
    private static final String SUFFIX = ".capture";
    /** An agent that could not write its header puts errno in the file's name. */
    private static final Pattern FAILED = Pattern.compile("\\.error-(\\d{1,9})\\.");

    private static final long EXITED = 1;
    private static final long CALLED_EXEC = 2;
    private static final Duration READERS_GRACE = Duration.ofSeconds(30);

    private final Path folder;
    private final RecorderFile recorder;
    private final Checkpoint state;
    private final TraceWriter writer;
    private final Map<String, CaptureFile> files = new LinkedHashMap<>();
    private TraceFolder trace;
    private long uncommittedBytes;

    CaptureReader(TraceFolder trace, Path folder, RecorderFile recorder, Consumer<Device> deviceListener)
            throws IOException {
        this.trace = trace;
        this.folder = folder;
        this.recorder = recorder;
        state = Checkpoint.read(folder, trace, recorder);
        writer = TraceWriter.resume(trace, state.parts);
        state.destination.connect(row -> {
            writer.add(row);
            if (row instanceof Device device) {
                deviceListener.accept(device);
            }
        });
    }

    TraceSink sink() {
        return writer;
    }

    void moveTo(TraceFolder made) {
        trace = made;
        writer.moveTo(made);
    }

    long uncommittedBytes() {
        return uncommittedBytes;
    }

    /** Decodes what has been written up to {@code cutoff}, and finishes the processes that have ended. */
    void poll(long cutoff) throws IOException {
        openNewFiles();
        for (String name : List.copyOf(files.keySet())) {
            CaptureFile file = Objects.requireNonNull(files.get(name));
            long pid = file.get(Header.PID);
            // The program's last image waits for its exit status, which comes from the launcher.
            boolean ended = !file.isLocked() && (isSuperseded(file) || (!isProgram(pid) && !isAlive(pid)));
            read(name, file, ended ? Long.MAX_VALUE : cutoff);
            if (ended) {
                finish(name, file);
            }
        }
    }

    int liveProcesses() throws IOException {
        int live = 0;
        for (CaptureFile file : files.values()) {
            live += file.isLocked() ? 1 : 0;
        }
        return live;
    }

    List<ProcessInfo> processes() {
        return state.decoders.values().stream().map(decoder -> decoder.info).toList();
    }

    List<ProcessInfo> gpuUsers() {
        return state.decoders.values().stream()
                .filter(ProcessDecoder::usedGpu)
                .map(decoder -> decoder.info)
                .toList();
    }

    /** Commits what has been read up to {@code nowNs}, and gives up what is older than {@code keepNs}. */
    void commitAndTrim(long nowNs, long keepNs) throws IOException {
        long endNs = recorder.number("end") == Row.NULL ? nowNs : recorder.number("end");
        state.retention.dropBefore(endNs - keepNs, writer);
        writer.flush();
        state.retention.committed(nowNs, state.parts.next());
        commit();
        Expiry.hide(trace, state.parts, state.retention.firstKeptPart());
        Expiry.delete(trace, recorder.id(), READERS_GRACE);
    }

    void commit() throws IOException {
        writer.flush();
        state.write(folder, recorder);
        files.forEach((name, file) -> file.recycle(decoderOf(name, file).position));
        for (String name : state.finished) {
            Files.deleteIfExists(folder.resolve(name));
        }
        state.finished.clear();
        uncommittedBytes = 0;
    }

    /** The rows since the last commit, and what the captures have dropped so far. */
    Preview preview() throws IOException {
        Preview preview = writer.preview();
        files.forEach((name, file) -> {
            ProcessDecoder decoder = decoderOf(name, file);
            new RunDiagnostics(preview, recorder).addCaptureLosses(decoder.info.process, file, decoder.position);
        });
        return preview;
    }

    byte[] checkpoint() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CheckpointFormat.write(state, bytes);
        return bytes.toByteArray();
    }

    boolean hasSettled(long timeNs) {
        return state.decoders.values().stream().allMatch(decoder -> decoder.hasSettled(timeNs));
    }

    /** Just after a commit. */
    void saveExcerpt(TraceWriter target, long fromNs, boolean isStalled) throws IOException {
        long now = System.nanoTime();
        // Ranks' collectives are matched by counting them.
        List<Table> whole =
                isStalled ? List.of(Table.COMPILE_CAUSES, Table.COLLECTIVES) : List.of(Table.COMPILE_CAUSES);
        new Excerpt(trace, recorder.id(), fromNs, whole).copyTo(target);
        Checkpoint copy = CheckpointFormat.read(new ByteArrayInputStream(checkpoint()));
        try {
            copy.finishEarly(target, recorder.number("pid"), recorder.number("start"), now, isStalled);
            target.add(Retention.keptFrom(fromNs, ProcessContext.mix(now, fromNs)));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Stores everything. Processes that still run are recorded no further. */
    void finishAll(Progress progress) throws IOException {
        openNewFiles();
        int live = liveProcesses();
        for (String name : List.copyOf(files.keySet())) {
            CaptureFile file = Objects.requireNonNull(files.get(name));
            file.abandon();
            // In slices of time, to show how far it has got.
            long from =
                    Math.max(file.get(Header.START_TIME), decoderOf(name, file).lastTime());
            long span = file.get(Header.LAST_ALIVE_TIME) - from;
            for (int slice = 1; slice < 20 && span > 0; slice++) {
                progress.update("Storing the trace", slice / 20.0);
                read(name, file, from + span / 20 * slice);
            }
            read(name, file, Long.MAX_VALUE);
            finish(name, file);
        }
        for (Path path : listFiles()) {
            String name = path.getFileName().toString();
            if (!state.finished.contains(name)) {
                Matcher error = FAILED.matcher(name);
                state.unrecorded.merge(error.find() ? Long.parseLong(error.group(1)) : 0, 1L, Long::sum);
            }
        }
        state.captureWasRemoved |= Files.notExists(folder.resolve(Capture.LOCK));
        new RunDiagnostics(writer, recorder).add(state, live);
        if (state.retention.hasDropped()) {
            state.retention.addNotice(writer, recorder.number("start"));
            Expiry.hide(trace, state.parts, state.retention.firstKeptPart());
            Expiry.delete(trace, recorder.id(), Duration.ZERO);
        }
        writer.close();
    }

    @Override
    public void close() throws IOException {
        for (CaptureFile file : files.values()) {
            file.close();
        }
        files.clear();
    }

    private List<Path> listFiles() throws IOException {
        try {
            return Folders.list(folder, SUFFIX);
        } catch (NoSuchFileException removedJustNow) {
            return List.of();
        }
    }

    private void openNewFiles() throws IOException {
        List<Map.Entry<String, CaptureFile>> opened = new ArrayList<>();
        for (Path path : listFiles()) {
            String name = path.getFileName().toString();
            CaptureFile file = files.containsKey(name) || state.finished.contains(name) ? null : CaptureFile.open(path);
            if (file != null) {
                opened.add(Map.entry(name, file));
            }
        }
        opened.sort(Comparator.comparingLong(entry -> entry.getValue().get(Header.START_TIME)));
        opened.forEach(entry -> files.put(entry.getKey(), entry.getValue()));
    }

    private ProcessDecoder decoderOf(String name, CaptureFile file) {
        ProcessDecoder decoder = state.decoders.get(name);
        if (decoder == null) {
            long start = file.get(Header.START_TIME);
            decoder = new ProcessDecoder(
                    state.destination,
                    RunDiagnostics.processId(recorder, file.get(Header.PID), start),
                    recorder.text("partial").isEmpty());
            decoder.info.pid = file.get(Header.PID);
            decoder.info.host = recorder.text("host");
            decoder.info.startNs = start;
            state.decoders.put(name, decoder);
        }
        return decoder;
    }

    private void read(String name, CaptureFile file, long cutoff) throws IOException {
        ProcessDecoder decoder = decoderOf(name, file);
        try {
            uncommittedBytes += file.read(decoder.position, cutoff, decoder::accept);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private boolean isProgram(long pid) {
        return pid == recorder.number("pid");
    }

    private boolean isSuperseded(CaptureFile file) {
        return files.values().stream()
                .anyMatch(other -> other.get(Header.PID) == file.get(Header.PID)
                        && other.get(Header.START_TIME) > file.get(Header.START_TIME));
    }

    /** Asked as well as the lock, which some sandboxes release early. */
    private static boolean isAlive(long pid) {
        return Processes.exists(pid);
    }

    private void finish(String name, CaptureFile file) throws IOException {
        ProcessDecoder decoder = decoderOf(name, file);
        ProcessInfo info = decoder.info;
        long ending = file.get(Header.ENDING);
        boolean isProgram = isProgram(info.pid);
        info.endNs = Math.max(file.get(Header.LAST_ALIVE_TIME), decoder.lastTime());
        info.exitStatus = ending == EXITED ? file.get(Header.EXIT_STATUS) : Row.NULL;
        if (isProgram && !state.storedProgram && recorder.number("start") != Row.NULL) {
            info.startNs = recorder.number("start");
        }
        if (isProgram && !isSuperseded(file) && recorder.number("end") != Row.NULL) {
            info.endNs = recorder.number("end");
            info.exitStatus = recorder.number("status");
            new RunDiagnostics(decoder.context, recorder).addFatalSignal(info);
        }
        new RunDiagnostics(decoder.context, recorder).addCaptureLosses(info.process, file, decoder.position);
        if (file.get(Header.UNRECORDED) > 0) {
            state.unrecorded.merge(file.get(Header.UNRECORDED_ERROR), file.get(Header.UNRECORDED), Long::sum);
        }
        state.captureWasRemoved |= Files.notExists(folder.resolve(name));
        try {
            decoder.finish(ending == EXITED || ending == CALLED_EXEC, isProgram);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        state.storedProgram |= isProgram && decoder.context.wroteRows;
        state.usedGpu |= decoder.usedGpu();
        state.decoders.remove(name);
        state.finished.add(name);
        // A file takes its space on disk however little it holds.
        uncommittedBytes += 1 << 20;
        files.remove(name);
        file.close();
    }
}
