package dev.warpline.importers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.warpline.trace.Call;
import dev.warpline.trace.Device;
import dev.warpline.trace.Frame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where an export of Nsight Systems can't be taken at its word. */
class NsysTest {
    private static final String CALLS = """
            CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value TEXT);
            INSERT INTO StringIds VALUES (1, 'cudaMalloc'), (2, 'cudaMemcpy'), (3, 'cudaFree'), (4, 'app'),
              (11, 'set_up'), (12, 'load'), (13, 'tear_down');
            CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId, callchainId);
            INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1, 2, 9, 1, 1, 0), (3, 4, 9, 2, 2, 1), (5, 6, 9, 3, 3, 2);
            CREATE TABLE CUDA_CALLCHAINS(id, symbol, module, stackDepth);
            INSERT INTO CUDA_CALLCHAINS VALUES (1, 1, 4, 0), (1, 11, 4, 1), (2, 2, 4, 0), (2, 12, 4, 1),
              (3, 3, 4, 0), (3, 13, 4, 1);
            """;

    private static List<String> callers(Read read) {
        return read.all(Call.class).stream()
                .map(call -> read.all(Frame.class).stream()
                        .filter(frame -> frame.stackId == call.stackId && !frame.library)
                        .map(frame -> frame.function)
                        .findFirst()
                        .orElse("-"))
                .toList();
    }

    @Test
    void backtracesAreShiftedBackOnlyWhereTheyAreShifted() throws IOException, SQLException {
        Read shifted = Read.of(Read.database(CALLS));
        assertThat(callers(shifted)).containsExactly("set_up", "load", "tear_down");
        assertThat(shifted.causes()).containsExactly("shifted_backtrace");

        Read sound = Read.of(Read.database(CALLS + "UPDATE CUDA_CALLCHAINS SET id = id - 1;"));
        assertThat(callers(sound)).containsExactly("set_up", "load", "tear_down");
        assertThat(sound.causes()).isEmpty();

        Read misfit = Read.of(Read.database(CALLS + "UPDATE CUDA_CALLCHAINS SET symbol = 1 WHERE symbol = 3;"));
        assertThat(callers(misfit)).containsExactly("set_up", "load", "-");
        assertThat(misfit.causes()).containsExactly("shifted_backtrace", "false_backtrace");
    }

    @Test
    void everyCallOfThePublicFileIsInItsOwnBacktrace(@TempDir Path cache) {
        Path file = Path.of("../shared/traces/nsys/2022-saxpy-mpi.sqlite");
        assumeTrue(Files.exists(file), "The public trace is not at " + file);
        try (Imported trace = new Imported(file, cache)) {
            assertThat(trace.one("SELECT count(*) FROM calls JOIN stacks USING (stack_id) WHERE function = name"))
                    .isEqualTo("38");
        }
    }

    @Test
    void deviceZeroIsAnotherGpuInEachProcess() throws IOException, SQLException {
        Read read = Read.of(Read.database("""
                CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value TEXT);
                INSERT INTO StringIds VALUES (1, 'blur');
                CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, globalPid, demangledName);
                INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1, 2, 0, 8 << 24, 1), (1, 2, 0, 9 << 24, 1), (1, 2, 0, 10 << 24, 1);
                CREATE TABLE TARGET_INFO_GPU(id, name, cuDevice);
                INSERT INTO TARGET_INFO_GPU VALUES (0, 'H100', 1), (1, 'L4', 0);
                CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId, cudaId, pid);
                INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (1, 0, 8), (0, 0, 9);"""));
        assertThat(read.all(Device.class))
                .extracting(device -> device.process + ":" + device.device + " " + device.name)
                .containsExactlyInAnyOrder("1:0 L4", "2:0 H100", "3:0 L4", "3:1 H100");
    }
}
