package dev.warpline.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warpline.testing.Outcome;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TraceTest {
    private static final Path CUDA = Path.of("testdata/traces/warpline-1-cuda.warpline");
    private static final String COUNT = "SELECT count(*) AS kernels FROM gpu_ops WHERE kind = 'kernel'";

    private static List<String> command(Object... words) {
        return Outcome.of(words).succeeded().out().lines().toList();
    }

    @Test
    void givesWhatTheCommandGives() {
        List<String> csv = command("report", "kernels", CUDA, "--format=csv");
        long kernels =
                Long.parseLong(command("sql", CUDA, COUNT, "--format=csv").getLast());
        try (Trace trace = Trace.open(CUDA)) {
            assertThat(trace.sql(COUNT)).containsExactly(Map.of("kernels", kernels));
            assertThat(trace.report("kernels")).isNotEmpty().hasSize(csv.size() - 1);
            assertThat(String.join(",", trace.report("kernels").getFirst().keySet()))
                    .isEqualTo(csv.getFirst());
            assertThat(trace.sql("SELECT NULL AS none, true AS yes, [1] AS list")
                            .getFirst()
                            .values())
                    .containsExactly(null, true, "[1]");
        }
    }

    @Test
    void aNarrowedReportLeavesTheTraceWhole() {
        try (Trace trace = Trace.open(CUDA)) {
            var kernels = trace.sql(COUNT);
            var whole = trace.report("kernels");
            Object range = trace.sql("SELECT name FROM ranges ORDER BY end_ns - start_ns")
                    .getFirst()
                    .get("name");
            assertThat(trace.report("kernels", range.toString())).isNotEqualTo(whole);
            assertThat(trace.sql(COUNT)).isEqualTo(kernels);
            assertThat(trace.report("kernels")).isEqualTo(whole);
        }
    }

    @Test
    void readsAnotherProfilersFile() {
        try (Trace trace = Trace.open(Path.of("testdata/imports/kineto.json"))) {
            assertThat(trace.report("kernels")).isNotEmpty();
        }
    }

    @Test
    void failuresSayWhatToDo() {
        assertThatThrownBy(() -> Trace.open(Path.of("absent")))
                .isInstanceOf(TraceException.class)
                .hasMessageContaining("absent does not exist. Name a trace");
        assertThatThrownBy(() -> Trace.open(Path.of("LICENSE"))).isInstanceOf(TraceException.class);
        try (Trace trace = Trace.open(CUDA)) {
            assertThatThrownBy(() -> trace.report("kernel"))
                    .isInstanceOf(TraceException.class)
                    .hasMessageContaining("Choose from summary");
            assertThatThrownBy(() -> trace.sql("SELECT nothing FROM gpu_ops"))
                    .isInstanceOf(TraceException.class)
                    .hasMessageContaining("nothing");
        }
    }

    @Test
    void thePublicMethodsShowNoInnerType() {
        assertThat(Arrays.stream(Trace.class.getDeclaredMethods())
                        .filter(method -> Modifier.isPublic(method.getModifiers()))
                        .map(Method::toGenericString))
                .hasSize(9)
                .noneMatch(signature -> signature.matches(".*(dev\\.warpline\\.(?!api)|org\\.duckdb).*"));
    }
}
