package dev.warpline.capture;

import dev.warpline.store.FlatJson;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Platform;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A recorder's entry in a trace: whether it is still at work, and where its capture lies. */
public final class RecorderFile {
    static final String COMPLETE = "complete";
    static final String RECOVERED = "recovered";

    private Path path;
    private final Map<String, Object> values;

    private RecorderFile(Path path, Map<String, ?> values) {
        this.path = path;
        this.values = new TreeMap<>(values);
    }

    static RecorderFile create(TraceFolder trace, String id, Path capture, Map<String, ?> facts) throws IOException {
        RecorderFile file =
                new RecorderFile(Files.createDirectories(trace.recorders()).resolve(id + ".json"), facts);
        file.update(Map.of("state", TraceFolder.RECORDING, "host", Platform.hostName(), "capture", capture));
        return file;
    }

    /** Those that have not finished, whether or not they still live. */
    static List<RecorderFile> unfinished(TraceFolder trace) throws IOException {
        List<RecorderFile> files = new ArrayList<>();
        for (Path path : trace.recorderFiles()) {
            RecorderFile file = new RecorderFile(path, FlatJson.read(path));
            if (file.text("state").equals(TraceFolder.RECORDING)) {
                files.add(file);
            }
        }
        return files;
    }

    /** By their ids. */
    public static Map<String, String> hostsOfUnfinished(TraceFolder trace) throws IOException {
        return unfinished(trace).stream().collect(Collectors.toMap(RecorderFile::id, file -> file.text("host")));
    }

    public static boolean isUnfinished(TraceFolder trace, String id) {
        try {
            return TraceFolder.RECORDING.equals(
                    FlatJson.read(trace.recorders().resolve(id + ".json")).get("state"));
        } catch (IOException removed) {
            return false;
        }
    }

    static String captureFolderName(String id) {
        return "warpline-" + id;
    }

    boolean exists() {
        return !Files.notExists(path);
    }

    void moveTo(TraceFolder trace) throws IOException {
        path = Files.createDirectories(trace.recorders()).resolve(path.getFileName());
        update(Map.of());
    }

    String id() {
        return path.getFileName().toString().replace(".json", "");
    }

    /** Null unless it is named as this recorder's would be: a trace from elsewhere must not aim us at other folders. */
    @Nullable
    Path captureFolder() {
        String folder = Platform.slashed(text("capture"));
        return folder.endsWith("/" + captureFolderName(id())) && !folder.contains("\0") ? Path.of(folder) : null;
    }

    String text(String name) {
        return String.valueOf(values.getOrDefault(name, ""));
    }

    long number(String name) {
        return text(name).matches("\\d{1,18}") ? Long.parseLong(text(name)) : Row.NULL;
    }

    /** Changes it in memory alone, for when the disk may be full. */
    void set(Map<String, ?> changes) {
        values.putAll(changes);
    }

    /** For facts that are on disk only for an heir. The trace's own writes will report a full disk. */
    void note(Map<String, ?> facts) {
        set(facts);
        try {
            if (exists()) {
                FlatJson.write(path, values);
            }
        } catch (IOException e) {
            // They are kept in memory.
        }
    }

    void update(Map<String, ?> changes) throws IOException {
        set(changes);
        FlatJson.write(path, values);
    }

    void markEnded(String state) throws IOException {
        // These are in the tables now, where redacting finds them.
        FlatJson.write(path, Map.of("state", state));
    }
}
