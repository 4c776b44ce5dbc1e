package dev.warpline.importers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What PyTorch writes other than through Kineto's own exporter. */
class PyTorchExportersTest {
    @TempDir
    Path cache;

    @Test
    void theCuptiMonitorsCopiesAndGraphNodes() {
        try (Imported trace = new Imported(Read.FIXTURES.resolve("kineto-monitor.json"), cache)) {
            assertThat(trace.rows("SELECT name, src_memory, dst_memory, bytes, stream FROM gpu_ops ORDER BY start_ns"))
                    .containsExactly(
                            "[memcpy HtoD]|pinned|device_static|64|7",
                            "[memcpy HtoH]|pageable|-|8|7",
                            "[memset]|-|device|16|7",
                            "gemm|-|-|-|145");
            assertThat(trace.one("SELECT name, thread, end_ns - start_ns FROM ranges"))
                    .isEqualTo("HostNode: on_done|415|20000");
            assertThat(trace.one("SELECT name, device, value FROM counters")).isEqualTo("SM Active (%)|0|87.5");
            assertThat(trace.one("SELECT pid FROM processes")).isEqualTo("410");
            assertThat(trace.rows("SELECT cause FROM losses UNION ALL SELECT code FROM notices"))
                    .isEmpty();
        }
    }

    /** The two files are exports of one profile. */
    @Test
    void theExporterInPythonGivesWhatKinetosDoes() {
        try (Imported python = new Imported(Read.FIXTURES.resolve("pytorch-2.13-python-export.json.gz"), cache);
                Imported kineto = new Imported(Read.FIXTURES.resolve("pytorch-2.13-kineto-export.json.gz"), cache)) {
            for (String table :
                    new String[] {"counters", "layers", "(SELECT source, name, start_ns, end_ns FROM ranges)"}) {
                String query = "FROM " + table + " ORDER BY ALL";
                assertThat(python.rows(query)).isNotEmpty().isEqualTo(kineto.rows(query));
            }
            assertThat(python.rows("SELECT name, type FROM layers ORDER BY name"))
                    .containsExactly("Linear_0|Linear", "Linear_1|Linear", "ReLU_0|ReLU", "Sequential_0|Sequential");
        }
    }

    @Test
    void aBlockOfThatExporterLivesUntilItIsFreed(@TempDir Path folder) throws IOException {
        String event = """
                {"ph":"X","cat":"cpu_instant_event","name":"[memory]","pid":5,"tid":5,"ts":%d,"dur":9000,
                 "args":{"Bytes":%d,"Device Id":0,"Device Type":1,"Addr":4096,"finished":false}}""";
        Path file = Files.writeString(
                folder.resolve("trace.json"), "[" + event.formatted(10, 512) + "," + event.formatted(30, -512) + "]");
        try (Imported trace = new Imported(file, cache)) {
            assertThat(trace.one("SELECT bytes, start_ns, end_ns FROM allocations"))
                    .isEqualTo("512|10000|30000");
        }
    }
}
