package dev.warpline.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Progress;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Spin;
import dev.warpline.testing.Tools;
import dev.warpline.trace.CallRole;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Decodes what the agent wrote on an H100 or H200 with CUDA 13.0 or 12.4. testdata/captures/record makes the files. */
class CudaCapturesTest {
    private static final Map<String, Recorded> DECODED = new HashMap<>();

    @TempDir
    private static Path folder;

    private Recorded decode(String name) {
        return DECODED.computeIfAbsent(name, _ -> Uncheck.get(() -> decode(name, _ -> {})));
    }

    private Recorded decode(String name, Consumer<byte[]> change) throws IOException {
        Path trace = lay(name, change).path();
        return new Recorded(trace, Outcome.of("report", trace).succeeded());
    }

    private TraceFolder lay(String name, Consumer<byte[]> change) throws IOException {
        return Captures.lay(Path.of("testdata/captures", name + ".capture.gz"), folder, change);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tour", "contexts", "assert", "nccl"})
    void anHeirStoresFromTheCheckpointWhatOneRecorderWould(String name) throws IOException {
        Recorded whole = decodeInTurns(name, List.of());
        List<String> cuts = whole.texts("SELECT unnest(quantile_disc(start_ns + 1, [0.3, 0.6, 0.9])) FROM calls");
        Recorded inherited = decodeInTurns(name, cuts);
        assertThat(Folders.list(inherited.trace().resolve("calls"), ".parquet")).hasSizeGreaterThan(1);
        for (Table table : Table.values()) {
            String rows = "SELECT t::VARCHAR FROM " + table.sqlName() + " t ORDER BY 1";
            assertThat(inherited.texts(rows)).isEqualTo(whole.texts(rows));
        }
    }

    /** A new recorder takes over at each cut. */
    private Recorded decodeInTurns(String name, List<String> cuts) throws IOException {
        TraceFolder trace = lay(name, _ -> {});
        RecorderFile recorder = RecorderFile.unfinished(trace).getFirst();
        Path captures = recorder.captureFolder();
        try (CaptureFile file = CaptureFile.open(captures.resolve("1-1.capture"))) {
            // Only the program's own capture stays open after its process has gone.
            recorder.update(Map.of("pid", file.get(CaptureFile.Header.PID)));
        }
        for (String cut : cuts) {
            try (CaptureReader reader = new CaptureReader(trace, captures, recorder, _ -> {})) {
                reader.poll(Long.parseLong(cut));
                reader.commit();
            }
        }
        assertThat(Recovery.finish(trace, Progress.NONE)).isEmpty();
        return Recorded.at(trace.path());
    }

    @Test
    void eagerGraphAndTritonKernelsHaveTheirOperators() {
        Recorded run = decode("operators");

        assertThat(run.report("operators"))
                .extracting(row -> String.join(
                        " ", row.text("operator"), row.text("shapes"), row.text("calls"), row.text("flops")))
                .contains(
                        "aten::addmm [[512], [64, 256], [256, 512], [], []] 40 " + 40L * 2 * 64 * 256 * 512,
                        "aten::mm [[512, 64], [64, 256]] 40 " + 40L * 2 * 64 * 256 * 512,
                        "aten::addmm [[512], [8, 256], [256, 512], [], []] 10 " + 10L * 2 * 8 * 256 * 512,
                        "aten::cat [[[30, 32], [1, 32]], []] 1 ",
                        "double [[3, 256], [3, 256]] 1 ");
        assertThat(
                        run.texts(
                                "SELECT DISTINCT layer FROM gpu_ops JOIN stack_layers USING (stack_id) WHERE graph_node IS NOT NULL ORDER BY 1"))
                .containsExactly("Sequential.0", "Sequential.1", "Sequential.2");
        assertThat(run.number("SELECT count(*) FILTER (operator_id IS NULL) * 100 // count(*) FROM gpu_ops"))
                .isZero();
    }

    @Test
    void kernelsHaveTheirShapeAndTheirCall() {
        Recorded run = decode("tour");
        assertThat(run.outcome().out()).contains("H100", "125 kernels", "nothing lost");
        assertThat(run.texts("""
            SELECT concat_ws(' ', count(*), o.name, grid_x, block_x, dynamic_shared_bytes, c.name)
            FROM gpu_ops o JOIN calls c USING (call_id)
            WHERE kind = 'kernel' AND registers > 0 AND o.start_ns > c.start_ns
            GROUP BY o.name, grid_x, block_x, dynamic_shared_bytes, c.name ORDER BY min(o.start_ns)"""))
                .containsExactly(
                        "100 void scale<float>(float*, float) 16384 256 0 cudaLaunchKernel",
                        "1 reverse_blocks(float*) 32768 128 512 cudaLaunchKernel",
                        "3 idle(long long) 1 1 0 cudaLaunchKernel",
                        "10 void scale<float>(float*, float) 8192 512 0 cudaGraphLaunch",
                        "10 void scale<int>(int*, int) 8192 512 0 cudaGraphLaunch",
                        "1 void scale<float>(float*, float) 256 256 0 cudaLaunchKernel");
        assertThat(run.texts("SELECT concat_ws(' ', compute_major, multiprocessors, warp_size) FROM devices"))
                .containsExactly("9 132 32");
    }

    @Test
    void eachNcclCallIsTiedToItsKernelAndLine() {
        Recorded run = decode("nccl");
        assertThat(run.texts("""
            SELECT concat_ws(' ', operation, members, k.bytes, split_part(o.name, '_', 2), line)
            FROM collectives k JOIN gpu_ops o USING (call_id) JOIN stacks s ON s.stack_id = k.stack_id
            WHERE file LIKE '%/train.py' AND line > 21 AND operation <> 'all_to_all' ORDER BY k.start_ns"""))
                .startsWith(
                        "all_reduce 2 65536 AllReduce 22",
                        "all_gather 2 131072 AllGather 25",
                        "reduce_scatter 2 131072 ReduceScatter 26",
                        "broadcast 2 65536 Broadcast 27");
        assertThat(run.number("SELECT count(*) FROM collectives WHERE call_id IS NULL OR rank <> 0"))
                .isZero();
    }

    @Test
    void copiesAndAllocationsHaveTheirMemory() {
        Recorded run = decode("tour");
        assertThat(run.texts("SELECT concat_ws(' ', kind, direction, src_memory, dst_memory, sum(bytes)) FROM gpu_ops"
                        + " WHERE kind <> 'kernel' AND (kind, direction) IS DISTINCT FROM ('migration', 'DtoH')"
                        + " GROUP BY kind, direction, src_memory, dst_memory ORDER BY min(start_ns)"))
                .containsExactly(
                        "memset device 16777216",
                        "memcpy HtoD pageable device 16777216",
                        "memcpy DtoH device pinned 16777216",
                        "migration HtoD managed managed 262144");
        assertThat(run.texts("SELECT concat_ws(' ', memory_kind, bytes, end_ns IS NOT NULL) FROM allocations"
                        + " ORDER BY start_ns"))
                .containsExactly("device 16777216 false", "pinned 16777216 true", "managed 262144 true");
    }

    @Test
    void rangesNestAndWaitsNameWhatTheyWaitFor() {
        Recorded run = decode("tour");
        assertThat(run.texts("SELECT concat_ws(' in ', a.name, b.name) FROM ranges a LEFT JOIN ranges b"
                        + " ON a.parent_id = b.range_id WHERE a.source = 'nvtx' ORDER BY a.start_ns"))
                .containsExactly("launches", "inner in launches");
        assertThat(run.report("kernels", "--range", "inner")).hasSize(1);
        assertThat(run.texts("SELECT name FROM dependencies d JOIN calls c ON c.call_id = d.on_call_id"
                        + " WHERE kind = 'stream_wait_event'"))
                .containsExactly("cudaEventRecord");
    }

    @Test
    void exitWithoutHandlersAndSigkillLoseNothing() {
        assertThat(decode("exit").outcome().out()).contains("1,000 kernels", "nothing lost");
        assertThat(decode("kill").outcome().out()).contains("1,000 kernels", "nothing lost");
    }

    @Test
    void aHangNamesItsKernel() {
        Recorded run = decode("hang");
        assertThat(run.finishedKernels()).isEqualTo(1000);
        assertThat(run.outcome().out()).contains("stuck was still running");
        assertThat(run.number("SELECT count FROM losses WHERE cause = 'no_result'"))
                .isEqualTo(2);
    }

    @Test
    void eachWayOfLaunchingIsCountedUnderCuda12() {
        Recorded run = decode("cuda-12");
        assertThat(run.texts("SELECT value FROM settings WHERE name = 'cupti_version'"))
                .containsExactly("22");
        assertThat(run.texts("SELECT concat_ws(' ', split_part(name, '(', 1), count(end_ns), count(call_id))"
                        + " FROM gpu_ops WHERE kind = 'kernel' GROUP BY name"))
                .containsExactlyInAnyOrder(
                        "plain 11 11",
                        "extended 13 13",
                        "together 17 17",
                        "threaded 19 19",
                        "replayed 23 23",
                        "stuck 0 1");
        assertThat(run.outcome().out()).contains("stuck was still running");
    }

    @Test
    void aWaitForOneContextSaysNothingOfAnother() {
        Recorded run = decode("contexts");
        assertThat(run.texts("SELECT cause || ' ' || count FROM losses")).containsExactly("no_result 1");
        assertThat(run.outcome().out()).contains("stuck was still running on stream 7");
        assertThat(run.texts("SELECT DISTINCT name FROM dependencies d JOIN gpu_ops USING (stream)"
                        + " WHERE d.kind = 'device_wait'"))
                .containsExactly("tick()");
    }

    @Test
    void aCopyWithinTheDeviceDoesNotWait() {
        assertThat(decode("contexts")
                        .texts("SELECT direction || ' ' || waits FROM gpu_ops JOIN calls c USING (call_id)"
                                + " WHERE kind = 'memcpy' ORDER BY c.start_ns"))
                .containsExactly("DtoD false", "DtoD false", "DtoH true");
    }

    @Test
    void graphsThatTheDeviceLaunchesAreCountedAsLost() {
        Recorded run = decode("device_graphs");
        assertThat(run.finishedKernels())
                .as("5 launchers and 20 under a condition")
                .isEqualTo(25);
        assertThat(run.texts("SELECT cause || ' ' || count FROM losses")).containsExactly("device_graphs 2");
    }

    @Test
    void aDeviceAssertListsItsSuspects() {
        assertThat(decode("assert").texts("SELECT message FROM notices WHERE code = 'device_fault'"))
                .singleElement()
                .asString()
                .contains("assert", "check_positive");
    }

    @Test
    void launchesThatFailUnnoticedAreTold() {
        assertThat(decode("refused").texts("SELECT message FROM notices WHERE code = 'launch_failed'"))
                .singleElement()
                .asString()
                .contains("refused 2 launches", "for check_positive", "Check its grid, block");
        assertThat(decode("assert").texts("SELECT code FROM notices")).doesNotContain("launch_failed");
    }

    @Test
    void backwardAndReplayedKernelsGoToTheLinesThatCausedThem() {
        Recorded run = decode("pytorch");
        String source = Tools.workload("python/backward.py");
        String kernelsOn = "SELECT count(*) FROM gpu_ops JOIN stacks USING (stack_id) WHERE kind = 'kernel'"
                + " AND file LIKE '%%/backward.py' AND line = %d AND backward = %b";
        assertThat(run.number(kernelsOn.formatted(Spin.markedLine(source, "PRODUCT"), false)))
                .as("cuBLAS splits each product in two")
                .isEqualTo(6);
        assertThat(run.number(kernelsOn.formatted(Spin.markedLine(source, "PRODUCT"), true)))
                .isGreaterThanOrEqualTo(6);
        assertThat(run.number(kernelsOn.formatted(Spin.markedLine(source, "LOSS"), true)))
                .isGreaterThanOrEqualTo(6);
        assertThat(run.number(kernelsOn.formatted(Spin.markedLine(source, "CAPTURED"), false)))
                .isEqualTo(5);
        assertThat(run.number(kernelsOn.formatted(Spin.markedLine(source, "REPLAY"), false)))
                .isZero();
    }

    @Test
    void strayWritesNeverStopTheDecoder() throws IOException {
        Random random = new Random(1);
        for (int round = 0; round < 12; round++) {
            Recorded run = decode(round % 2 == 0 ? "tour" : "pytorch", bytes -> {
                for (int i = 0; i < 60; i++) {
                    bytes[CaptureFile.HEADER_BYTES + random.nextInt(2 * CaptureFile.CHUNK_BYTES)] =
                            (byte) random.nextInt();
                }
            });
            assertThat(run.outcome().out()).contains("finished later");
        }
    }

    @Test
    void eachCallHasTheRoleThatAnOlderTraceGetsFromItsName() {
        List<String> calls = new ArrayList<>();
        for (String capture : List.of("tour", "nccl")) {
            calls.addAll(decode(capture).texts("SELECT DISTINCT name || ' ' || role FROM calls"));
        }
        assertThat(calls)
                .contains(
                        "cudaLaunchKernel launch",
                        "cudaGraphLaunch graph_launch",
                        "cudaMemcpy copy",
                        "cudaMemcpyAsync async_copy",
                        "cudaMalloc allocate",
                        "cudaFree free",
                        "cudaDeviceSynchronize device_wait");
        assertThat(calls).allMatch(call -> call.endsWith(" " + CallRole.of(null, call.split(" ")[0]).label));
    }

    @Test
    void tracesOfFormatVersion1Open() {
        Recorded run = Recorded.at(Path.of("testdata/traces/warpline-1-cuda.warpline"));
        assertThat(run.finishedKernels()).isEqualTo(125);
        assertThat(run.report("lines"))
                .anyMatch(row -> row.text("source").endsWith("// SCALE") && row.number("launches") == 100)
                .anyMatch(row -> row.text("source").endsWith("// CAPTURED") && row.number("launches") == 10);
    }
}
