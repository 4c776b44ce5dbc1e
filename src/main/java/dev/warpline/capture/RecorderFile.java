package dev.warpline.capture;

import dev.warpline.store.FlatJson;
import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.trace.Platform;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A recorder's entry in a trace: whether it is still at work, and where its capture lies. */
public final class RecorderFile {
    static final String RECORDING = "recording";
    static final String COMPLETE = "complete";
    static final String RECOVERED = "recovered";

    private static final Pattern ID = Pattern.compile("[0-9a-f]{16}");

    private final Path path;
    private final Map<String, Object> values;

    private RecorderFile(Path path, Map<String, ?> values) {
        this.path = path;
        this.values = new TreeMap<>(values);
    }

    static RecorderFile create(TraceFolder trace, String id, Path capture, Map<String, ?> facts) throws IOException {
        RecorderFile file =
                new RecorderFile(Files.createDirectories(trace.recorders()).resolve(id + ".json"), facts);
        file.update(Map.of("state", RECORDING, "host", Platform.hostName(), "capture", capture));
        return file;
    }

    /** Those that have not finished, whether or not they still live. */
    static List<RecorderFile> unfinished(TraceFolder trace) throws IOException {
        List<RecorderFile> files = new ArrayList<>();
        for (Path path : Folders.list(trace.recorders(), ".json")) {
            RecorderFile file = new RecorderFile(path, FlatJson.read(path));
            if (file.text("state").equals(RECORDING) && ID.matcher(file.id()).matches()) {
                files.add(file);
            }
        }
        return files;
    }

    static String captureFolderName(String id) {
        return "warpline-" + id;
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

    void update(Map<String, ?> changes) throws IOException {
        set(changes);
        FlatJson.write(path, values);
    }

    void markEnded(String state) throws IOException {
        // These are in the tables now, where redacting finds them.
        values.keySet().retainAll(Set.of("state"));
        update(Map.of("state", state));
    }
}
