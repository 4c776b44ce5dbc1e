package dev.warpline.store;

import dev.warpline.store.parquet.ParquetPart;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import dev.warpline.trace.TraceSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.EnumMap;
import java.util.Map;

/**
 * Adds immutable parts to a trace, in bounded memory. Writers with different names share a trace with no coordination.
 * Parts are numbered, so that a writer which resumes after a crash can drop those past its last checkpoint.
 */
public final class TraceWriter implements TraceSink, AutoCloseable {
    private final PartList parts;
    private final Map<Table, ParquetPart> pending = new EnumMap<>(Table.class);
    private TraceFolder trace;

    public TraceWriter(TraceFolder trace, String name) {
        this(trace, new PartList(name));
    }

    private TraceWriter(TraceFolder trace, PartList parts) {
        this.trace = trace;
        this.parts = parts;
    }

    /** Continues the work of a writer as it stood when it had written these parts, and adds to that list. */
    public static TraceWriter resume(TraceFolder trace, PartList parts) throws IOException {
        Files.deleteIfExists(parts.fileIn(trace));
        PartList found = PartList.found(trace, parts.writer);
        for (Table table : Table.values()) {
            for (int number : found.of(table).tailSet(parts.next())) {
                Files.delete(parts.part(trace, table, number));
            }
        }
        return new TraceWriter(trace, parts);
    }

    /** Later parts go into this folder. */
    public void moveTo(TraceFolder folder) {
        trace = folder;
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

    /** A copy of the rows that are not part of the trace yet. */
    public Preview preview() throws IOException {
        return new Preview(parts.next(), pending);
    }

    /** Adds a part that something else has made into Parquet. */
    public void addPart(Table table, Folders.Content content) throws IOException {
        Files.createDirectories(trace.folderOf(table));
        Folders.replace(parts.part(trace, table, parts.next()), content);
        parts.add(table, parts.next());
    }

    /** Lists the parts, so that a reader can tell when one has gone. */
    @Override
    public void close() throws IOException {
        flush();
        if (parts.next() > 0) {
            parts.write(trace);
        }
    }

    private void publish(Table table, ParquetPart part) throws IOException {
        addPart(table, part::write);
        part.clear();
    }
}
