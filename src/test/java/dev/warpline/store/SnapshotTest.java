package dev.warpline.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.trace.Sample;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotTest {
    private static final String RECORDER = "0123456789abcdef";

    private TraceFolder trace;
    private TraceWriter writer;

    /** Sample 1 is stored, 2 is in a preview and was stored since, and 3 came after the preview. */
    @BeforeEach
    void record(@TempDir Path folder) throws IOException {
        trace = TraceFolder.create(folder);
        FlatJson.write(
                Files.createDirectories(trace.recorders()).resolve(RECORDER + ".json"),
                Map.of("state", TraceFolder.RECORDING));
        writer = new TraceWriter(trace, RECORDER);
        writer.add(sample(1));
        writer.setting(1, "name", "value");
        writer.flush();
        writer.add(sample(2));
        writer.preview().publish(trace, RECORDER);
        writer.add(sample(3));
        writer.flush();
    }

    @Test
    void aPreviewStandsInForLaterPartsAndTheSnapshotOutlivesIt() throws IOException {
        try (Snapshot snapshot = new Snapshot(trace, List.of(RECORDER), 0)) {
            Files.delete(Preview.file(trace, RECORDER));

            assertThat(numbers(snapshot, "time_ns FROM samples")).containsExactly(1L, 2L);
            assertThat(numbers(snapshot, "count FROM losses")).isEmpty();
        }
    }

    @Test
    void aFinishedRecordersPartsAreAllThereIs() throws IOException {
        writer.close();

        try (Snapshot snapshot = new Snapshot(trace, List.of(RECORDER), 0)) {
            assertThat(numbers(snapshot, "time_ns FROM samples")).containsExactly(1L, 2L, 3L);
        }
    }

    @Test
    void aDamagedPreviewLeavesTheStoredPartsAndAWarning() throws IOException {
        Files.writeString(Preview.file(trace, RECORDER), "PK");

        try (Snapshot snapshot = new Snapshot(trace, List.of(RECORDER), 0)) {
            assertThat(numbers(snapshot, "time_ns FROM samples")).containsExactly(1L, 2L, 3L);
            assertThat(numbers(snapshot, "count FROM losses WHERE cause = 'unfinished'"))
                    .containsExactly(1L);
        }
    }

    @Test
    void oldEventsAreNotOpenedButWhatDescribesTheRunIs() throws IOException {
        for (Table table : List.of(Table.SAMPLES, Table.SETTINGS)) {
            Files.setLastModifiedTime(PartInventory.of(trace).parts(table).getFirst(), FileTime.fromMillis(1000));
        }

        try (Snapshot snapshot = new Snapshot(trace, List.of(RECORDER), 2000)) {
            assertThat(numbers(snapshot, "time_ns FROM samples")).containsExactly(2L);
            assertThat(numbers(snapshot, "process FROM settings")).containsExactly(1L);
        }
    }

    private static Sample sample(long timeNs) {
        Sample sample = new Sample();
        sample.timeNs = timeNs;
        return sample;
    }

    private static List<Long> numbers(Snapshot snapshot, String query) {
        try (Database database = Database.open(snapshot.trace())) {
            return database.list("SELECT " + query + " ORDER BY 1", row -> row.number(1));
        }
    }
}
