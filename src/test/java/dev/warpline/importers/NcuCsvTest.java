package dev.warpline.importers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.warpline.system.Problem;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.kernel.KernelMetric;
import dev.warpline.trace.kernel.KernelProfile;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NcuCsvTest {
    private static final String RAW = """
            ==PROF== Connected to process 41 (/app)
            the program's own output
            "ID","Process ID","Kernel Name","Block Size","Grid Size","CC","gpu__time_duration.sum","dram__bytes.sum","launch__func_cache_config"
            "","","","","","","us","Mbyte",""
            "0","41","_Z5scalePfi","(256, 1, 1)","(8, 2, 1)","9.0","1,250.50","2.25","CachePreferNone"
            "1","41","fill(float *, int)","(32, 1, 1)","(1, 1, 1)","9.0","3","n/a","CachePreferNone"
            """;

    private static String details(String label, String unit, String value) {
        return """
                "ID","Process ID","Kernel Name","Section Name","Metric Name","Metric Unit","Metric Value","Rule Name"
                "0","41","k","Launch","Grid Size","","16",
                "0","41","k","Any","%s","%s","%s",
                "0","41","k","Any","","","","SOLBottleneck"
                """.formatted(label, unit, value);
    }

    private static List<String> metrics(String text) {
        return Read.of(text).all(KernelMetric.class).stream()
                .map(metric -> metric.profileId + " " + metric.metric + " " + metric.value)
                .toList();
    }

    @Test
    void theRawPageGivesLaunchesEndToEndAndNumbersOnly() {
        Read read = Read.of(RAW);

        assertThat(read.all(GpuOp.class))
                .extracting(op -> op.name + " " + op.startNs + " " + op.endNs + " " + op.gridY + " " + op.blockX)
                .containsExactly("scale(float*, int) 0 1250500 2 256", "fill(float *, int) 1250500 1253500 1 32");
        assertThat(read.causes()).isEmpty();
        assertThat(metrics(RAW))
                .containsExactly(
                        "1 gpu__time_duration.sum 1250500.0",
                        "1 dram__bytes.sum 2250000.0",
                        "2 gpu__time_duration.sum 3000.0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Duration          | usecond       | 2.50     | gpu__time_duration.sum 2500.0
            Duration          | s             | 1.25     | gpu__time_duration.sum 1.25E9
            Memory Throughput | Gbyte/second  | 1.50     | dram__bytes.sum.per_second 1.5E9
            Memory Throughput | %             | 90,25    | gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed 90.25
            SM Frequency      | cycle/nsecond | 1.50     | SM Frequency 1.5E9
            x__y.sum          | inst          | 1,234    | x__y.sum 1234.0
            x__y.sum          | Kibyte        | 2        | x__y.sum 2048.0
            """)
    void theDetailsPageGivesNamesAndBaseUnits(String label, String unit, String value, String expected) {
        assertThat(metrics(details(label, unit, value))).containsExactly("1 launch__grid_size 16.0", "1 " + expected);
    }

    @Test
    void anyNumberInAnyLocaleComesBack() {
        Random random = new Random(1);
        for (int i = 0; i < 100; i++) {
            double value = Math.pow(10, 9 * random.nextDouble());
            Locale locale = List.of(Locale.US, Locale.GERMANY, Locale.FRANCE).get(i % 3);
            String text = String.format(locale, "%,.2f", value);

            assertThat(Read.of(details("x__y", "", text))
                            .all(KernelMetric.class)
                            .getLast()
                            .value)
                    .as(text)
                    .isCloseTo(value, withinPercentage(0.5));
        }
    }

    @Test
    void aFileCutAnywhereInItsLastRowKeepsTheOthersAndCountsIt() {
        for (int length = RAW.indexOf("\"1\",\"41\"") + 4; length < RAW.length() - 1; length++) {
            Read read = Read.of(RAW.substring(0, length));
            // An empty last cell is a whole row.
            if (length != RAW.lastIndexOf(',') + 1) {
                assertThat(read.all(KernelProfile.class)).hasSize(1);
                assertThat(read.causes()).containsExactly("cut_short");
            }
        }
    }

    @Test
    void aRawPageWithoutItsUnitsIsRefused() {
        assertThatThrownBy(() -> Read.of(RAW.replaceFirst("\"\",\"\",.*\n", "")))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("file:4: the row of units");
    }
}
