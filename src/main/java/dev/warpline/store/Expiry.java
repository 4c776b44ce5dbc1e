package dev.warpline.store;

import dev.warpline.trace.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Trims a trace from its old end. A part is first hidden by a marker beside it and deleted only later, so that a report
 * which has listed it can finish.
 */
public final class Expiry {
    private static final String MARKER = ".expired";

    private Expiry() {}

    static List<Path> visibleParts(Path folder) throws IOException {
        List<Path> parts = Folders.list(folder, ".parquet");
        return Folders.list(folder, MARKER).isEmpty()
                ? parts
                : parts.stream()
                        .filter(part -> !Files.exists(markerOf(part)) && Files.exists(part))
                        .toList();
    }

    /** Hides the events in a writer's parts before this one. Stacks, names and losses stay. */
    public static void hide(TraceFolder trace, String writer, int firstKeptPart) throws IOException {
        String firstKept = TraceWriter.partName(writer, firstKeptPart);
        for (Table table : Table.values()) {
            for (Path part : table.holdsEvents() ? trace.parts(table) : List.<Path>of()) {
                String name = part.getFileName().toString();
                if (name.startsWith(writer + "-") && name.compareTo(firstKept) < 0) {
                    Files.write(markerOf(part), new byte[0]);
                }
            }
        }
    }

    /** Deletes a writer's parts that have been hidden for this long. */
    public static void delete(TraceFolder trace, String writer, Duration grace) throws IOException {
        Instant due = Instant.now().minus(grace);
        for (Table table : Table.values()) {
            for (Path marker : Folders.list(trace.folderOf(table), MARKER)) {
                String name = marker.getFileName().toString();
                if (name.startsWith("." + writer + "-")
                        && (grace.isZero()
                                || Files.getLastModifiedTime(marker).toInstant().isBefore(due))) {
                    Files.deleteIfExists(marker.resolveSibling(name.substring(1, name.length() - MARKER.length())));
                    Files.delete(marker);
                }
            }
        }
    }

    private static Path markerOf(Path part) {
        return part.resolveSibling("." + part.getFileName() + MARKER);
    }
}
