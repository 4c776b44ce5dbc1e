package dev.warpline.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.importers.Imports;
import dev.warpline.store.Database;
import dev.warpline.store.Folders;
import dev.warpline.system.Progress;
import dev.warpline.trace.Call;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Whatever is written and read back keeps each event, to the nanosecond. */
class RoundTripTest {
    private static final List<String> NAMES = List.of(
            "gemm",
            "void f<1, 2>(float const*)",
            "say \"hi\" \\ there",
            "two\nlines",
            "größe 核 🚀",
            "memcpy_kernel",
            "=1+1",
            "'); DROP TABLE StringTable; --");
    private static final long[] ORIGINS = {1, 86_400_000_000_123L, 1_790_000_000_123_456_789L};

    private static final String TIMES = """
            SELECT concat_ws(' ', kind, start_ns, end_ns, direction, bytes, grid_x, block_x,
                             min(start_ns) OVER (PARTITION BY process, stream))
            FROM gpu_ops WHERE end_ns IS NOT NULL""";
    private static final String LAUNCHES = """
            SELECT concat_ws(' ', if(kind = 'kernel', o.name, kind), o.start_ns, c.name, c.start_ns, c.end_ns)
            FROM gpu_ops o FULL JOIN calls c USING (call_id) WHERE c.call_id IS NOT NULL OR o.end_ns IS NOT NULL""";
    private static final String RANGES =
            "SELECT concat_ws(' ', name, start_ns, end_ns) FROM ranges WHERE end_ns IS NOT NULL";
    private static final String OPEN_RANGES = "SELECT concat_ws(' ', name, start_ns) FROM ranges";
    private static final List<String> EVERYTHING = List.of(TIMES, LAUNCHES, RANGES, OPEN_RANGES);

    private static final Map<String, List<String>> KEPT = Map.of(
            "out.json", EVERYTHING,
            "out.json.gz", List.of(TIMES),
            "out.pftrace", EVERYTHING,
            "out.nvvp", EVERYTHING,
            "out.zip", EVERYTHING,
            "out.warpline", EVERYTHING,
            "out.log", List.of(TIMES));

    @Property(seed = "4", tries = 10, shrinking = ShrinkingMode.OFF)
    void eventsSurvive(@ForAll long seed) throws IOException {
        Path folder = Files.createTempDirectory("round-trip");
        try (Database before = Database.open(anyTrace(new Random(seed)).saveIn(folder));
                Database engine = new Database()) {
            KEPT.forEach((name, questions) -> {
                Path file = folder.resolve(name);
                new Export(before, file, Progress.NONE)
                        .writeAs(ExportFormat.suggestedBy(file).orElseThrow());
                Database after = engine.showing(Imports.open(file, Progress.NONE), true);
                for (String question : questions) {
                    assertThat(after.list(question, row -> row.text(1)))
                            .as(name)
                            .containsExactlyInAnyOrderElementsOf(before.list(question, row -> row.text(1)));
                }
            });
        } finally {
            Folders.delete(folder);
        }
    }

    /** Spans overlap freely, some have no length, and some never end. */
    private static MadeTrace anyTrace(Random random) {
        MadeTrace trace = new MadeTrace();
        long origin = ORIGINS[random.nextInt(ORIGINS.length)];
        long firstStream = random.nextBoolean() ? random.nextInt(2) : 0x7f12_3456_7890L;
        boolean severalProcesses = random.nextInt(3) == 0;
        int events = 1 + random.nextInt(40);
        for (int i = 0; i < events; i++) {
            if (severalProcesses && random.nextInt(8) == 0) {
                trace.process(1 + random.nextInt(2));
            }
            long start = origin + random.nextLong(5_000_000);
            long end = start + (random.nextInt(8) == 0 ? 0 : random.nextLong(2_000_000));
            String name = NAMES.get(random.nextInt(NAMES.size()));
            GpuOp op = switch (random.nextInt(4)) {
                case 0 -> trace.copy(random.nextBoolean() ? "HtoD" : "DtoH", random.nextLong(1L << 34), start, end);
                case 1 -> trace.work(GpuOp.MEMSET, "[memset]", start, end);
                default -> trace.kernel(name, start, end);
            };
            op.bytes = GpuOp.MEMSET.equals(op.kind) ? 4096 : op.bytes;
            op.stream = firstStream + random.nextInt(3);
            // In Chrome JSON only its launch says which process a piece of work belongs to.
            if (severalProcesses || random.nextBoolean()) {
                Call call = trace.call("cudaLaunchKernel", Math.max(origin, start - 9000), start + random.nextInt(900));
                call.thread += random.nextInt(2);
                MadeTrace.link(call, op);
            }
            trace.range(name, start + 1, random.nextInt(10) == 0 ? Row.NULL : end + 1);
        }
        trace.kernel("hung", Row.NULL, Row.NULL);
        return trace;
    }
}
