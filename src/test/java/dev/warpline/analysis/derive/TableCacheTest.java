package dev.warpline.analysis.derive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.testing.Sandbox;
import dev.warpline.trace.GpuOp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever happens to the cache, a report says what it would say without one. */
class TableCacheTest {
    @TempDir
    Path folder;

    private Path trace;
    private Path cache;

    @BeforeEach
    void writeTrace() throws IOException {
        trace = folder.resolve("t.warpline");
        cache = folder.resolve("cache");
        addKernels(TraceFolder.create(trace), "first", 0);
    }

    /** Random times take the room that makes a trace worth caching. */
    private static void addKernels(TraceFolder trace, String name, long from) throws IOException {
        Random random = new Random(1);
        try (TraceWriter writer = new TraceWriter(trace, name)) {
            GpuOp op = new GpuOp();
            op.process = op.device = op.stream = 0;
            op.kind = GpuOp.KERNEL;
            op.name = name;
            op.endNs = from;
            for (int i = 0; i < 30_000; i++) {
                op.opId = random.nextLong();
                op.startNs = op.endNs + random.nextInt(10_000);
                op.endNs = op.startNs + random.nextInt(10_000);
                writer.add(op);
            }
        }
    }

    private String report(Object... flags) {
        return new Sandbox(folder)
                .with("XDG_CACHE_HOME", cache)
                .warpline("report", "critical-path", trace, "--format", "csv", flags)
                .succeeded()
                .out();
    }

    private List<Path> tables() throws IOException {
        try (Stream<Path> files = Files.walk(cache)) {
            return files.filter(file -> file.toString().endsWith(".parquet"))
                    .sorted()
                    .toList();
        }
    }

    @Test
    void tablesAreKeptAndDamagedOnesDerivedAgain() throws IOException {
        String fresh = report();
        List<Path> tables = tables();
        assertThat(tables).anyMatch(table -> table.endsWith("path_time.parquet"));
        assertThat(report()).isEqualTo(fresh);
        assertThat(tables()).isEqualTo(tables);

        for (Path table : tables) {
            Files.writeString(table, "PAR1");
        }
        assertThat(report()).isEqualTo(fresh);
    }

    @Test
    void aTraceThatHasGrownAndAFilterHaveTheirOwn() throws IOException {
        String before = report();
        addKernels(TraceFolder.open(trace), "second", 1_000_000_000);

        assertThat(before).contains("first").doesNotContain("second");
        assertThat(report()).contains("first", "second");
        assertThat(report("--from", "900ms")).contains("second").doesNotContain("first");
    }
}
