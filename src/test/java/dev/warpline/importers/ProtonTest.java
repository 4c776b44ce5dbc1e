package dev.warpline.importers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.diff.Measures;
import dev.warpline.export.Export;
import dev.warpline.export.ExportFormat;
import dev.warpline.report.Report;
import dev.warpline.report.Reports;
import dev.warpline.store.Cache;
import dev.warpline.store.Database;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import dev.warpline.trace.Frame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A trace of totals: what has an answer gives it, and what needs a timeline says so. */
class ProtonTest {
    private static final Path FIXTURE = Read.FIXTURES.resolve("proton.hatchet");

    @TempDir
    Path folder;

    private Database open(Path file) {
        return Database.open(new Imports(new Cache(folder, Long.MAX_VALUE), Progress.NONE).converted(file));
    }

    private static List<String> rows(String report, Scope scope, String... columns) {
        return Reports.required(report).values(scope).stream()
                .map(row -> Arrays.stream(columns).map(row::value).toList().toString())
                .toList();
    }

    @Test
    void reportsOfTotals() {
        try (Database database = open(FIXTURE)) {
            Scope scope = Scope.of(database, Scope.Filter.NONE);
            assertThat(rows("kernels", scope, "name", "count", "total_ns", "max_ns"))
                    .containsExactly("[scale(float*, int), 4, 10000, null]", "[softmax_kernel, 2, 5000, null]");
            assertThat(rows("tree", scope, "function", "gpu_ns", "launches"))
                    .containsExactly("[step, 14000, 5]", "[forward, 5000, 2]", "[[no stack], 1000, 1]");
            assertThat(rows("lines", scope, "location", "gpu_ns")).contains("[/src/train.py:12, 5000]");
            assertThat(rows("summary", scope, "name", "value"))
                    .contains("[wall, null]", "[gpu_busy, null]", "[kernels, 6]", "[kernel_time, 15000]");
            assertThat(rows("kernels", Scope.of(database, new Scope.Filter(null, null, null, null, 1L)), "name"))
                    .containsExactly("[softmax_kernel]");
        }
    }

    @Test
    void noTimelineIsMadeUp() {
        try (Database database = open(FIXTURE)) {
            Scope scope = Scope.of(database, Scope.Filter.NONE);
            assertThat(database.number("SELECT count(*) FROM gpu_ops")).isZero();
            for (String name : List.of("idle", "steps", "gpu-trace", "critical-path", "advice")) {
                List<Object> said = new ArrayList<>();
                Reports.required(name).produce(scope, Report.Options.of(true, said::add), said::add);
                assertThat(said).singleElement().asString().contains(name + " needs a timeline");
            }
            Export export = new Export(database, folder.resolve("out"), Progress.NONE);
            assertThatThrownBy(() -> export.writeAs(ExportFormat.CHROME)).hasMessageContaining("needs a timeline");
            assertThatThrownBy(() -> Measures.of(scope)).hasMessageContaining("needs a timeline");
            assertThatThrownBy(() -> Scope.of(database, new Scope.Filter(null, 5L, null, null, null)))
                    .hasMessageContaining("needs a timeline");
            export.writeAs(ExportFormat.FOLDED);
            assertThat(folder.resolve("out")).content().contains("step;scale(float*, int) 9000\n");
        }
    }

    @Test
    void earlyVersionsSpellThingsOtherwise() throws IOException {
        String text = Files.readString(FIXTURE);
        Read read = Read.of(text.replace("count", "Count")
                .replace("time (ns)", "Time (ns)")
                .replace("device_id", "DeviceId")
                .replace("12@forward", "forward@12"));
        assertThat(read.work()).hasSize(3).isEqualTo(Read.of(text).work());
        assertThat(read.all(Frame.class)).anyMatch(frame -> frame.line == 12 && "forward".equals(frame.function));
    }

    @Test
    void aCutKeepsTheKernelsBeforeIt() throws IOException {
        String text = Files.readString(FIXTURE);
        Read read = Read.of(text.substring(0, text.indexOf("softmax")));
        assertThat(read.work()).containsExactly("scale(float*, int) 9000");
        assertThat(read.causes()).containsExactly("cut_short");
    }

    @Test
    void limitsAndTreesOfOtherThings() {
        String root = "[{\"frame\": {}, \"children\": [";
        assertThatThrownBy(() -> Read.of(root + "{\"children\": [".repeat(600)))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("nested more than 1000");
        assertThatThrownBy(() -> Read.of(root + "]}" + ",{}".repeat(Limits.TREE_NODES)))
                .hasMessageContaining("more than 2000000 nodes");
        assertThatThrownBy(() -> Read.of(root + "], \"metrics\": {\"cycles\": 5}}]"))
                .hasMessageContaining("holds no kernel's time");
    }

    @Test
    void aRealFile() {
        Path file = Path.of("../shared/traces/proton/tritonbench.hatchet");
        assumeTrue(Files.exists(file), "The public trace is not at " + file);
        try (Database database = open(file)) {
            assertThat(rows("summary", Scope.of(database, Scope.Filter.NONE), "name", "value"))
                    .contains("[kernels, 18]", "[kernel_time, 91711]", "[lost, 0]");
        }
    }
}
