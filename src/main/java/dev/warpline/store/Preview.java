package dev.warpline.store;

import dev.warpline.store.parquet.ParquetPart;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import dev.warpline.trace.TraceSink;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.function.IOSupplier;

/**
 * The rows that a running recorder has not stored yet, as one zip of parts beside its file. A reader asks for it by
 * making a file. Each replaces the one before, so watching a run for days adds nothing to its trace.
 */
public final class Preview implements TraceSink {
    private final int firstPart;
    private final List<Part> parts = new ArrayList<>();
    private final Map<Table, ParquetPart> added = new EnumMap<>(Table.class);

    private record Part(Table table, IOSupplier<byte[]> bytes) {}

    /**
     * A reader's copy.
     *
     * @param firstPart the writer's parts from this number on came later, and repeat these rows
     */
    record Unpacked(String writer, int firstPart, Map<Table, List<Path>> parts) {
        boolean repeats(Path part) {
            PartList.Name name = PartList.Name.of(part);
            return name != null && name.writer().equals(writer) && name.number() >= firstPart;
        }
    }

    Preview(int firstPart, Map<Table, ParquetPart> pending) throws IOException {
        this.firstPart = firstPart;
        for (Map.Entry<Table, ParquetPart> entry : pending.entrySet()) {
            if (entry.getValue().rows() > 0) {
                byte[] copy = entry.getValue().toBytes();
                parts.add(new Part(entry.getKey(), () -> copy));
            }
        }
    }

    public static Path request(TraceFolder trace, String recorder) {
        return trace.recorders().resolve(recorder + ".wanted");
    }

    public static Path file(TraceFolder trace, String recorder) {
        return trace.recorders().resolve(recorder + ".preview");
    }

    @Override
    public void add(Row row) {
        Table table = Table.of(row);
        ParquetPart part = added.get(table);
        if (part == null || part.isFull()) {
            part = new ParquetPart(table);
            added.put(table, part);
            parts.add(new Part(table, part::toBytes));
        }
        part.add(row);
    }

    public void publish(TraceFolder trace, String recorder) throws IOException {
        Folders.replace(file(trace, recorder), draft -> {
            try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
                zip.setLevel(Deflater.NO_COMPRESSION);
                zip.setComment(String.valueOf(firstPart));
                for (int i = 0; i < parts.size(); i++) {
                    zip.putNextEntry(new ZipEntry(parts.get(i).table.sqlName() + "/" + i));
                    zip.write(parts.get(i).bytes.get());
                }
            }
        });
    }

    static Unpacked unpack(TraceFolder trace, String recorder, Path folder) throws IOException {
        try (ZipFile zip = new ZipFile(file(trace, recorder).toFile())) {
            if (!String.valueOf(zip.getComment()).matches("\\d{1,8}")) {
                throw new IOException("its preview is damaged");
            }
            Map<Table, List<Path>> parts = new EnumMap<>(Table.class);
            for (ZipEntry entry : Collections.list(zip.entries())) {
                for (Table table : Table.values()) {
                    if (entry.getName().startsWith(table.sqlName() + "/")) {
                        List<Path> own = parts.computeIfAbsent(table, _ -> new ArrayList<>());
                        own.add(folder.resolve(recorder + "-" + table.sqlName() + own.size() + ".parquet"));
                        Files.copy(zip.getInputStream(entry), own.getLast());
                    }
                }
            }
            return new Unpacked(recorder, Integer.parseInt(zip.getComment()), parts);
        }
    }
}
