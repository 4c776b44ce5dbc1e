package dev.warpline.importers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warpline.system.Problem;
import dev.warpline.system.Protobuf;
import dev.warpline.trace.Call;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Notice;
import dev.warpline.trace.Range;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class XSpaceTest {
    private static final String KERNELS = """
            SELECT name, stream, correlation, start_ns - min(start_ns) OVER (), end_ns - start_ns,
                   concat_ws('x', grid_x, grid_y, grid_z), concat_ws('x', block_x, block_y, block_z), registers
            FROM gpu_ops WHERE kind = 'kernel' ORDER BY start_ns""";

    @TempDir
    Path folder;

    @TempDir
    Path cache;

    @Test
    void jaxsOwnProfileHasTheKernelsThatWarplineRecorded() throws IOException {
        try (InputStream in =
                        new GZIPInputStream(Files.newInputStream(Read.FIXTURES.resolve("jax-h200-warpline.txt.gz")));
                Imported trace = new Imported(Read.FIXTURES.resolve("jax-h200.xplane.pb.gz"), cache)) {
            List<String> recorded = new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
            assertThat(trace.rows(KERNELS)).hasSize(249).isEqualTo(recorded);
            assertThat(trace.one("SELECT count(*) FROM gpu_ops ANTI JOIN calls USING (call_id)"))
                    .isEqualTo("0");
            assertThat(trace.one(
                            "SELECT DISTINCT c.name FROM gpu_ops JOIN calls c USING (call_id) WHERE graph_node > 0"))
                    .isEqualTo("cuGraphLaunch");
            assertThat(trace.one("SELECT sum(bytes) FROM gpu_ops WHERE kind = 'memset'"))
                    .isEqualTo("134217856");
            assertThat(trace.one("SELECT count(*) FROM ranges WHERE source = 'step'"))
                    .isEqualTo("10");
            assertThat(trace.one("SELECT name, api, multiprocessors, compute_major FROM devices"))
                    .isEqualTo("NVIDIA H200|cuda|132|9");
            assertThat(trace.one("SELECT pid, host, start_ns // 1000000000 FROM processes"))
                    .isEqualTo("1122|host|1798749396");
            assertThat(trace.rows("SELECT cause FROM losses UNION SELECT code FROM notices"))
                    .isEmpty();
        }
    }

    @Test
    void onlyWorkOnAStreamCounts() {
        XPlanes gpu = new XPlanes("/device:GPU:0");
        gpu.line(
                1,
                "Stream #1",
                0,
                gpu.event("CopyDeviceToDevice", 0, 1000, "memcpy_details", "kind:Unknown size:64"),
                gpu.event("MemsetKernel", 1000, 2000, "kernel_details", "regs:8 grid:1,1,1 block:1,1,1"),
                gpu.event("Memset 3", 3000, 3000, "Memset_details", "kind:device num_bytes:4"),
                gpu.event("CudaGraphExec:7", 6000, 4000),
                gpu.event("UM_BYTES_TRANSFER_HTOD", 10_000, 5000),
                gpu.event("UM_GPU_PAGE_FAULT", 0, 9000),
                gpu.event("Memory device", 0, 9000),
                gpu.event("BUFFER_FLUSH", 0, 9000));
        XPlanes host = new XPlanes("/host:CPU");
        host.line(1, "Host Threads/1/NVTX", 0, host.event("NVTX:solve", 0, 9000, "correlation_id", 0));

        Read read = Read.of(XPlanes.space(gpu.end(), host.end()).toArray());

        assertThat(read.work())
                .containsExactly("MemsetKernel 2", "[graph] 4", "[memcpy DtoD] 1", "[memset] 3", "[migration HtoD] 5");
        assertThat(read.all(Call.class)).isEmpty();
        assertThat(read.all(Range.class)).extracting(range -> range.source).containsExactly("nvtx");
    }

    @Test
    void linesCountFromTheProfilesStartOrFrom1970() {
        long start = 1_700_000_000_000_000_000L;
        for (long line : new long[] {5, start + 5}) {
            XPlanes gpu = new XPlanes("/device:GPU:0");
            gpu.line(1, "Stream #1", line, gpu.event("k", 2000, 1000));
            Protobuf environment = new XPlanes("Task Environment").end("profile_start_time", start);
            Read read = Read.of(XPlanes.space(gpu.end(), environment).toArray());
            assertThat(read.all(GpuOp.class).getFirst().startNs).isEqualTo(start + 7);
        }
    }

    @Test
    void whatTheProfilerSaysOfItselfIsPassedOn() {
        XPlanes tpu = new XPlanes("/device:TPU:0");
        tpu.line(1, "XLA Ops", 0, tpu.event("fusion", 0, 1000));
        Read read = Read.of(XPlanes.space(tpu.end())
                .text(2, "Insufficient privilege to run libcupti")
                .text(3, "Detected GPU events dropped on node")
                .toArray());
        assertThat(read.causes()).containsExactly("producer_dropped");
        assertThat(read.all(Notice.class))
                .extracting(notice -> notice.code)
                .containsExactly("profiler_message", "other_lanes");
    }

    @Test
    void aCutKeepsTheWholePlanesBeforeIt() {
        byte[] whole = XPlanes.small();
        Read read = Read.of(Arrays.copyOf(whole, whole.length - 20));
        assertThat(read.work()).containsExactly("[memcpy DtoH] 1000", "fusion 4125");
        assertThat(read.causes()).contains("cut_short");
        assertThatThrownBy(() -> Read.of(Arrays.copyOf(whole, 100)))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("cut short");
    }

    @Test
    void aLogFolderGivesEachHostsLatestXPlaneAndNotItsJson() throws Exception {
        Path profiles = folder.resolve("train/plugins/profile");
        for (String file : List.of("10_00_00/a", "11_00_00/a", "11_00_01/b")) {
            Files.createDirectories(profiles.resolve(file).getParent());
            Files.write(
                    profiles.resolve(file + ".xplane.pb"),
                    file.startsWith("10") ? Read.fixture("jax-h200.xplane.pb.gz") : XPlanes.small());
            Files.write(profiles.resolve(file + ".trace.json.gz"), Read.gzip(Read.fixture("jax.json")));
        }
        Files.write(profiles.resolve("11_00_00/perfetto_trace.json.gz"), Read.gzip(Read.fixture("jax.json")));
        Files.writeString(folder.resolve("events.out.tfevents.1.a"), "scalars");

        for (Path named : List.of(folder, profiles.getParent(), profiles)) {
            try (Imported trace = new Imported(named, cache)) {
                assertThat(trace.one("SELECT count(*), count(DISTINCT process) FROM gpu_ops"))
                        .isEqualTo("4|2");
                // The two hosts' files have the same bytes here.
                assertThat(trace.rows("SELECT code FROM notices UNION SELECT cause FROM losses"))
                        .containsExactlyInAnyOrder("several_files", "earlier_profiles", "repeated_process");
            }
        }
    }

    @Test
    void ranksOfOneHostHaveALogFolderEachAndMayBeZipped() throws IOException {
        Path zip = folder.resolve("logs.zip");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip))) {
            for (int rank = 0; rank < 3; rank++) {
                out.putNextEntry(new ZipEntry("logs/" + rank + "/plugins/profile/10_00_00/a.xplane.pb"));
                out.write(XPlanes.small());
            }
        }
        try (Imported trace = new Imported(zip, cache)) {
            assertThat(trace.one("SELECT count(*), count(DISTINCT process) FROM gpu_ops"))
                    .isEqualTo("6|3");
        }
    }

    @Test
    void aLogFolderWithNoXPlaneGivesItsJson() throws Exception {
        Path profile = Files.createDirectories(folder.resolve("plugins/profile/10_00_00"));
        Files.write(profile.resolve("a.trace.json.gz"), Read.gzip(Read.fixture("jax.json")));
        try (Imported trace = new Imported(folder, cache)) {
            assertThat(trace.one("SELECT count(*) FROM gpu_ops")).isEqualTo("2");
        }
    }
}
