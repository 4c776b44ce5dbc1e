package dev.warpline.export;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.store.Database;
import dev.warpline.store.Folders;
import dev.warpline.store.Values;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import dev.warpline.trace.Row;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;

/** One trace on its way to one file. It writes what the database's views show, so narrowing them filters it. */
public final class Export {
    public static final Path STANDARD_OUTPUT = Path.of("/dev/stdout");

    private static final int BUFFER_BYTES = 1 << 16;

    private final Database database;
    private final Path target;
    private final Progress progress;
    private final List<String> notes = new ArrayList<>();
    private Stacks stacks = Stacks.AUTO;
    private long startEpochNs = Row.NULL;
    private long durationNs;
    private long rowsExpected;
    private long rowsDone;

    /** Whose time the formats that hold stacks count. */
    public enum Stacks {
        AUTO,
        GPU,
        CPU
    }

    public Export(Database database, Path target, Progress progress) {
        // What is derived must come from these very rows, which may be redacted.
        this.database = Scope.of(database, Scope.Filter.NONE).database();
        this.target = target;
        this.progress = progress;
    }

    public Export counting(Stacks whose) {
        stacks = whose;
        return this;
    }

    /** For a format that says when the run was. The start is {@link Row#NULL} if it is not known. */
    public Export dated(long epochNs, long lengthNs) {
        startEpochNs = epochNs;
        durationNs = lengthNs;
        return this;
    }

    /**
     * Replaces the target, but only once the new one is whole.
     *
     * @return a sentence for each thing that the format could not hold as it was
     */
    public List<String> writeAs(ExportFormat format) {
        if (format.isTimeline()) {
            Span.require(database, "The format " + format);
            leaveOut("kernel_totals", "totals of kernels, which have no times");
        }
        try {
            boolean special = isStream();
            Path place = !special && Files.exists(target) ? target.toRealPath() : target.toAbsolutePath();
            Path drafts = special
                    ? Files.createTempDirectory("warpline-")
                    : Files.createTempDirectory(place.getParent(), ".warpline-");
            try {
                Path draft = drafts.resolve("new");
                format.writer.accept(this, draft);
                if (special) {
                    pour(draft);
                } else {
                    replace(place, draft, drafts.resolve("old"));
                }
            } finally {
                Folders.delete(drafts);
            }
        } catch (IOException e) {
            throw failure(e);
        } catch (UncheckedIOException e) {
            throw failure(Objects.requireNonNull(e.getCause()));
        }
        return List.copyOf(notes);
    }

    Database database() {
        return database;
    }

    Stacks stacks() {
        return stacks;
    }

    long startEpochNs() {
        return startEpochNs;
    }

    long durationNs() {
        return durationNs;
    }

    boolean targetEndsWith(String ending) {
        return target.toString().toLowerCase(Locale.ROOT).endsWith(ending);
    }

    /** A pipe or a device, such as /dev/stdout, must be filled, not replaced. */
    boolean isStream() {
        return target.equals(STANDARD_OUTPUT)
                || (Files.exists(target) && !Files.isRegularFile(target) && !Files.isDirectory(target));
    }

    /** A buffered stream, gzipped if the target's name asks for that. */
    OutputStream open(Path file) throws IOException {
        return open(file, targetEndsWith(".gz"));
    }

    OutputStream open(Path file, boolean gzipped) throws IOException {
        OutputStream plain = Platform.IS_WINDOWS && file.equals(STANDARD_OUTPUT)
                ? new FileOutputStream(FileDescriptor.out)
                : Files.newOutputStream(file);
        return new BufferedOutputStream(gzipped ? new GZIPOutputStream(plain, BUFFER_BYTES) : plain, BUFFER_BYTES);
    }

    /** @param rows what follows FROM in a query */
    long count(String rows) {
        return database.number("SELECT count(*) FROM " + rows);
    }

    /** The earliest time of any event, or 0. */
    long firstNs() {
        long first = database.number("""
                SELECT least((SELECT min(start_ns) FROM gpu_ops), (SELECT min(start_ns) FROM calls),
                             (SELECT min(start_ns) FROM ranges), (SELECT min(time_ns) FROM counters),
                             (SELECT min(start_ns) FROM allocations))""");
        return first == Row.NULL ? 0 : first;
    }

    /** What to add to every time, for a format that takes none below {@code leastNs}. */
    long shiftToAtLeast(long leastNs) {
        long shift = Math.max(0, leastNs - firstNs());
        if (shift > 0) {
            note("Added " + shift + " ns to every time, since this format holds none below " + leastNs + ".");
        }
        return shift;
    }

    /** Sets the end of the progress bar: {@link #forEach} is about to go through these tables. */
    void expect(String... tables) {
        for (String table : tables) {
            rowsExpected += count(table);
        }
    }

    void forEach(String sql, IOConsumer<Values> writer) {
        database.forEach(sql, row -> {
            if (++rowsDone % 4096 == 0) {
                report(Math.min(1, (double) rowsDone / rowsExpected));
            }
            Uncheck.accept(writer, row);
        });
    }

    void report(double fraction) {
        progress.update("Writing " + target, fraction);
    }

    /** For a format that holds one process, or one device. */
    void noteMerged(String table, String column, String things) {
        long count = count("(SELECT DISTINCT " + column + " FROM " + table + ")");
        if (count > 1) {
            note("The trace has " + count + " " + things
                    + " and this format holds one, so they are written as one, each"
                    + " with streams of its own. --process and --device choose.");
        }
    }

    void note(String sentence) {
        notes.add(sentence);
    }

    /** Says how many rows the file goes without, if any. */
    void leaveOut(String rows, String whatAndWhy) {
        long count = count(rows);
        if (count > 0) {
            note(String.format(Locale.ROOT, "Left out %,d %s.", count, whatAndWhy));
        }
    }

    void leaveOutUnfinishedWork() {
        leaveOut("gpu_ops WHERE start_ns IS NULL OR end_ns IS NULL", "GPU operations that never finished");
    }

    private void pour(Path draft) throws IOException {
        if (target.equals(STANDARD_OUTPUT)) {
            // Opened anew by its name, a file that the shell is appending to would be emptied.
            Files.copy(draft, new FileOutputStream(FileDescriptor.out));
            return;
        }
        try (OutputStream out = Files.newOutputStream(target)) {
            Files.copy(draft, out);
        }
    }

    private static void replace(Path place, Path draft, Path aside) throws IOException {
        // A rename replaces a file with a file, and nothing else.
        if (Files.exists(place, LinkOption.NOFOLLOW_LINKS) && (Files.isDirectory(place) || Files.isDirectory(draft))) {
            Files.move(place, aside);
        }
        Files.move(draft, place, StandardCopyOption.ATOMIC_MOVE);
    }

    private Problem failure(IOException cause) {
        return new Problem(
                target + " can't be written: " + Problem.reason(cause) + ".",
                "Name a file in a folder that exists, that you may write to, and that has room.",
                cause);
    }
}
