package dev.warpline.capture;

import dev.warpline.capture.decode.Destination;
import dev.warpline.store.Folders;
import dev.warpline.store.PartList;
import dev.warpline.store.TraceFolder;
import dev.warpline.trace.Row;
import dev.warpline.trace.Setting;
import dev.warpline.trace.TraceSink;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** All that a recorder knows and has not stored yet. With it, another command can carry on where that one died. */
final class Checkpoint implements Serializable {
    private static final String FILE = "checkpoint";
    private static final String COMMITTED = "committed";

    final Destination destination = new Destination();
    /** By the name of the capture file. */
    final Map<String, ProcessDecoder> decoders = new LinkedHashMap<>();
    /** Files that are wholly stored, and may still be on disk. */
    final Set<String> finished = new HashSet<>();

    final Retention retention = new Retention();

    final PartList parts;
    /** How many processes could make no capture, by errno. */
    final Map<Long, Long> unrecorded = new TreeMap<>();

    boolean captureWasRemoved;
    boolean usedGpu;
    boolean storedProgram;

    private Checkpoint(PartList parts) {
        this.parts = parts;
    }

    static Checkpoint read(Path folder, TraceFolder trace, RecorderFile recorder) throws IOException {
        if (!Files.exists(folder.resolve(FILE))) {
            // If there was one, the parts are all that is left of the run, and must not be dropped as uncommitted.
            boolean wasRemoved = !recorder.text(COMMITTED).isEmpty();
            Checkpoint fresh =
                    new Checkpoint(wasRemoved ? PartList.found(trace, recorder.id()) : new PartList(recorder.id()));
            fresh.captureWasRemoved = wasRemoved;
            return fresh;
        }
        try (InputStream in = new BufferedInputStream(Files.newInputStream(folder.resolve(FILE)))) {
            return CheckpointFormat.read(in);
        }
    }

    /**
     * For a copy: stores what the decoders still hold, as if the run ended now.
     *
     * @param isStalled whether work with no result yet is taken to hang
     */
    void finishEarly(TraceSink sink, long programPid, long programStartNs, long nowNs, boolean isStalled) {
        destination.connect(sink);
        for (ProcessDecoder decoder : decoders.values()) {
            boolean isProgram = decoder.info.pid == programPid;
            decoder.info.startNs = isProgram && !storedProgram ? programStartNs : decoder.info.startNs;
            decoder.finishEarly(nowNs, isProgram, isStalled);
        }
        sink.setting(Row.NULL, Setting.RECORDER, "warpline");
    }

    /** Recording goes on without one if the capture's folder has gone. */
    void write(Path folder, RecorderFile recorder) throws IOException {
        try {
            Folders.replace(folder.resolve(FILE), path -> {
                try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path))) {
                    CheckpointFormat.write(this, out);
                }
            });
        } catch (NoSuchFileException e) {
            captureWasRemoved = true;
        }
        if (recorder.text(COMMITTED).isEmpty()) {
            recorder.note(Map.of(COMMITTED, "yes"));
        }
    }
}
