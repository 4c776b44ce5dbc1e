package dev.warpline.importers;

import dev.warpline.store.Folders;
import dev.warpline.system.Progress;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.KernelTotal;
import dev.warpline.trace.Loss;
import dev.warpline.trace.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** The rows that some bytes give, with no store between. */
record Read(List<Row> rows) {
    static final Path FIXTURES = Path.of("testdata/imports");

    /** The binary fixtures, which are written from their schemas. */
    static final Map<String, Supplier<byte[]>> WRITTEN = Map.of(
            "small.xplane.pb",
            XPlanes::small,
            "rocprofv3.pftrace",
            Packets::rocprofv3,
            "pytorch.pftrace",
            Packets::pyTorch);

    static Read of(String text) {
        return of(text.getBytes(StandardCharsets.UTF_8));
    }

    static Read of(byte[] content) {
        List<Row> rows = new ArrayList<>();
        TraceBuilder trace = new TraceBuilder(rows::add);
        try {
            Path scratch = Files.createTempDirectory("read");
            try {
                Formats.read(
                        new Source("file", Files.write(scratch.resolve("f"), content), scratch, Progress.NONE), trace);
            } finally {
                Folders.delete(scratch);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        trace.finish();
        return new Read(rows);
    }

    /** For a script, the database that it builds. */
    static byte[] fixture(String name) throws IOException, SQLException {
        if (WRITTEN.containsKey(name)) {
            return WRITTEN.get(name).get();
        }
        return name.endsWith(".sql") ? database(text(name)) : Files.readAllBytes(FIXTURES.resolve(name));
    }

    static byte[] database(String script) throws IOException, SQLException {
        Path file = Files.createTempFile("fixture", ".sqlite");
        try {
            try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                    Statement statement = connection.createStatement()) {
                statement.executeUpdate("PRAGMA page_size = 512; PRAGMA synchronous = OFF;" + script);
            }
            return Files.readAllBytes(file);
        } finally {
            Files.delete(file);
        }
    }

    static String text(String name) throws IOException {
        return Files.readString(FIXTURES.resolve(name));
    }

    static byte[] gzip(byte[] content) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(content);
        }
        return packed.toByteArray();
    }

    <T> List<T> all(Class<T> type) {
        return rows.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** Each operation or total as its name and duration, sorted. */
    List<String> work() {
        return Stream.concat(
                        all(GpuOp.class).stream()
                                .map(op -> op.name + " " + (op.endNs == Row.NULL ? "-" : op.endNs - op.startNs)),
                        all(KernelTotal.class).stream().map(total -> total.name + " " + total.totalNs))
                .sorted()
                .toList();
    }

    List<String> causes() {
        return all(Loss.class).stream().map(loss -> loss.cause).toList();
    }
}
