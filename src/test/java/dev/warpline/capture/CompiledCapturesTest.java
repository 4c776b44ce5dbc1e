package dev.warpline.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.warpline.session.Session;
import dev.warpline.store.Cache;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Progress;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Recorded.Row;
import dev.warpline.testing.Tools;
import dev.warpline.view.Indexing;
import dev.warpline.view.endpoints.Details;
import dev.warpline.view.endpoints.FusedPart;
import dev.warpline.view.endpoints.Request;
import dev.warpline.view.endpoints.Sources;
import dev.warpline.view.endpoints.ViewedTrace;
import dev.warpline.view.index.Index;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PyTorch 2.11 and JAX 0.11 on an H200. testdata/compiled/record makes the files. */
class CompiledCapturesTest {
    private static final Map<String, Recorded> RUNS = new HashMap<>();

    @TempDir
    static Path folder;

    @BeforeAll
    static void decode() throws IOException {
        for (String name : List.of("graphs", "blocks", "transformer", "ddp", "jax", "child_graphs")) {
            TraceFolder trace = Captures.lay(Path.of("testdata/compiled", name + ".capture.gz"), folder, _ -> {});
            assertThat(Recovery.finish(trace, Progress.NONE)).isEmpty();
            RUNS.put(name, Recorded.at(trace.path()));
            assertThat(RUNS.get(name).texts("SELECT code FROM notices")).noneMatch(code -> code.startsWith("compile"));
        }
    }

    /** The number of the line that ends in a comment. */
    private static int line(String workload, String mark) throws IOException {
        List<String> lines = Files.readAllLines(Path.of(Tools.workload("compiled/" + workload)));
        return 1
                + IntStream.range(0, lines.size())
                        .filter(i -> lines.get(i).endsWith("# " + mark))
                        .findFirst()
                        .orElseThrow();
    }

    private static Row at(List<Row> rows, int line) {
        return rows.stream()
                .filter(row -> row.number("line") == line)
                .findFirst()
                .orElseThrow();
    }

    private static long sum(List<Row> rows, String column) {
        return rows.stream().mapToLong(row -> (long) row.number(column)).sum();
    }

    /** Each layer with its calls of matrix products, forward and backward. */
    private static List<String> products(String name) {
        return RUNS.get(name).texts("""
                SELECT concat_ws(' ', layer, count(*) FILTER (NOT backward), count(*) FILTER (backward))
                FROM gpu_ops JOIN operators o USING (operator_id) LEFT JOIN stack_layers USING (stack_id)
                WHERE starts_operator AND o.name IN ('aten::mm', 'aten::addmm', 'xla::dot') GROUP BY layer""");
    }

    private static List<String> inBlocks(String prefix, int blocks, String... layers) {
        return IntStream.range(0, blocks)
                .boxed()
                .flatMap(block -> Stream.of(layers).map(layer -> prefix + block + "." + layer))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"graphs", "blocks"})
    void eachLineAndLayerHasItsTimeAndTheTotalsAgree(String name) throws IOException {
        Recorded run = RUNS.get(name);
        List<Row> lines = run.report("lines");
        for (String mark : List.of("norm", "gate", "squash", "down")) {
            Row row = at(lines, line("blocks.py", mark));
            assertThat(row.number("backward_ns")).as(mark).isPositive().isLessThan(row.number("gpu_ns"));
        }
        assertThat(products(name))
                .containsExactlyInAnyOrderElementsOf(inBlocks("Sequential.", 2, "gate 6 12", "up 6 12", "down 6 12"));
        List<Row> layers = run.report("layers");
        assertThat(layers)
                .filteredOn(row -> row.number("forward_gpu_ns") > 0 && row.number("backward_gpu_ns") > 0)
                .extracting(row -> row.text("name"))
                .containsAll(inBlocks("Sequential.", 2, "norm", "act"));
        assertThat(List.of(
                        sum(lines, "gpu_ns"), sum(layers, "self_gpu_ns"), sum(run.report("functions"), "self_gpu_ns")))
                .containsOnly(run.number("SELECT sum(end_ns - start_ns) FROM gpu_ops"));
    }

    @Test
    void aBackwardKernelOfAGraphHasTheCallersOfItsForwardLine() throws IOException {
        assertThat(RUNS.get("graphs").texts("""
                        SELECT DISTINCT string_agg(function || ':' || line, ' ' ORDER BY depth)
                        FROM stacks SEMI JOIN (FROM gpu_ops WHERE backward AND graph_node IS NOT NULL) USING (stack_id)
                        JOIN stack_layers USING (stack_id)
                        WHERE NOT library AND layer = 'Sequential.0.down' GROUP BY stack_id"""))
                .containsExactly("forward:" + line("blocks.py", "down") + " <module>:" + line("blocks.py", "step"));
    }

    @Test
    void layersOnOneLineOfCheckpointedBlocksGetTheirOwnProducts() {
        assertThat(products("transformer"))
                .containsExactlyInAnyOrderElementsOf(inBlocks(
                        "Model.blocks.",
                        3,
                        "attn.q 2 6",
                        "attn.k 2 6",
                        "attn.v 2 6",
                        "attn.o 2 6",
                        "mlp.gate 2 6",
                        "mlp.up 2 6",
                        "mlp.down 2 4"));
    }

    @Test
    void piecesThatShareTheirCodeKeepTheirOwnLayers() {
        String blocks = "DistributedDataParallel.module.blocks.";
        // The input needs no gradient.
        assertThat(products("ddp"))
                .containsExactlyInAnyOrderElementsOf(inBlocks(blocks, 5, "up 3 6", "down 3 6").stream()
                        .map(layer -> layer.replace(".0.up 3 6", ".0.up 3 3"))
                        .toList());
    }

    @Test
    void aLineThatLeadsNoKernelHasItsShareInDiffAndInTheViewer() throws IOException {
        Recorded run = RUNS.get("graphs");
        int squash = line("blocks.py", "squash");
        double time = at(run.report("lines"), squash).number("gpu_ns");
        assertThat(Recorded.rows(Outcome.of("diff", run.trace(), run.trace(), "--format", "json")
                        .succeeded()
                        .out()))
                .filteredOn(row -> row.text("name").equals("blocks.py:" + squash))
                .singleElement()
                .satisfies(row -> assertThat(row.number("a_ns")).isPositive());
        Cache cache = Cache.of(Map.of("XDG_CACHE_HOME", folder.resolve("cache").toString()));
        try (ViewedTrace viewed =
                Indexing.open("trace", new Session(TraceFolder.open(run.trace())), cache, Progress.NONE)) {
            Sources.Line shown = Sources.costs(viewed).getFirst().lines().stream()
                    .filter(each -> each.line() == squash)
                    .findFirst()
                    .orElseThrow();
            assertThat((double) shown.total().gpuNs()).isEqualTo(time);
            assertThat((double) shown.work().stream()
                            .mapToLong(Sources.Work::totalNs)
                            .sum())
                    .isCloseTo(time, within(10.0));
            Index.Place kernel = shown.work().getFirst().longest();
            List<FusedPart> parts = Details.of(
                            viewed, Request.of("event", "lane", kernel.lane(), "position", kernel.position()))
                    .parts();
            assertThat(parts).extracting(part -> (int) part.frame().line()).contains(squash, line("blocks.py", "gate"));
            assertThat(parts).extracting(FusedPart::layer).anyMatch(layer -> layer.endsWith(".act"));
            assertThat(parts.stream().mapToDouble(FusedPart::share).sum()).isCloseTo(1, within(1e-9));
        }
    }

    @Test
    void jaxsKernelsHaveTheirLinesAndScopesAlsoInsideCommandBuffers() throws IOException {
        Recorded run = RUNS.get("jax");
        List<Row> lines = run.report("lines");
        for (String mark : List.of("stem", "product", "squash", "loss", "descend")) {
            assertThat(at(lines, line("jax_scopes.py", mark)).number("gpu_ns"))
                    .as(mark)
                    .isPositive();
        }
        assertThat(products("jax")).containsExactlyInAnyOrder("net/dense0 6 12", "net/dense1 6 12");
        assertThat(run.number("SELECT count(*) FROM gpu_ops WHERE kind = 'kernel' AND operator_id IS NULL"))
                .isZero();
        assertThat(run.number("SELECT count(graph_node) FROM gpu_ops WHERE name LIKE '%gemm%'"))
                .isEqualTo(36);
    }

    @Test
    void theKernelsOfNestedChildGraphsHaveTheStacksOfTheirCapture() {
        assertThat(RUNS.get("child_graphs").texts("""
                        SELECT o.name FROM gpu_ops o JOIN calls c USING (stack_id)
                        WHERE c.role IN ('launch', 'memset') GROUP BY o.name, c.start_ns ORDER BY c.start_ns"""))
                .containsExactly("[memset]", "a()", "b()", "c()", "d()", "e()", "f()");
    }

    @Test
    void eachOfJaxsCompilationsHasItsOwnShapes() throws IOException {
        Recorded run = RUNS.get("jax");
        List<Row> operators = run.report("operators");
        long rows = 3L * (64 + 32) * 16;
        assertThat(sum(
                        operators.stream()
                                .filter(row -> row.text("operator").equals("xla::dot"))
                                .toList(),
                        "flops"))
                .isEqualTo(2 * 3 * (2 * rows * 1024 * 1024));
        assertThat(sum(
                        operators.stream()
                                .filter(row -> row.text("operator").startsWith("xla::conv"))
                                .toList(),
                        "flops"))
                .isEqualTo(2 * (2 * rows * 1024 * 8 * 3 * 3));
        assertThat(at(run.report("compile"), line("jax_scopes.py", "descend")).text("name"))
                .isEqualTo("x f32[64, 8, 64, 64] became x f32[32, 8, 64, 64]");
    }
}
