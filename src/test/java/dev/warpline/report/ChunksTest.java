package dev.warpline.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.warpline.analysis.Chunks;
import dev.warpline.analysis.Scope;
import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.testing.Fixtures;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Recorded.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A long trace is worked through in chunks. Small ones, cut as finely, must give the answers that they give whole. */
class ChunksTest {
    @TempDir
    static Path folder;

    private static Fixtures fixtures;
    private static Recorded marked;

    @BeforeAll
    static void makeTraces() throws IOException {
        fixtures = Fixtures.unpack(folder);
        Script script = new Script(folder.resolve("marked.warpline"));
        for (int step = 0; step < 400; step++) {
            long extra = step % 97 == 50 ? 900 : 0;
            script.range("nvtx", "step " + step, () -> {
                script.at(1, "load()").host("io", 200);
                script.range("layer", "net", () -> {
                    script.range(
                            "layer", "net.conv", () -> script.at(2, "conv(x)").kernel("conv", 90 + extra));
                    script.at(3, "relu(x)").kernel("relu", 20);
                });
                script.at(4, "update()").kernel("update", 30).sync();
            });
        }
        marked = script.finish();
    }

    private static <T> T cut(int events, Supplier<T> work) {
        System.setProperty(Chunks.SIZE_PROPERTY, String.valueOf(events));
        try {
            return work.get();
        } finally {
            System.clearProperty(Chunks.SIZE_PROPERTY);
        }
    }

    private static double sum(List<Row> rows, String column) {
        return rows.stream().mapToDouble(row -> row.number(column)).sum();
    }

    @Test
    void onlyALongTraceIsCut() {
        try (Database database = Database.open(TraceFolder.open(marked.trace()))) {
            Supplier<Integer> count =
                    () -> Chunks.of(Scope.of(database, Scope.Filter.NONE)).count();
            assertThat(count.get()).isEqualTo(1);
            long events = database.number("SELECT count(*) FROM (SELECT 1 FROM calls UNION ALL SELECT 1 FROM gpu_ops"
                    + " UNION ALL SELECT 1 FROM samples UNION ALL SELECT 1 FROM ranges)");
            assertThat(200L * cut(200, count)).isCloseTo(events, withinPercentage(15));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"steps", "idle", "critical-path", "what-if", "overlap", "streams", "layers", "ranges"})
    void cutsAtWaitsChangeNothing(String report) {
        assertThat(cut(500, () -> marked.report(report))).isNotEmpty().isEqualTo(marked.report(report));
    }

    @Test
    void theCriticalPathStaysInTheProcessThatEndsLast() throws IOException {
        Script script = new Script(folder.resolve("two.warpline"));
        for (int step = 0; step < 300; step++) {
            script.at(1, "first()").kernel("first", 90).sync();
            script.inProcess(2, () -> script.at(2, "last()").kernel("last", 40).sync());
        }
        Recorded two = script.finish();
        Supplier<Map<String, Double>> path = () -> two.report("critical-path").stream()
                .collect(Collectors.toMap(row -> row.text("name"), row -> row.number("path_ns"), Double::sum));

        assertThat(cut(200, path))
                .containsEntry("last", 300 * 40_000.0)
                .doesNotContainKey("first")
                .isEqualTo(path.get());
    }

    @Test
    void fasterKernelsSaveTheSameInChunks() {
        Object[] faster = {"--speedup", "conv=2"};
        List<Row> rows = cut(500, () -> marked.report("what-if", faster));
        assertThat(rows).isEqualTo(marked.report("what-if", faster));
        assertThat(rows.getLast().number("operations")).isEqualTo(400);
        assertThat(rows.getLast().number("saving_ns")).isCloseTo((400 * 90 + 4 * 900) * 500.0, withinPercentage(5));
    }

    @Test
    void aRangeHasTheWorkThatItLaunched() {
        assertThat(cut(500, () -> marked.report("ranges")))
                .filteredOn(row -> row.text("name").equals("net"))
                .singleElement()
                .satisfies(net -> {
                    assertThat(net.number("count")).isEqualTo(400);
                    // The launch at the very instant of a range's end is not in it.
                    assertThat(net.number("gpu_ops")).isEqualTo(2 * 400);
                    assertThat(net.number("gpu_ns")).isEqualTo((400 * 110 + 4 * 900) * 1000);
                });
    }

    @Test
    void filtersHoldInEveryStretch() {
        Object[] filter = {"--range", "net", "--from", "10ms"};
        assertThat(cut(300, () -> marked.report("layers", filter))).isEqualTo(marked.report("layers", filter));
        assertThat(sum(cut(300, () -> marked.report("idle", filter)), "idle_ns"))
                .isEqualTo(sum(marked.report("idle", filter), "idle_ns"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"launches-slow", "small_copies-slow"})
    void recordedTracesGiveNearlyTheSameAnswers(String name) {
        Recorded trace = fixtures.trace(name);
        int events = (int) trace.number("SELECT count(*) FROM calls") / 4;
        Row advice = trace.report("advice").getFirst();
        Row joined = cut(events, () -> trace.report("advice")).getFirst();
        assertThat(joined.text("finding")).isEqualTo(advice.text("finding"));
        assertThat(joined.number("saving_ns")).isCloseTo(advice.number("saving_ns"), withinPercentage(3));
        assertThat(joined.text("evidence")).startsWith("In the ");
        assertThat(cut(events, () -> trace.report("steps"))).hasSameSizeAs(trace.report("steps"));
        assertThat(sum(cut(events, () -> trace.report("idle")), "idle_ns"))
                .isCloseTo(sum(trace.report("idle"), "idle_ns"), withinPercentage(0.1));
        assertThat(sum(cut(events, () -> trace.report("critical-path")), "path_ns"))
                .isEqualTo(sum(trace.report("critical-path"), "path_ns"));
    }
}
