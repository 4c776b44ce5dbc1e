package dev.warpline.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A growing trace as it was at one moment: its parts, and copies of its recorders' {@link Preview}s. */
public final class Snapshot implements AutoCloseable {
    /** The commands that take snapshots are ended by Ctrl-C. */
    private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(Cache::deleteQuietly)));
    }

    private final Path path;
    private final Path copies;
    final PartInventory inventory;

    /**
     * @param previewed the recorders that have just made a preview
     * @param sinceMillis events in parts that were written before this are left out
     */
    public Snapshot(TraceFolder trace, Collection<String> previewed, long sinceMillis) throws IOException {
        path = trace.path();
        copies = Files.createTempDirectory("warpline-snapshot-");
        OPEN.add(copies);
        try {
            // Before the listing, which then has every part that came before them.
            List<Preview.Unpacked> previews = new ArrayList<>();
            for (String recorder : previewed) {
                try {
                    previews.add(Preview.unpack(trace, recorder, copies));
                } catch (IOException justEnded) {
                    // Its parts say all.
                }
            }
            inventory = PartInventory.of(trace);
            inventory.dropEventsBefore(sinceMillis);
            previews.forEach(inventory::add);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    public TraceFolder trace() {
        return new TraceFolder(path, this);
    }

    /** What is derived from it is of no use later, so it goes with it. */
    Cache cache() {
        return new Cache(copies.resolve("cache"), Long.MAX_VALUE);
    }

    @Override
    public void close() throws IOException {
        for (Path entry : Folders.list(copies.resolve("cache"), "")) {
            Cache.release(entry);
        }
        Folders.delete(copies);
        OPEN.remove(copies);
    }
}
