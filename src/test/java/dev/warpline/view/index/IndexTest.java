package dev.warpline.view.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warpline.analysis.Span;
import dev.warpline.store.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IndexTest {
    private static final Track.Key STREAM = new Track.Key(Track.Kind.OPS, 1, 0, "7");
    private static final long ORIGIN = 5_000_000_000L;

    /** Start, end and flags of each. */
    private static List<long[]> events(long seed, int count) {
        Random random = new Random(seed);
        List<long[]> events = new ArrayList<>();
        for (long now = 0; events.size() < count; ) {
            long start = now + (long) Math.exp(random.nextDouble(9)) - 1;
            now = start + (long) Math.exp(random.nextDouble(random.nextInt(50) == 0 ? 15 : 8)) - 1;
            events.add(new long[] {start, now, 0});
        }
        return events;
    }

    private static void write(Path folder, List<long[]> events) throws IOException {
        try (IndexWriter writer = new IndexWriter(folder, new Span(ORIGIN, ORIGIN + events.getLast()[1]))) {
            int name = writer.name(Track.Kind.OPS, "k", "k", "kernel");
            long id = 0;
            for (long[] event : events) {
                writer.track(STREAM).addTo(0, ORIGIN + event[0], ORIGIN + event[1], name, (int) event[2], id++);
            }
            writer.finish();
        }
    }

    private static void withIndex(List<long[]> events, Consumer<Index> check) throws IOException {
        Path folder = Files.createTempDirectory("index");
        try {
            write(folder, events);
            try (Index index = new Index(folder)) {
                check.accept(index);
            }
        } finally {
            Folders.delete(folder);
        }
    }

    private static List<Cell> picture(Index index, long from, long to, long pixelNs) {
        List<Cell> cells = new ArrayList<>();
        index.reader(0).picture(from, to, pixelNs, cell -> cells.add(cell.copy()));
        return cells;
    }

    @Property(tries = 60, seed = "1")
    void aStretchHasExactlyTheEventsThatTouchIt(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<long[]> events = events(seed, 1 + random.nextInt(3000));
        long from = random.nextLong(events.getLast()[1] + 1);
        long to = from + (long) Math.exp(random.nextDouble(17));
        withIndex(
                events,
                index -> assertThat(picture(index, from, to, 0).stream().map(cell -> List.of(cell.start, cell.end)))
                        .isEqualTo(events.stream()
                                .filter(event -> event[1] >= from && event[0] <= to)
                                .map(event -> List.of(event[0], event[1]))
                                .toList()));
    }

    @Property(tries = 60, seed = "2")
    void noZoomLosesTimeOrMergesAnEventWiderThanAPixel(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<long[]> events = events(seed, 1 + random.nextInt(3000));
        long pixelNs = 1L << random.nextInt(24);
        withIndex(events, index -> {
            List<Cell> cells = picture(index, 0, Long.MAX_VALUE, pixelNs);
            assertThat(cells.stream().mapToLong(cell -> cell.count).sum()).isEqualTo(events.size());
            assertThat(cells.stream().mapToLong(cell -> cell.busy).sum())
                    .isEqualTo(events.stream()
                            .mapToLong(event -> event[1] - event[0])
                            .sum());
            assertThat(cells.stream()
                            .filter(cell -> cell.count == 1 && cell.busy > pixelNs)
                            .count())
                    .isEqualTo(events.stream()
                            .filter(event -> event[1] - event[0] > pixelNs)
                            .count());
            assertThat(cells).allMatch(cell -> cell.count == 1 || cell.end - cell.start <= 2 * pixelNs);
        });
    }

    @Property(tries = 30, seed = "3")
    void aRareEventStandsForItsPixelAtEveryZoom(@ForAll long seed) throws IOException {
        List<long[]> events = events(seed, 3000);
        int rare = new Random(seed).nextInt(events.size());
        events.get(rare)[2] = Cell.NOTABLE;
        withIndex(events, index -> {
            for (long pixelNs = 1; pixelNs < 1L << 34; pixelNs *= 16) {
                assertThat(picture(index, 0, Long.MAX_VALUE, pixelNs))
                        .anyMatch(cell -> cell.pick == rare && cell.flags == Cell.NOTABLE);
            }
        });
    }

    @Test
    void aPicturesWorkFollowsItsPixelsAndNotTheEvents() throws IOException {
        for (int count : List.of(50_000, 500_000)) {
            withIndex(events(4, count), index -> {
                LaneReader reader = index.reader(0);
                reader.picture(0, index.span.length(), index.span.length() / 200, _ -> {});
                assertThat(reader.cellsRead()).isBetween(200L, 200L * 60);
            });
        }
    }

    @Test
    void overlappingEventsGetRowsOfTheirOwn(@TempDir Path folder) throws IOException {
        Track.Key ranges = new Track.Key(Track.Kind.RANGES, 1, 1, "nvtx");
        try (IndexWriter writer = new IndexWriter(folder, new Span(0, 100))) {
            int name = writer.name(Track.Kind.RANGES, "r", "r", "range:nvtx");
            for (long[] range : new long[][] {{0, 50}, {0, 20}, {20, 50}, {25, 30}, {50, 60}}) {
                writer.track(ranges).add(range[0], range[1], name, 0, range[1]);
            }
            writer.finish();
        }
        try (Index index = new Index(folder)) {
            assertThat(index.lanes).extracting(Lane::events).containsExactly(2L, 2L, 1L);
            assertThat(index.find(ranges, 20, 50)).isEqualTo(new Index.Place(1, 1, 20, 50, "r"));
        }
    }

    @Test
    void anIndexThatIsCutShortIsRefused(@TempDir Path folder) throws IOException {
        for (String name : List.of(Index.CATALOGUE, Index.NAMES, Index.PAGES)) {
            write(folder, events(5, 1000));
            byte[] whole = Files.readAllBytes(folder.resolve(name));
            Files.write(folder.resolve(name), Arrays.copyOf(whole, whole.length / 2));
            assertThatThrownBy(() -> new Index(folder)).isInstanceOf(IOException.class);
        }
    }
}
