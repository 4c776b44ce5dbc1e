package dev.warpline.nvprof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.warpline.counters.RecordedNcu;
import dev.warpline.importers.NvprofMetric;
import dev.warpline.testing.Fixtures;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest {
    @TempDir
    Path folder;

    private static String metric(long id, long bits, int flags) {
        byte[] value = ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(bits)
                .array();
        return "INSERT INTO CUPTI_ACTIVITY_KIND_METRIC (id, value, correlationId, flags) SELECT " + id + ", x'"
                + HexFormat.of().formatHex(value) + "', correlationId, " + flags
                + " FROM CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ORDER BY start LIMIT 1;";
    }

    private static long idOf(String name) {
        return NvprofMetric.named(name).orElseThrow().ids().getLast();
    }

    private Path fileWith(String statements) throws SQLException {
        Path file = folder.resolve("run.nvvp");
        Outcome.of("convert", "testdata/traces/warpline-1-cuda.warpline", file, "--to", "nvprof")
                .succeeded();
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement statement = connection.createStatement()) {
            statement.executeUpdate("CREATE TABLE IF NOT EXISTS CUPTI_ACTIVITY_KIND_METRIC(_id_ INTEGER PRIMARY KEY,"
                    + " id INT, value BLOB, correlationId INT, flags INT);" + statements);
        }
        return file;
    }

    @Test
    void aFilesMetricsArePrintedAsNvprofPrintsThem() throws Exception {
        Path file = fileWith(metric(idOf("achieved_occupancy"), Double.doubleToLongBits(0.5123), 0)
                + metric(idOf("gld_efficiency"), Double.doubleToLongBits(12.5), 0)
                + metric(idOf("flop_count_sp"), 54_000_000_000L, 0)
                + metric(idOf("dram_read_throughput"), 13_957_000_000L, 0)
                + metric(idOf("dram_utilization"), 7, 0));

        for (String flags : new String[] {"-i", "--csv -i"}) {
            String theirs = RealNvprof.run(flags, file).split("Trace result", -1)[0];
            assertThat(theirs).contains("High (7)");
            assertThat(Commands.nvprof(flags, file)
                            .err()
                            .split("Trace result", -1)[0]
                            .lines())
                    .containsExactlyInAnyOrderElementsOf(theirs.lines().toList());
        }
        assertThat(Recorded.at(file).report("counters").getFirst().number("occupancy_percent"))
                .isCloseTo(51.23, within(1e-9));
    }

    @Test
    void unknownAndInvalidValuesAreCounted() throws SQLException {
        Path file =
                fileWith(metric(5, 1, 0) + metric(idOf("flop_count_sp"), 1, 2) + metric(idOf("flop_count_dp"), 9, 0));

        assertThat(Commands.nvprof("--csv -i", file).err())
                .contains("2 values of metrics are unknown or marked invalid", "(Double Precision)\",9,9,9")
                .doesNotContain("\"flop_count_sp\"");
    }

    @Test
    void aNameWithNoEquivalentIsRefusedWithTheNearest() {
        Outcome refused = Commands.nvprof("-m ipc -m gld_requested_throughput app");

        assertThat(refused.status()).isEqualTo(5);
        assertThat(refused.err()).contains("has no equivalent", "The nearest is gld_throughput.");
        assertThat(Commands.nvprof("-m acheived_occupancy app").err()).contains("The nearest is achieved_occupancy.");
        assertThat(Commands.nvprof("--query-metrics").out())
                .contains(" achieved_occupancy:  Achieved Occupancy")
                .doesNotContain("gld_requested_throughput");
    }

    @Test
    void aLiveRunAsksNcuForTheInputsAndKeepsTheProgramsOutputAndFailure() throws IOException {
        Fixtures.unpack("counters/h200.zip", folder);
        RecordedNcu ncu =
                RecordedNcu.in(folder, folder.resolve("known"), RecordedNcu.WRITES_REPORT + "; echo own; exit 7");

        Outcome outcome = new Sandbox(folder)
                .with("PATH", ncu.folder() + ":" + System.getenv("PATH"))
                .warpline("nvprof", "-m", "gld_efficiency", "--kernels", "::known:2", "./known");

        assertThat(ncu.arguments())
                .containsSequence("--clock-control", "none")
                .contains(
                        "--metrics=gpu__time_duration.sum,smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct")
                .anyMatch(word -> word.matches("--kernel-id=::regex:.*nccl.*\\(known\\):2"));
        assertThat(outcome.endedWith(9).out()).isEqualTo("own\n");
        assertThat(outcome.err()).contains("==8419== Metric result:", "25.00%", "non-zero code 7");
    }

    @Test
    void everyEquivalentCanBeWorkedOutFromItsInputs() {
        NvprofMetric.ALL.stream().filter(NvprofMetric::hasEquivalent).forEach(metric -> {
            assertThat(metric.inputs()).allMatch(input -> input.matches("[a-z0-9]+__\\w+(\\.\\w+)+"));
            Map<String, Double> ones =
                    metric.inputs().stream().distinct().collect(Collectors.toMap(input -> input, _ -> 1.0));
            assertThat(metric.valueIn(ones)).as(metric.name()).isPositive();
            assertThat(metric.valueIn(Map.of())).as(metric.name()).isNaN();
        });
    }
}
