package dev.warpline.store;

import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Converted traces, a folder each. An entry appears by atomic rename, and each command that uses it holds a shared lock
 * on it until it exits, so commands never see half an entry nor lose one to another's eviction.
 */
public final class Cache {
    static final String SIZE_VARIABLE = "WARPLINE_CACHE_SIZE";

    private static final long DEFAULT_BYTES = 5L << 30;
    private static final String LOCK = "lock";
    private static final String DRAFT = "draft-";
    /** A draft is locked just after it is made. */
    private static final Duration DRAFT_GRACE = Duration.ofMinutes(1);
    /** One channel a file: closing any would drop all of this process's locks on it. */
    private static final Map<Path, FileChannel> HELD = new ConcurrentHashMap<>();
    /** Each cache's size when this process last walked it, and what it has added since. A report adds dozens of entries. */
    private static final Map<Path, Long> KNOWN_BYTES = new ConcurrentHashMap<>();

    private final Path root;
    private final long maxBytes;

    private record Entry(Path folder, FileTime used, long bytes) {}

    public Cache(Path root, long maxBytes) {
        this.root = root;
        this.maxBytes = maxBytes;
    }

    /** Where the usual place can't be written, the cache is a temporary folder that lasts for this command. */
    public static Cache of(Map<String, String> environment) throws IOException {
        long maxBytes = size(environment.getOrDefault(SIZE_VARIABLE, ""));
        Path base = Path.of(environment.getOrDefault("XDG_CACHE_HOME", ""));
        if (!base.isAbsolute()) {
            base = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), ".cache");
        }
        Path root = base.resolve("warpline").resolve("imports");
        if (!base.isAbsolute() || !canWrite(root)) {
            Path temporary = Files.createTempDirectory("warpline-imports-");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> deleteQuietly(temporary)));
            root = temporary;
        }
        return new Cache(root, maxBytes);
    }

    /** The entry, now safe from eviction, or null. */
    public @Nullable Path find(String key) throws IOException {
        Path entry = root.resolve(key);
        try {
            if (!Files.exists(entry.resolve(LOCK))) {
                release(entry);
                return null;
            }
            hold(entry);
            Files.setLastModifiedTime(entry, FileTime.from(Instant.now()));
            return entry;
        } catch (NoSuchFileException e) {
            release(entry);
            return null;
        }
    }

    /** A new folder, which only its owner can read, to be published or discarded. */
    public Path draft() throws IOException {
        Path draft = Files.createTempDirectory(Files.createDirectories(root), DRAFT);
        Files.createFile(draft.resolve(LOCK));
        hold(draft);
        return draft;
    }

    public Path publish(Path draft, String key) throws IOException {
        Path entry = root.resolve(key);
        try {
            if (Platform.IS_WINDOWS) {
                // A folder can't be renamed there while a file in it is open.
                release(draft);
            }
            Files.move(draft, entry, StandardCopyOption.ATOMIC_MOVE);
            FileChannel lock = HELD.remove(draft);
            if (lock != null) {
                HELD.put(entry, lock);
            }
            hold(entry);
        } catch (IOException e) {
            // Another command converted the same file first.
            if (find(key) == null) {
                throw e;
            }
        }
        long added = bytesIn(entry);
        Long total = KNOWN_BYTES.computeIfPresent(root, (_, known) -> known + added);
        if (total == null || total > maxBytes) {
            trim();
        }
        return entry;
    }

    public void discard(Path folder) throws IOException {
        release(folder);
        deleteQuietly(folder);
    }

    public static void release(Path folder) throws IOException {
        FileChannel lock = HELD.remove(folder);
        if (lock != null) {
            lock.close();
        }
    }

    /** Removes the drafts of dead commands, then the entries used longest ago until the rest fit. */
    private void trim() throws IOException {
        List<Entry> entries = new ArrayList<>();
        for (Path folder : Folders.list(root, "")) {
            try {
                FileTime used = Files.getLastModifiedTime(folder);
                if (!folder.getFileName().toString().startsWith(DRAFT)) {
                    entries.add(new Entry(folder, used, bytesIn(folder)));
                } else if (used.toInstant().plus(DRAFT_GRACE).isBefore(Instant.now())) {
                    evict(folder);
                }
            } catch (IOException | UncheckedIOException e) {
                // Another command has just removed it.
            }
        }
        entries.sort(Comparator.comparing(Entry::used));
        long total = entries.stream().mapToLong(Entry::bytes).sum();
        for (Entry entry : entries) {
            if (total > maxBytes && evict(entry.folder)) {
                total -= entry.bytes;
            }
        }
        KNOWN_BYTES.put(root, total);
    }

    @SuppressWarnings("try")
    private boolean evict(Path folder) {
        if (HELD.containsKey(folder)) {
            return false;
        }
        try (FileChannel lock =
                FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE, StandardOpenOption.CREATE)) {
            if (lock.tryLock() == null) {
                return false;
            }
            if (Platform.IS_WINDOWS) {
                // There the move itself fails if another command has opened the lock since.
                lock.close();
            }
            Path doomed = root.resolve(DRAFT + ProcessHandle.current().pid() + "-" + System.nanoTime());
            deleteQuietly(Files.move(folder, doomed, StandardCopyOption.ATOMIC_MOVE));
            return true;
        } catch (IOException | OverlappingFileLockException e) {
            return false;
        }
    }

    private static synchronized void hold(Path folder) throws IOException {
        if (!HELD.containsKey(folder)) {
            FileChannel lock = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.READ);
            HELD.put(folder, lock);
            try {
                lock.lock(0, Long.MAX_VALUE, true);
            } catch (IOException | OverlappingFileLockException e) {
                // Some network file systems have no locks; nothing is evicted there.
            }
        }
    }

    private static long bytesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }

    private static boolean canWrite(Path folder) {
        try {
            return Files.isWritable(Files.createDirectories(folder));
        } catch (IOException e) {
            return false;
        }
    }

    static void deleteQuietly(Path folder) {
        try {
            Folders.delete(folder);
        } catch (IOException e) {
            // The next import tries again.
        }
    }

    private static long size(String text) {
        if (text.isBlank()) {
            return DEFAULT_BYTES;
        }
        Matcher size = Pattern.compile("(\\d{1,15}(?:\\.\\d+)?) ?(?:([KMGT])I?)?B?")
                .matcher(text.strip().toUpperCase(Locale.ROOT));
        if (!size.matches()) {
            throw new Problem(
                    SIZE_VARIABLE + " is \"" + text + "\", which is not a size.", "Set it to one such as 500M or 20G.");
        }
        int power = size.group(2) == null ? 0 : 1 + "KMGT".indexOf(size.group(2));
        return (long) Math.scalb(Double.parseDouble(size.group(1)), 10 * power);
    }
}
