package dev.warpline.store;

import dev.warpline.system.Problem;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A trace on disk: {@code manifest.json}, a folder of Parquet parts per table, and a file per recorder.
 *
 * @param snapshot the moment to read it at, or null for whatever it holds when it is read
 */
public record TraceFolder(Path path, @Nullable Snapshot snapshot) {
    public static final int FORMAT_VERSION = 1;
    /** The state of a recorder that has not finished. */
    public static final String RECORDING = "recording";

    private static final Pattern RECORDER_FILE = Pattern.compile("[0-9a-f]{16}\\.json");
    private static final String MANIFEST = "manifest.json";
    private static final String FORMAT = "warpline";

    public TraceFolder(Path path) {
        this(path, null);
    }

    /** Where to keep what is derived from it. */
    public Cache cache() throws IOException {
        return snapshot == null ? Cache.of(System.getenv()) : snapshot.cache();
    }

    /** Makes an empty trace. The folder may exist already. */
    public static TraceFolder create(Path path) throws IOException {
        Files.createDirectories(path);
        FlatJson.write(path.resolve(MANIFEST), Map.of("format", FORMAT, "version", FORMAT_VERSION));
        return new TraceFolder(path);
    }

    /** Whether the path claims to be a trace, of any version. */
    public static boolean isTrace(Path path) {
        try {
            return FORMAT.equals(FlatJson.read(path.resolve(MANIFEST)).get("format"));
        } catch (IOException e) {
            return false;
        }
    }

    public static TraceFolder open(Path path) {
        Map<String, String> manifest;
        try {
            manifest = FlatJson.read(path.resolve(MANIFEST));
        } catch (IOException e) {
            throw new Problem(
                    path + " is not a readable trace: " + MANIFEST + ": " + Problem.reason(e) + ".",
                    "Name the folder that Warpline made, NAME.warpline, with all that was in it.",
                    e);
        }
        if (!FORMAT.equals(manifest.get("format"))) {
            throw new Problem(
                    path + " is not a trace: its " + MANIFEST + " belongs to another program.",
                    "Name the folder that Warpline made, NAME.warpline.");
        }
        if (!String.valueOf(FORMAT_VERSION).equals(manifest.get("version"))) {
            throw new Problem(
                    path + " has trace format " + manifest.get("version") + ", and this Warpline reads format "
                            + FORMAT_VERSION + ".",
                    "Open it with the Warpline that recorded it, or a newer one.");
        }
        return new TraceFolder(path);
    }

    Path manifest() {
        return path.resolve(MANIFEST);
    }

    public Path folderOf(Table table) {
        return path.resolve(table.sqlName());
    }

    /** Where each writer that has finished lists its parts. */
    public Path partLists() {
        return path.resolve("parts");
    }

    public List<Path> recorderFiles() throws IOException {
        return Folders.list(recorders(), ".json").stream()
                .filter(file -> RECORDER_FILE
                        .matcher(String.valueOf(file.getFileName()))
                        .matches())
                .toList();
    }

    /** Where each recorder says whether it is still at work. */
    public Path recorders() {
        return path.resolve("recorders");
    }
}
