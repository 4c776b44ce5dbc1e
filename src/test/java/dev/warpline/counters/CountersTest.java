package dev.warpline.counters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.warpline.testing.Fixtures;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Recorded.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Goes from what ncu printed on an H200 to verdicts, lines and savings. */
class CountersTest {
    @TempDir
    static Path folder;

    private static Fixtures h200;
    private static List<Row> slow;
    private static List<Row> advice;

    @BeforeAll
    static void addCounters() throws IOException {
        h200 = Fixtures.unpack("counters/h200.zip", folder);
        for (String name : List.of("slow", "fixed", "triton")) {
            RecordedNcu.in(folder, folder.resolve(name), RecordedNcu.WRITES_REPORT)
                    .analyze("--top", 7, h200.path(name), "--", "app")
                    .succeeded();
        }
        slow = h200.trace("slow").report("counters");
        advice = h200.trace("slow").report("advice");
    }

    private static Row find(List<Row> rows, String column, String part) {
        return rows.stream()
                .filter(row -> row.text(column).contains(part))
                .findFirst()
                .orElseThrow();
    }

    private static double trueSaving(String fault) throws IOException {
        return h200.nanoseconds("faults", fault + " slow") - h200.nanoseconds("faults", fault + " fixed");
    }

    @ParameterizedTest
    @CsvSource({
        "scale_matrix, uncoalesced, memory, faults.cu:14:",
        "transpose, bank-conflicts, memory, faults.cu:28:",
        "two_rules, divergence, compute, faults.cu:37:",
        "filter_bank, spills, memory, faults.cu:54:",
        "add_one, low-occupancy, latency, shared memory lets",
        "sum_series, dependent-chain, latency, faults.cu:75:",
        "relax, partial-wave, compute, 1.03 waves"
    })
    void aPlantedFaultIsNamedAloneWithWhatItCosts(String kernel, String fault, String bound, String evidence)
            throws IOException {
        Row row = find(slow, "name", kernel);

        assertThat(row.text("faults")).isEqualTo(fault);
        assertThat(row.text("bound")).isEqualTo(bound);
        assertThat(row.text("verdict")).contains(evidence);
        double percent = Double.parseDouble(row.text("verdict").replaceFirst(".*costs about (\\d+)%.*", "$1"));
        assertThat(percent / 100 * row.number("total_ns")).isCloseTo(trueSaving(fault), withinPercentage(15));
    }

    /** The other three save under 2% of this run. */
    @Test
    void adviceIsOnTheMarkedLinesAndPredictsTheRunsSaving() throws IOException {
        assertThat(advice)
                .extracting(row -> row.text("kind"))
                .containsExactly("spills", "dependent-chain", "uncoalesced", "divergence");
        for (Row row : advice) {
            assertThat(row.text("source")).endsWith("// fault: " + row.text("kind"));
            assertThat(row.number("saving_ns")).isCloseTo(trueSaving(row.text("kind")), withinPercentage(15));
        }
    }

    @Test
    void theFixedTwinsHaveNoFault() {
        Recorded fixed = h200.trace("fixed");
        List<Row> rows = fixed.report("counters");

        assertThat(rows).hasSize(7).allMatch(row -> !row.text("verdict").contains("costs"));
        assertThat(find(rows, "name", "transpose").text("verdict")).endsWith("75% of the peak of DRAM.");
    }

    @Test
    void diffSaysWhichFaultsWent() {
        assertThat(Outcome.of("diff", h200.path("slow"), h200.path("fixed"))
                        .succeeded()
                        .out())
                .containsPattern("sum_series +latency → compute +25% → 92% .* dependent-chain → -");
    }

    @Test
    void aTritonKernelsLinesHoldAllOfItsSamples() {
        List<Row> lines = h200.trace("triton").report("stalls");

        assertThat(lines.getFirst().text("location")).endsWith("triton_rows.py:15");
        assertThat(lines.getFirst().text("source")).endsWith("# fault: uncoalesced");
        assertThat(lines.stream().mapToDouble(row -> row.number("samples")).sum())
                .isEqualTo(70_499);
    }

    @Test
    void aLibrarysKernelsHaveNcusFiguresAndReasonsWithoutLines() {
        Recorded llm = Recorded.at(folder.resolve("llm/raw.csv"));
        List<Row> rows = llm.report("counters");
        Row product = find(rows, "name", "tn_n_tilesize128x128x8");

        assertThat(product.number("sm_percent")).isCloseTo(83.7, within(0.05));
        assertThat(product.number("dram_percent")).isCloseTo(2.72, within(0.005));
        assertThat(product.number("flops")).isCloseTo(2.0 * 4096 * 1024 * 1024, withinPercentage(1));
        // One of them has bank conflicts, which cost nothing while arithmetic is the limit.
        assertThat(rows).hasSize(6).allMatch(row -> row.text("verdict").endsWith("without tensor cores."));
        assertThat(Outcome.of("report", "stalls", llm.trace()).err()).contains("6 kernels have no lines", "-lineinfo");
    }

    @Test
    void nvprofsMetricsAreTheKnownAnswers() throws IOException {
        assertThat(Files.readString(folder.resolve("known/answers.txt"))).contains("0.125000", "1351680000");
        String names = "achieved_occupancy,gld_efficiency,flop_count_sp";

        assertThat(Outcome.of("nvprof", "--csv", "-m", names, "-i", folder.resolve("known/raw.csv"))
                        .succeeded()
                        .err())
                .containsPattern("known<int=1>.*,3,\"achieved_occupancy\".*,0.124[89]\\d\\d\n")
                .containsPattern("known<int=1>.*,3,\"gld_efficiency\".*,100.000000%\n")
                .containsPattern("known<int=4>.*,1,\"gld_efficiency\".*,25.000000%\n")
                .containsPattern("known<int=4>.*,1,\"flop_count_sp\".*,1351680000\n");
    }

    @Test
    void theDetailsPageAmidTheProgramsOutputGivesAVerdict() {
        Recorded details = Recorded.at(folder.resolve("known/details.csv"));
        Row row = find(details.report("counters"), "name", "known<1>");

        assertThat(row.number("launches")).isEqualTo(3);
        assertThat(row.number("occupancy_percent")).isCloseTo(12.5, within(0.05));
        assertThat(row.text("bound")).isEqualTo("latency");
        assertThat(Outcome.of("report", "counters", details.trace()).err()).doesNotContain("warning");
    }
}
