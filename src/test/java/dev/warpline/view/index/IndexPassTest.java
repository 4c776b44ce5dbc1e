package dev.warpline.view.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.agreement.RandomTrace;
import dev.warpline.analysis.Chunks;
import dev.warpline.analysis.Scope;
import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Progress;
import dev.warpline.view.index.Track.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A long trace is indexed in batches. A small one, cut as finely, must be drawn as it is whole. */
class IndexPassTest {
    private static final int CHUNKS = 20;

    @TempDir
    Path folder;

    private record Drawn(Track.Key track, int row, long start, long end, String name, int flags, long id) {}

    @AfterEach
    void takeTracesWhole() {
        System.clearProperty(Chunks.SIZE_PROPERTY);
    }

    private List<Drawn> index(Database database) throws IOException {
        Path home = Files.createTempDirectory(folder, "index");
        Scope scope = Scope.of(database, Scope.Filter.NONE);
        try (IndexWriter writer = new IndexWriter(home, scope.span())) {
            IndexPass.fill(scope, writer, Progress.NONE);
            StepTrack.add(scope, writer);
            writer.finish();
        }
        List<Drawn> drawn = new ArrayList<>();
        try (Index index = new Index(home)) {
            for (int lane = 0; lane < index.lanes.size(); lane++) {
                Track track = index.trackOf(lane);
                int row = lane - track.firstLane();
                index.reader(lane).events(Long.MIN_VALUE, Long.MAX_VALUE, cell -> {
                    String name = index.names.get(cell.name).text();
                    return drawn.add(new Drawn(track.key(), row, cell.start, cell.end, name, cell.flags, cell.id));
                });
            }
        }
        return drawn;
    }

    private static List<Drawn> of(Kind kind, List<Drawn> all) {
        return all.stream().filter(one -> one.track.kind() == kind).toList();
    }

    private static long timeOf(Kind kind, List<Drawn> all) {
        return of(kind, all).stream().mapToLong(one -> one.end - one.start).sum();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void cutsChangeNoEventAndNoLauncher(long seed) throws IOException {
        Path path = RandomTrace.write(folder.resolve("random.warpline"), new Random(seed));
        try (Database database = Database.open(TraceFolder.open(path))) {
            List<Drawn> whole = index(database);
            for (EventTracks.Source source : List.of(EventTracks.OPS, EventTracks.CALLS, EventTracks.RANGES)) {
                assertThat(of(source.kind(), whole))
                        .extracting(Drawn::id)
                        .doesNotHaveDuplicates()
                        .containsAll(database.list(
                                "SELECT " + source.id() + " FROM " + source.table() + " WHERE start_ns IS NOT NULL",
                                row -> row.number(1)));
            }

            long events = database.number("SELECT (SELECT count(*) FROM calls) + (SELECT count(*) FROM gpu_ops)");
            System.setProperty(Chunks.SIZE_PROPERTY, String.valueOf(events / CHUNKS));
            assertThat(Chunks.of(Scope.of(database, Scope.Filter.NONE)).count()).isGreaterThan(CHUNKS / 2);
            List<Drawn> cut = index(database);
            for (Kind kind : List.of(Kind.OPS, Kind.CALLS, Kind.RANGES, Kind.ACTIVITY, Kind.LAUNCHERS)) {
                assertThat(of(kind, cut)).isNotEmpty().isEqualTo(of(kind, whole));
            }
            assertThat(timeOf(Kind.IDLE, cut)).isPositive().isEqualTo(timeOf(Kind.IDLE, whole));
            assertThat(of(Kind.CRITICAL, cut)).isNotEmpty();
        }
    }
}
