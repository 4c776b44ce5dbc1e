package dev.warpline.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/** Keeps a file of {@link Metrics} up to date, for a collector that may read it at any moment. */
public final class MetricsFile implements Monitor.Display, AutoCloseable {
    private static final String START = "# HELP warpline_";
    private static final String FIX = "Name a file of its own, in a folder that exists and that you may write to.";

    private final Path file;
    private final Path lockFile;
    private final FileChannel lock;
    private final Metrics metrics;

    public MetricsFile(Path given, TraceFolder trace) throws IOException {
        file = checked(given);
        // The ranks of one host all name it, and one is enough.
        lockFile = file.resolveSibling("." + file.getFileName() + ".lock");
        lock = FileChannel.open(lockFile, CREATE, WRITE, LinkOption.NOFOLLOW_LINKS);
        if (lock.tryLock() == null) {
            lock.close();
            throw new Problem(given + " is being written for another recording.", FIX);
        }
        String name = String.valueOf(trace.path().toAbsolutePath().normalize().getFileName());
        metrics = new Metrics(name.replaceFirst("\\.warpline$", ""));
    }

    /** The file itself, if a link names it. Only metrics are replaced. */
    public static Path checked(Path given) throws IOException {
        Path file = Files.exists(given) ? given.toRealPath() : given.toAbsolutePath();
        if (Files.exists(file)
                && !(Files.isRegularFile(file) && START.startsWith(Platform.peek(file, START.length())))) {
            throw new Problem(given + " exists and holds no metrics of Warpline's, so it will not be replaced.", FIX);
        }
        Path folder = file.resolveSibling(".");
        if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw new Problem("The metrics file " + given + " can't be written.", FIX);
        }
        return file;
    }

    @Override
    public Duration period() {
        return Duration.ofSeconds(15);
    }

    @Override
    public double cpuShare() {
        return 0.05;
    }

    @Override
    public void show(RecentState state) throws IOException {
        byte[] text = metrics.of(state, Instant.now()).getBytes(UTF_8);
        Folders.replace(file, draft -> Files.write(draft, text));
    }

    @Override
    public void close() throws IOException {
        lock.close();
        Files.deleteIfExists(lockFile);
    }
}
