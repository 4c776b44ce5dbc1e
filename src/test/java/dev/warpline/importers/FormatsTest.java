package dev.warpline.importers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.trace.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What each format keeps. The files are opened under a name that tells nothing. */
class FormatsTest {
    private static final String WORK = """
            SELECT o.name, device, stream, o.end_ns - o.start_ns, bytes, grid_x, c.name
            FROM gpu_ops o LEFT JOIN calls c USING (call_id) ORDER BY o.start_ns""";
    private static final String RANGES = """
            SELECT r.source, r.name, p.name FROM ranges r LEFT JOIN ranges p ON p.range_id = r.parent_id
            WHERE r.source <> 'python' ORDER BY r.start_ns""";

    @TempDir
    Path folder;

    private Imported open(String fixture) throws Exception {
        Imported trace = new Imported(Files.write(folder.resolve("x"), Read.fixture(fixture)), folder.resolve("cache"));
        assertThat(trace.rows("SELECT detail FROM losses")).isEmpty();
        return trace;
    }

    @Test
    void kineto() throws Exception {
        try (Imported trace = open("kineto.json")) {
            assertThat(trace.rows(WORK))
                    .containsExactly(
                            "scale(float*, int)|0|7|10002|-|8|cudaLaunchKernel",
                            "grad|0|7|20000|-|-|cuLaunchKernel",
                            "[memcpy DtoH]|1|1000001|3000|64|-|-");
            assertThat(trace.one("SELECT min(start_ns) FROM gpu_ops")).isEqualTo("1700000001000040001");
            assertThat(trace.rows("""
                            SELECT backward, file, line, library FROM gpu_ops JOIN stacks USING (stack_id)
                            ORDER BY start_ns, depth"""))
                    .containsExactly(
                            "false|torch/nn/modules/linear.py|124|true",
                            "false|train.py|9|false",
                            "true|torch/nn/modules/linear.py|124|true",
                            "true|train.py|9|false");
            assertThat(trace.rows(RANGES))
                    .startsWith("step|ProfilerStep#1|-", "layer|Linear_0|ProfilerStep#1", "op|aten::addmm|Linear_0");
            assertThat(trace.rows("""
                            SELECT o.name, shapes, dtypes, arguments, starts_operator, shapes_source, layer
                            FROM gpu_ops JOIN operators o USING (operator_id) JOIN stack_layers USING (stack_id) ORDER BY start_ns"""))
                    .containsExactly(
                            "aten::addmm|[[4],[2,3],[3,4],[],[]]|[\"bfloat16\",\"float16\",\"float32\",\"\",\"\"]"
                                    + "|[null,null,null,null,[1,true]]|true|measured|Linear_0",
                            "MmBackward0|-|-|-|true|-|Linear_0");
            assertThat(trace.rows("""
                            SELECT kind, c.name, c.waits, stream, o.name FROM dependencies JOIN calls c USING (call_id)
                            LEFT JOIN calls o ON o.call_id = on_call_id ORDER BY c.start_ns"""))
                    .containsExactly(
                            "event_record|cudaEventRecord|false|7|-",
                            "event_wait|cudaEventSynchronize|true|-|cudaEventRecord");
            assertThat(trace.one("SELECT bytes, end_ns - start_ns FROM allocations"))
                    .isEqualTo("512|179000");
            assertThat(trace.one("SELECT pid, rank, end_ns - start_ns FROM processes"))
                    .isEqualTo("50|3|500000");
        }
    }

    @Test
    void tensorFlowListsWorkTwice() throws Exception {
        try (Imported trace = open("tensorflow.json")) {
            assertThat(trace.rows(WORK)).containsExactly("[memcpy HtoD]|0|13|2000|-|-|-", "MatMul|0|13|7000|-|-|-");
            assertThat(trace.rows(RANGES)).containsExactly("op|MatMul|-");
        }
    }

    @Test
    void jaxRestatesWorkOnOtherLanes() throws Exception {
        try (Imported trace = open("jax.json")) {
            assertThat(trace.rows(WORK))
                    .containsExactly("fusion|2|14|4125|-|4|[launch]", "[memcpy DtoH]|2|14|1000|8|-|-");
        }
    }

    @Test
    void rocprofHasItsExactTimesInArguments() throws Exception {
        try (Imported trace = open("rocprof.json")) {
            assertThat(trace.rows(WORK))
                    .containsExactly("blur()|1|1|2998|-|-|hipLaunchKernel", "[memset]|1|0|700|-|-|-");
        }
    }

    @Test
    void clIntercept() throws Exception {
        try (Imported trace = open("clintercept.json")) {
            assertThat(trace.rows(WORK))
                    .containsExactly(
                            "blur|0|1|7500|-|32|clEnqueueNDRangeKernel",
                            "clEnqueueReadBuffer|0|1|1000|4096|-|-",
                            "sharpen|0|-|2000|-|-|-",
                            "edge|0|2|3000|-|-|-");
            assertThat(trace.one("SELECT stream FROM streams WHERE out_of_order"))
                    .isEqualTo("1");
        }
    }

    @Test
    void onnxRuntimeListsWorkAfterItsNode() throws Exception {
        try (Imported trace = open("onnxruntime.json")) {
            assertThat(trace.rows(WORK))
                    .containsExactly(
                            "[memcpy HtoD]|0|13|5000|-|-|-",
                            "sgemm|0|13|70000|-|8|[launch]",
                            "add_bias|0|13|9000|-|-|[launch]",
                            "relu|0|13|3000|-|-|[launch]",
                            "[memcpy AtoH]|0|13|4000|-|-|-");
            assertThat(trace.rows("""
                            SELECT r.name, count(*) FROM gpu_ops JOIN calls c USING (call_id)
                            JOIN ranges r ON r.start_ns = c.start_ns GROUP BY 1 ORDER BY 2""")).containsExactly("/block/Relu|1", "/block/fc/Gemm|2");
            assertThat(trace.rows(RANGES))
                    .containsExactly(
                            "nvtx|session_initialization|-",
                            "step|model_run|-",
                            "layer|/block/fc/Gemm|model_run",
                            "layer|/block/Relu|model_run");
            assertThat(trace.rows("SELECT name, parent, type, output_bytes FROM layers ORDER BY position"))
                    .containsExactly(
                            "/block|-|-|-",
                            "/block/fc|/block|-|-",
                            "/block/fc/Gemm|/block/fc|Gemm|4096",
                            "/block/Relu|/block|Relu|-");
        }
    }

    @Test
    void nvprofCsv() throws Exception {
        try (Imported trace = open("nvprof.csv")) {
            assertThat(trace.rows(WORK))
                    .containsExactly(
                            "[memcpy HtoD]|0|7|4125|16384|-|-",
                            "void relax<float, int=4>(float*, int)|0|7|1088320|-|64|-",
                            "residual(float*)|0|7|5216|-|64|-");
            assertThat(trace.one("SELECT pid, command FROM processes")).isEqualTo("77|./heat 2");
        }
    }

    @Test
    void rocprofv3CountsWorkItems() throws Exception {
        try (Imported trace = open("rocprofv3.csv")) {
            assertThat(trace.rows(WORK)).containsExactly("scale(float*, int)|1|2|2885|-|4|-", "sum|1|2|2926|-|2|-");
        }
    }

    @Test
    void firstRocprofHasOtherColumns() throws Exception {
        try (Imported trace = open("rocprofv1.csv")) {
            assertThat(trace.rows(WORK))
                    .containsExactly("scale(float*, int) [clone .kd]|2|1|1920|-|4|-", "sum.kd|2|1|700|-|2|-");
        }
    }

    @Test
    void legacyLogWithTimestamps() throws Exception {
        try (Imported trace = open("legacy-csv.log")) {
            assertThat(trace.rows(WORK))
                    .containsExactly("[memcpy HtoD]|0|12|11776|4096|-|-", "nbody|0|12|1322304|-|-|-");
            assertThat(trace.one("SELECT min(start_ns) FROM gpu_ops")).isEqualTo(Long.toString(0x13e224f5a60f82e1L));
            assertThat(trace.rows("SELECT code FROM notices")).isEmpty();
        }
    }

    @Test
    void legacyLogWithoutTimestampsSaysSo() throws Exception {
        try (Imported trace = open("legacy.log")) {
            assertThat(trace.rows(WORK))
                    .containsExactly("[memcpy HtoD]|0|-|328800|-|-|-", "blur(float*)|0|-|1290240|-|6|-");
            assertThat(trace.one("SELECT code FROM notices")).isEqualTo("no_timestamps");
        }
    }

    @Test
    void nvprofSqlite() throws Exception {
        try (Imported trace = open("nvprof.sql")) {
            assertThat(trace.rows(WORK))
                    .containsExactly("blur(float*)|0|7|190|-|4|cudaLaunchKernel", "[memcpy PtoP]|0|7|10|64|-|-");
            assertThat(trace.rows(RANGES)).containsExactly("nvtx|outer|-", "nvtx|inner|outer");
            assertThat(trace.one("SELECT name, thread FROM calls WHERE waits"))
                    .isEqualTo("cudaDeviceSynchronize|4294967294");
        }
    }

    @Test
    void nsysExportKeepsItsPrivatePartsToItself() throws Exception {
        try (Imported trace = open("nsys.sql")) {
            assertThat(trace.rows(WORK))
                    .containsExactly(
                            "blur(float *)|0|7|190|-|4|cudaLaunchKernel",
                            "[memcpy HtoD]|0|7|10|64|-|-",
                            "[migration DtoH]|0|7|5|4096|-|-");
            assertThat(trace.one("SELECT start_ns, function FROM calls JOIN stacks USING (stack_id)"))
                    .isEqualTo("1700000000000000111|main");
            assertThat(trace.one("SELECT src_memory FROM gpu_ops WHERE kind = 'memcpy'"))
                    .isEqualTo("pageable");
            assertThat(trace.one("SELECT bytes, end_ns - start_ns FROM allocations"))
                    .isEqualTo("256|600");
            for (Table table : Table.values()) {
                assertThat(trace.one("SELECT * FROM " + table.sqlName())).doesNotContain("private");
            }
        }
    }
}
