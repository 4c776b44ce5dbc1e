package dev.warpline.ranks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.warpline.session.Session;
import dev.warpline.session.Traces;
import dev.warpline.store.Cache;
import dev.warpline.system.Progress;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.view.Indexing;
import dev.warpline.view.endpoints.RankSteps;
import dev.warpline.view.endpoints.ViewedTrace;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The reports, on jobs whose answers are known. */
class RankReportsTest {
    private static final Path PUBLIC = Path.of("../shared/traces/kineto/two-ranks-nccl");
    private static final Path GLOO = Path.of("testdata/ranks/pytorch-2.13-gloo");

    @TempDir
    Path folder;

    private final MadeJob job = new MadeJob();

    private Recorded made() throws IOException {
        return Recorded.at(job.write(folder.resolve("job.warpline")));
    }

    private static String notes(Path trace) {
        return Outcome.of("report", "ranks", trace).succeeded().err();
    }

    @Test
    void aHealthyJobHasNoStraggler() throws IOException {
        Recorded trace = made();
        assertThat(trace.report("ranks")).extracting(row -> row.text("verdict")).containsOnly("");
        assertThat(notes(trace.trace())).contains("No rank is much later", "and agree");
    }

    @Test
    void theViewersHeatMapShowsTheStragglerLateAndTheOthersWaiting() throws IOException {
        job.straggler = 1;
        Session session = new Traces(Progress.NONE, _ -> {}).open(made().trace());
        Cache cache = Cache.of(Map.of("XDG_CACHE_HOME", folder.toString()));
        try (ViewedTrace viewed = Indexing.open("job", session, cache, Progress.NONE)) {
            RankSteps map = RankSteps.of(viewed);
            int columns = map.starts().size() - 1;
            long delayUs = 4 * MadeJob.KERNEL_NS / 1000;
            assertThat(map.measures().get(0).values().get(columns + 5))
                    .as("late")
                    .isCloseTo(delayUs, within(150L));
            assertThat(map.measures().get(1).values().get(5)).as("waiting").isCloseTo(delayUs, within(150L));
        }
    }

    @Test
    void aSlowKernelIsNamedAcrossDriftingClocks() throws IOException {
        job.ranks = 24;
        job.straggler = 17;
        job.offsetNs = 86_400_000_000_000L;
        job.drift = 4e-4;
        Recorded trace = made();

        Recorded.Row advice = trace.report("advice").getFirst();
        assertThat(advice.text("location")).isEqualTo("train.py:" + (MadeJob.FIRST_LINE + MadeJob.SLOW_KERNEL));
        assertThat(advice.text("evidence")).contains("Rank 17 on node2 came last to 29 of 30", "layer_3");
        assertThat(advice.number("saving_ns")).isCloseTo(29 * 4.0 * MadeJob.KERNEL_NS, within(2e6));
        assertThat(trace.report("collectives")).hasSize(30).allSatisfy(row -> {
            assertThat(row.text("last_rank")).isEqualTo("17");
            assertThat(row.number("waiting_ns")).isCloseTo(4.0 * MadeJob.KERNEL_NS, within(1.5e5));
            assertThat(row.number("transfer_ns")).isCloseTo(MadeJob.TRANSFER_NS, within(5e4));
            assertThat(row.number("bytes_per_second")).isCloseTo(32e9, within(1e9));
            assertThat(row.number("bus_bytes_per_second")).isCloseTo(32e9 * 2 * 23 / 24, within(2e9));
        });
    }

    @Test
    void aTableHasTheLatestRanksAndCsvAll() throws IOException {
        job.ranks = 48;
        job.steps = 45;
        job.straggler = 46;
        Recorded trace = made();
        Outcome table = Outcome.of("report", "ranks", trace.trace()).succeeded();

        assertThat(table.out().lines()).hasSize(41).element(1).asString().contains("46", "straggler");
        assertThat(table.err()).contains("the 40 latest of 48 ranks", "Rank 46 on node5 came last");
        assertThat(trace.report("ranks")).hasSize(48);
        assertThat(Outcome.of("report", "collectives", trace.trace()).out().lines())
                .hasSize(41);
        assertThat(trace.report("collectives")).hasSize(45);
    }

    @Test
    void aHostThatWasRecordedLaterIsStillMatched() throws IOException {
        job.unrecordedSteps = 3;
        job.offsetNs = 50_000_000;
        Recorded trace = made();

        List<String> states = trace.report("collectives").stream()
                .map(row -> row.text("state"))
                .toList();
        assertThat(states.subList(0, 3)).containsOnly("unmatched");
        assertThat(states.subList(3, 30)).containsOnly("matched");
        assertThat(trace.number("SELECT min(offset_ns) FROM clocks")).isCloseTo(-50_000_000, within(20_000L));
    }

    @Test
    void aHangNamesTheRankThatNeverCame() throws IOException {
        job.stuck = 9;
        Recorded trace = made();
        assertThat(trace.report("collectives").getLast().text("missing_ranks")).isEqualTo("9");
        assertThat(Outcome.of("report", trace.trace()).succeeded().out())
                .contains("Rank 9 never entered all_reduce #30");
    }

    @Test
    void aConvertedTraceIsNotCorrectedTwice() throws IOException {
        job.offsetNs = 50_000_000;
        Path trace = made().trace();
        Path copy = folder.resolve("copy.warpline");
        Outcome.of("convert", trace, copy).succeeded();
        assertThat(Recorded.at(copy).report("collectives"))
                .isEqualTo(Recorded.at(trace).report("collectives"));
    }

    @Test
    void aFolderOfKinetoFilesNamesTheSlowRange() {
        assertThat(notes(GLOO)).contains("Rank 2 on vm came last", "in the range load_batch");
    }

    @Test
    void aVerdictOnSomeOfAJobsRanksSaysSo() throws IOException {
        for (String name : new String[] {"rank-0.json.gz", "rank-2.json.gz"}) {
            Files.copy(GLOO.resolve(name), folder.resolve(name));
        }
        assertThat(notes(folder).replaceAll("\\s+", " "))
                .contains("Rank 2 on vm came last", "among 2 of the job's 3 ranks", "The latest may be among the rest");
        assertThat(Outcome.of("report", folder).succeeded().out())
                .contains("1 of the job's 3 ranks is not in this trace")
                .doesNotContain("nothing lost");
    }

    @Test
    void mergingFilesGivesWhatTheirFolderGives() {
        Path merged = folder.resolve("merged.warpline");
        Object[] merge = {
            "merge",
            "-o",
            merged,
            GLOO.resolve("rank-2.json.gz"),
            GLOO.resolve("rank-0.json.gz"),
            GLOO.resolve("rank-1.json.gz")
        };
        assertThat(Outcome.of(merge).succeeded().err()).contains("3 ranks");
        assertThat(Recorded.at(merged).report("ranks"))
                .isEqualTo(Recorded.at(GLOO).report("ranks"));
        assertThat(Recorded.at(merged).number("SELECT count(*) - count(DISTINCT range_id) FROM ranges"))
                .isZero();
        assertThat(Outcome.of(merge).endedWith(1).err()).contains("exists already");
        assertThat(Outcome.of("merge", "-f", "-o", merged, merged).endedWith(1).err())
                .contains("also one of the traces");
        assertThat(Outcome.of("merge", "-f", "-o", folder, merged).endedWith(1).err())
                .contains("is not a trace");
    }

    @Test
    void kinetoGivesTheSizeOfACollective() throws IOException {
        for (int rank = 0; rank < 2; rank++) {
            Files.writeString(folder.resolve("job-rank" + (rank + 8) + ".json"), """
                    {"traceEvents": [{"ph": "X", "cat": "kernel", "name": "ncclDevKernel_Generic", "pid": 0, "tid": 7,
                      "ts": %d, "dur": %d, "args": {"device": 0, "stream": 7, "correlation": 5, "dtype": "BFloat16",
                      "Collective name": "_allgather_base", "In msg nelems": 500, "Out msg nelems": 1000,
                      "Group size": 2, "Process Group Name": "3"}}]}""".formatted(
                            1000 + 600 * rank, 1000 - 600 * rank));
        }
        assertThat(Recorded.at(folder).report("collectives").getFirst().cells())
                .containsAllEntriesOf(Map.of(
                        "operation", "all_gather",
                        "communicator", "3",
                        "bytes", "2000",
                        "waiting_ns", "300000",
                        "transfer_ns", "400000",
                        "last_rank", "9"));
    }

    /** The figures are those of get_temporal_breakdown and get_comm_comp_overlap, with the last step included. */
    @Test
    void publicRanksAgreeWithHolisticTraceAnalysis() {
        assumeTrue(Files.isDirectory(PUBLIC), "The public traces are not in ../shared");
        assertThat(Recorded.at(PUBLIC).report("ranks"))
                .extracting(row -> String.format(
                        Locale.ROOT,
                        "%.0f %.0f %.0f %.2f",
                        row.number("idle_ns") / 1000,
                        row.number("compute_ns") / 1000,
                        (row.number("exposed_communication_ns") + row.number("copy_ns")) / 1000,
                        100
                                * row.number("overlap_ns")
                                / (row.number("overlap_ns") + row.number("exposed_communication_ns"))))
                .containsExactly("675191 210320 337336 14.95", "651136 271973 308077 19.93");
    }

    /** These were sampled, so that only half of each rank's collectives are in the other's file. */
    @Test
    void anOffsetPlantedInThePublicRanksIsRecovered() throws IOException {
        assumeTrue(Files.isDirectory(PUBLIC), "The public traces are not in ../shared");
        Files.copy(PUBLIC.resolve("rank-0.json.gz"), folder.resolve("rank-0.json.gz"));
        try (InputStream in = new GZIPInputStream(Files.newInputStream(PUBLIC.resolve("rank-1.json.gz")))) {
            Files.writeString(
                    folder.resolve("rank-1.json"),
                    Pattern.compile("(\"ts\": *)(\\d+)")
                            .matcher(new String(in.readAllBytes(), StandardCharsets.UTF_8))
                            .replaceAll(time -> time.group(1) + (Long.parseLong(time.group(2)) + 50_000)));
        }
        String query = "SELECT offset_ns, error_ns FROM clocks JOIN processes USING (process) WHERE rank = 1";
        Recorded.Row clock = Recorded.rows(Outcome.of("sql", folder, query, "--format=json")
                        .succeeded()
                        .out())
                .getFirst();
        assertThat(clock.number("offset_ns")).isCloseTo(-50e6, within(100e3));
        assertThat(clock.number("error_ns")).isLessThan(100e3);
    }

    @Test
    void sparksOptionsAreChecked() {
        assertThat(Outcome.of("report", "lines", GLOO, "--engine=spark")
                        .endedWith(2)
                        .err())
                .contains("kernels, ranks, collectives");
        assertThat(Outcome.of("report", "ranks", GLOO, "--engine=spark", "--from=1s")
                        .endedWith(2)
                        .err())
                .contains("--from does not work on Spark");
        assertThat(Outcome.of("sql", GLOO, "SELECT 1", "--master=local")
                        .endedWith(2)
                        .err())
                .contains("Add --engine spark");
    }
}
