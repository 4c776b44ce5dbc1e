package dev.warpline.importers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Other people's files, against figures that were computed without Warpline. */
class PublicTracesTest {
    private static final Map<String, String> FIGURES = Map.of(
            "kernels", "SELECT count(*) FROM gpu_ops WHERE kind = 'kernel'",
            "kernel_ns", "SELECT coalesce(sum(end_ns - start_ns), 0) FROM gpu_ops WHERE kind = 'kernel'",
            "memcpys", "SELECT count(*) FROM gpu_ops WHERE kind = 'memcpy'",
            "memcpy_bytes", "SELECT coalesce(sum(bytes), 0) FROM gpu_ops WHERE kind = 'memcpy'",
            "top_kernel_ns",
                    "SELECT sum(end_ns - start_ns) FROM gpu_ops WHERE kind = 'kernel' GROUP BY name ORDER BY 1 DESC LIMIT 1",
            "linked", "SELECT count(call_id) FROM gpu_ops",
            "warns", "SELECT if(count(*) > 0, 'yes', 'no') FROM (SELECT 1 FROM losses UNION SELECT 1 FROM notices)");

    /** Rows that break a rule of the model. */
    private static final List<String> FAULTS = List.of(
            "SELECT op_id FROM gpu_ops GROUP BY 1 HAVING count(*) > 1",
            "SELECT call_id FROM calls GROUP BY 1 HAVING count(*) > 1",
            "SELECT stream FROM streams GROUP BY process, stream HAVING count(*) > 1",
            "SELECT op_id FROM gpu_ops ANTI JOIN calls USING (process, call_id) WHERE call_id IS NOT NULL",
            "SELECT op_id FROM gpu_ops ANTI JOIN stacks USING (stack_id) WHERE stack_id IS NOT NULL",
            "SELECT op_id FROM gpu_ops ANTI JOIN processes USING (process)",
            // These files are true, so any doubt of them is a false alarm.
            "SELECT cause FROM losses WHERE cause IN ('false_start', 'false_end', 'stray_time', 'clock_shift',"
                    + " 'before_launch', 'out_of_order', 'no_kernel', 'no_launch', 'shared_correlation', 'unread_file',"
                    + " 'repeated_process')",
            "SELECT c.range_id FROM ranges c JOIN ranges p ON p.range_id = c.parent_id"
                    + " WHERE c.start_ns < p.start_ns OR c.end_ns > p.end_ns OR c.thread <> p.thread");

    @TempDir
    Path cache;

    @TestFactory
    Stream<DynamicTest> realFiles() throws IOException {
        return rowsOf(Path.of("../shared/traces"), "EXPECTED.tsv");
    }

    @TestFactory
    Stream<DynamicTest> newerFiles() throws IOException {
        return rowsOf(Path.of("../shared/traces"), "EXPECTED-MORE.tsv");
    }

    @TestFactory
    Stream<DynamicTest> anXPlaneHasTheWorkOfTheJsonThatWasMadeFromIt() {
        String work = "SELECT name, device, stream, end_ns - start_ns, bytes, grid_x FROM gpu_ops ORDER BY ALL";
        return Stream.of("conv-8xmi300.xplane.pb", "tf2-bert-nvidia.xplane.pb.gz")
                .map(name -> dynamicTest(name, () -> {
                    Path file = Path.of("../shared/traces/jax", name);
                    assumeTrue(Files.exists(file), "The public trace is not at " + file);
                    Path made = file.resolveSibling(name.replaceFirst("xplane.*", "trace.json.gz"));
                    try (Imported xplane = new Imported(file, cache);
                            Imported json = new Imported(made, cache)) {
                        assertThat(xplane.rows(work)).isNotEmpty().isEqualTo(json.rows(work));
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> oddFiles() throws IOException {
        return rowsOf(Path.of("../shared/odd-files"), "EXPECTED.tsv");
    }

    /** The figures of the rocpd file are those of its own view {@code kernels}. */
    @ParameterizedTest
    @CsvSource({
        "traces/rocprof/rocpd-mi300x.db, 151, 2604546, 0, 151",
        "traces/rocprof/v3-results.json.gz, 43915, 4441741378, 0, 0",
        "traces/rocprof/v3-folder, 1, 4513902, 3, 4",
        "traces/rocprof/v3-matmul.pftrace, 1, 4513902, 3, 4",
        "traces/jax/attention.xplane.pb, 150, 12133585, 0, 150",
        "traces/jax/conv-roctracer.xplane.pb, 25, 3586493, 53, 78",
        "faults/onnxruntime-cuda.json, 3, 120000, 2, 3"
    })
    void workHasItsCalls(String name, String kernels, String ns, String copies, String linked) {
        Path file = Path.of("../shared", name);
        assumeTrue(Files.exists(file), "The public trace is not at " + file);
        check(file, new String[] {"file", "kernels", "kernel_ns", "memcpys", "linked"}, new String[] {
            name, kernels, ns, copies, linked
        });
    }

    private Stream<DynamicTest> rowsOf(Path folder, String figures) throws IOException {
        assumeTrue(Files.isDirectory(folder), "The public traces are not in " + folder);
        List<String[]> table = Files.readAllLines(folder.resolve(figures)).stream()
                .map(line -> line.split("\t"))
                .toList();
        return table.stream()
                .skip(1)
                .map(row -> dynamicTest(row[0], () -> check(folder.resolve(row[0]), table.getFirst(), row)));
    }

    private void check(Path file, String[] header, String[] expected) {
        try (Imported trace = new Imported(file, cache)) {
            for (int i = 1; i < header.length; i++) {
                String query = FIGURES.get(header[i]);
                if (query != null && !expected[i].equals("-")) {
                    assertThat(trace.one(query)).as("%s of %s", header[i], file).isEqualTo(expected[i]);
                }
            }
            for (String query : FAULTS) {
                assertThat(trace.rows(query)).as("%s in %s", query, file).isEmpty();
            }
        }
    }
}
