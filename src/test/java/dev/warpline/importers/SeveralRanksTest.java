package dev.warpline.importers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ranks that were merged into one file, and folders that hold less or more than a job. */
class SeveralRanksTest {
    private static final String OWNERS = """
            SELECT o.name, p.rank, count(*), max(o.start_ns - c.start_ns) // 1000
            FROM gpu_ops o JOIN calls c USING (process, call_id) JOIN processes p USING (process)
            GROUP BY ALL ORDER BY 1""";
    private static final String LOSSES = "SELECT count || ' ' || cause FROM losses ORDER BY cause";

    @TempDir
    Path folder;

    @TempDir
    Path cache;

    /** Its kernels are late, so that the other rank's call with their id is the one just before them. */
    private static String merged() throws IOException {
        return Read.text("kineto-merged-ranks.json").replaceAll("(decode_rank0.*?\"ts\": \\d+)020", "$1400");
    }

    private static String sortedByTime(String trace) {
        List<String> lines = trace.lines().toList();
        Stream<String> events = lines.stream()
                .skip(1)
                .map(line -> line.substring(0, line.indexOf("}}") + 2))
                .sorted(Comparator.comparing(line -> line.substring(line.indexOf("\"ts\""))));
        return lines.getFirst() + String.join(",", events.toList()) + "]}";
    }

    private Imported imported(String text) throws IOException {
        return new Imported(Files.writeString(Files.createTempFile(folder, "merged", ".json"), text), cache);
    }

    @Test
    void eachKernelGoesToItsOwnRank() throws IOException {
        List<UnaryOperator<String>> mergers = List.of(
                SeveralRanksTest::sortedByTime,
                text -> sortedByTime(text.replaceAll("\\[TP0(\\d)] ", "[TP0$1-DP00] ")),
                text -> sortedByTime(text.replaceAll("\\[TP0(\\d)] (\\d+)", "$2_rank$1")),
                text -> sortedByTime(text.replaceAll("\"\\[TP0(\\d)] \\d+\"", "$1")),
                text -> text.replaceAll("\"\\[TP0\\d] (\\d+)\"", "$1"),
                text -> text.replaceAll("\"\\[TP0\\d] (\\d{3})\"", "$1").replaceAll("\"\\[TP0\\d] \\d\"", "0"));
        for (UnaryOperator<String> merger : mergers) {
            try (Imported trace = imported(merger.apply(merged()))) {
                assertThat(trace.rows(OWNERS))
                        .as("merger %d", mergers.indexOf(merger))
                        .containsExactly("decode_rank0|0|4|400", "decode_rank1|1|4|20");
                assertThat(trace.rows(LOSSES)).containsExactly("2 merged_ranks");
            }
        }
    }

    @Test
    void labelsGiveRanksTheirNumbers() throws IOException {
        try (Imported trace = imported(merged().replace("[TP00]", "[TP06]"))) {
            assertThat(trace.rows("SELECT pid, rank FROM processes ORDER BY pid"))
                    .containsExactly("410|6", "411|1");
        }
    }

    @Test
    void whereNothingTellsRanksApartThatIsSaid() throws IOException {
        try (Imported trace = imported(sortedByTime(merged().replaceAll("\"\\[TP0\\d] (\\d+)\"", "$1")))) {
            assertThat(trace.rows(LOSSES)).contains("8 shared_correlation");
        }
    }

    @Test
    void aFileThatMayBeARanksIsALossAndAReadmeIsNot() throws IOException {
        Files.copy(Read.FIXTURES.resolve("kineto.json"), folder.resolve("rank-0.json"));
        Files.writeString(folder.resolve("README.md"), "Two steps.");
        Files.createDirectory(folder.resolve("old"));
        Files.createFile(folder.resolve("rank-1.json"));
        Files.writeString(folder.resolve("rank-2.json.zst"), "packed");
        try (Imported trace = new Imported(folder, cache)) {
            assertThat(trace.rows(LOSSES)).containsExactly("2 unread_file");
            assertThat(trace.one("SELECT detail FROM losses")).endsWith("(first: rank-1.json)");
            assertThat(trace.one("SELECT message FROM notices")).endsWith("README.md and 1 more.");
        }
    }

    @Test
    void aFileBesideItsOwnCopyIsSaidToCountTwice() throws IOException {
        Files.copy(Read.FIXTURES.resolve("kineto.json"), folder.resolve("trace.json"));
        Files.write(folder.resolve("trace.json.gz"), Read.gzip(Files.readAllBytes(folder.resolve("trace.json"))));
        try (Imported trace = new Imported(folder, cache)) {
            assertThat(trace.rows(LOSSES)).containsExactly("1 repeated_process");
        }
    }
}
