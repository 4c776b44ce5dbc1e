package dev.warpline.importers.chrome;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.importers.SortedRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The parts that go to disk only for big files, given very little memory. */
class SpillTest {
    @TempDir
    Path scratch;

    @Test
    void recordsComeBackWholeAndInOrder() throws IOException {
        Random random = new Random(3);
        List<long[]> records = new ArrayList<>();
        List<long[]> drained = new ArrayList<>();
        try (SortedRecords sorted = new SortedRecords(scratch, 20_000)) {
            for (int i = 0; i < 20_000; i++) {
                long[] record = random.longs(3 + random.nextInt(9)).toArray();
                record[0] = random.nextLong(-25, 25);
                records.add(record);
                sorted.add(record);
            }
            sorted.play(_ -> {});
            sorted.drain(drained::add);
        }
        records.sort(Arrays::compare);
        assertThat(drained.stream().map(Arrays::toString).toList())
                .isEqualTo(records.stream().map(Arrays::toString).toList());
    }

    @Test
    void forgottenTextsAreReadFromDisk() throws IOException {
        List<String> words = List.of("", "caf\u00e9", "x".repeat(100_000), "last");
        try (Texts texts = new Texts(scratch, 1)) {
            List<Long> ids = new ArrayList<>();
            for (String word : words) {
                ids.add(texts.idOf(word));
            }
            assertThat(ids.stream().map(texts::get)).containsExactlyElementsOf(words);
        }
    }
}
