package dev.warpline.store;

import dev.warpline.store.parquet.ParquetPart;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import dev.warpline.trace.TraceSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/**
 * Adds immutable parts to a trace, in bounded memory. Writers with different names share a trace with no coordination.
 * Parts are numbered, so that a writer which resumes after a crash can drop those past its last checkpoint.
 */
public final class TraceWriter implements TraceSink, AutoCloseable {
    private final TraceFolder trace;
    private final String name;
    private final Map<Table, ParquetPart> pending = new EnumMap<>(Table.class);
    private int nextPart;

    public TraceWriter(TraceFolder trace, String name) {
        this.trace = trace;
        this.name = name;
    }

    /** Continues the work of a writer of this name as it stood when {@link #nextPart()} gave {@code nextPart}. */
    public static TraceWriter resume(TraceFolder trace, String name, int nextPart) throws IOException {
        TraceWriter writer = new TraceWriter(trace, name);
        writer.nextPart = nextPart;
        String firstDropped = partName(name, nextPart);
        for (Table table : Table.values()) {
            for (Path part : trace.parts(table)) {
                String file = part.getFileName().toString();
                if (file.startsWith(name + "-") && file.compareTo(firstDropped) >= 0) {
                    Files.delete(part);
                }
            }
        }
        return writer;
    }

    /** @throws UncheckedIOException if a full part can't be written */
    @Override
    public void add(Row row) {
        Table table = Table.of(row);
        ParquetPart part = pending.computeIfAbsent(table, ParquetPart::new);
        part.add(row);
        if (part.rows() % 16 == 0 && part.isFull()) {
            try {
                publish(table, part);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Makes every row added so far part of the trace. */
    public void flush() throws IOException {
        for (Map.Entry<Table, ParquetPart> entry : pending.entrySet()) {
            if (entry.getValue().rows() > 0) {
                publish(entry.getKey(), entry.getValue());
            }
        }
    }

    public int nextPart() {
        return nextPart;
    }

    @Override
    public void close() throws IOException {
        flush();
    }

    private void publish(Table table, ParquetPart part) throws IOException {
        Folders.replace(Files.createDirectories(trace.folderOf(table)).resolve(partName(name, nextPart)), part::write);
        nextPart++;
        part.clear();
    }

    static String partName(String writer, int number) {
        return String.format(Locale.ROOT, "%s-%08d.parquet", writer, number);
    }
}
