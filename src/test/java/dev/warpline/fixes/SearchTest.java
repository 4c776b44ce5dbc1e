package dev.warpline.fixes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.analysis.advice.Candidate;
import dev.warpline.store.Database;
import dev.warpline.store.SqlFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The decisions, on made-up measurements. */
class SearchTest {
    @AutoClose
    private static final Database ENGINE = new Database();

    private final List<String> runs = new ArrayList<>();
    private int mostRuns = 100;

    private static Facts facts(Object... pairs) {
        Map<String, Double> numbers = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            numbers.put((String) pairs[i], ((Number) pairs[i + 1]).doubleValue());
        }
        return new Facts(numbers, Map.of());
    }

    private static Trial steps(double milliseconds, Facts facts) {
        long[] ends = LongStream.range(0, 31)
                .map(step -> Math.round(step * milliseconds * 1e6))
                .toArray();
        return new Trial.Measured(Timing.of(ends), 0, facts);
    }

    /** @param program how it does with the candidates of these keys */
    private Search.Findings search(Facts recorded, List<Candidate> candidates, Function<Set<String>, Trial> program) {
        Trials trials = new Trials() {
            @Override
            public Trial run(List<Candidate> changes) {
                runs.add(Result.name(changes));
                return program.apply(changes.stream().map(Candidate::key).collect(Collectors.toSet()));
            }

            @Override
            public boolean hasTimeFor(int more) {
                return runs.size() + more <= mostRuns;
            }
        };
        return new Search(trials, recorded, ENGINE).run(candidates);
    }

    private Search.Findings search(Function<Set<String>, Trial> program, String... names) {
        return search(facts(), Stream.of(names).map(Candidate::ofVariable).toList(), program);
    }

    private static Map<String, Verdict> verdicts(Search.Findings findings) {
        return findings.tried().stream()
                .collect(Collectors.toMap(result -> Result.name(result.changes()), Result::verdict));
    }

    @Test
    void aWinnerWithUnevenStepsIsTimedTwice() {
        long[] slowAtFirst = LongStream.range(0, 31)
                .map(step -> 1_000_000 * (30 * step + 20 * Math.min(step, 15)))
                .toArray();
        Search.Findings findings = search(
                on -> on.isEmpty()
                        ? steps(80, facts())
                        : runs.size() == 2
                                ? new Trial.Measured(Timing.of(slowAtFirst), 0, facts())
                                : steps(30, facts()),
                "TILE=64");
        assertThat(runs).containsExactly("as written", "TILE=64", "TILE=64", "as written");
        assertThat(findings.tried().getFirst().timing().stepNs()).isEqualTo(35e6);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 52})
    void pinningIsRejectedAloneAndTakenOnceTheWorkersKeepUp(int starved) {
        Facts recorded = facts(
                "cores",
                16,
                "indexed_loader",
                1,
                "workers",
                2,
                "loader_starts",
                1,
                "input_wait",
                0.7,
                "kernels",
                900,
                "pageable_uploads",
                0.04,
                "pageable_upload_bytes",
                1);
        Search.Findings findings = search(recorded, Search.supported(recorded, ENGINE), on -> {
            boolean pins = on.contains("pin-memory");
            boolean hasWorkers = on.contains("workers");
            return steps(
                    hasWorkers ? (pins ? 41 : 46) : starved,
                    facts("kernels", 9, "workers", hasWorkers ? 12 : 2, "pageable_upload_bytes", pins ? 0 : 1));
        });

        assertThat(verdicts(findings))
                .isEqualTo(Map.of(
                        "12 loader workers",
                        Verdict.FASTER,
                        "pinned memory",
                        Verdict.NO_GAIN,
                        "12 loader workers + pinned memory",
                        Verdict.FASTER));
        assertThat(findings.best().fix())
                .isEqualTo("DataLoader(..., num_workers=12)\nDataLoader(..., pin_memory=True)");
    }

    @Test
    void aGainWithNoSignInTheTraceIsNotCredited() {
        Facts recorded = facts("torch", 1, "compute_major", 9, "kernels", 900, "plain_float32", 0.8);
        Search.Findings findings =
                search(recorded, Search.supported(recorded, ENGINE), on -> steps(on.isEmpty() ? 80 : 40, recorded));

        assertThat(verdicts(findings)).isEqualTo(Map.of("TF32", Verdict.NOT_APPLIED));
        assertThat(findings.best()).isEqualTo(findings.baseline());
    }

    @Test
    void onlyTheBestOfAGroupIsCombinedAndFailuresStopNothing() {
        Search.Findings findings = search(
                on -> on.contains("H=1")
                        ? new Trial.Failed(Verdict.HUNG, "")
                        : steps(
                                100
                                        - (on.contains("A=1") ? 20 : 0)
                                        - (on.contains("A=2") ? 30 : 0)
                                        - (on.contains("B=1") ? 10 : 0)
                                        - (on.contains("N=1") || on.contains("D=1") ? 90 : 0)
                                        + (on.contains("S=1") ? 9 : 0),
                                facts(
                                        "loss",
                                        on.contains("N=1")
                                                ? Double.NaN
                                                : on.contains("D=1") ? 3 : on.contains("B=1") ? 2.02 : 2)),
                "H=1",
                "A=1",
                "A=2",
                "B=1",
                "N=1",
                "D=1",
                "S=1");

        assertThat(verdicts(findings))
                .containsEntry("H=1", Verdict.HUNG)
                .containsEntry("N=1", Verdict.DIVERGED)
                .containsEntry("D=1", Verdict.DIVERGED)
                .containsEntry("S=1", Verdict.SLOWER);
        assertThat(Result.name(findings.best().changes())).isEqualTo("A=2 + B=1");
        assertThat(findings.best().resultDifference()).isBetween(0.0099, 0.0101);
    }

    @Test
    void winnersThatClashAreAddedOneByOne() {
        Search.Findings findings = search(
                on -> on.containsAll(Set.of("A=1", "B=1"))
                        ? new Trial.Failed(Verdict.OUT_OF_MEMORY, "")
                        : steps(
                                100
                                        - (on.contains("A=1") ? 30 : 0)
                                        - (on.contains("B=1") ? 20 : 0)
                                        - (on.contains("C=1") ? 10 : 0),
                                facts()),
                "C=1",
                "B=1",
                "A=1");

        assertThat(Result.name(findings.best().changes())).isEqualTo("A=1 + C=1");
    }

    @Test
    void aGainWithinWhatEqualRunsDifferByIsNone() {
        Search.Findings findings = search(on -> steps(runs.size() == 1 ? 100 : 88, facts()), "A=1");

        assertThat(verdicts(findings)).containsEntry("A=1", Verdict.NO_GAIN);
        assertThat(findings.baseline().timing().noiseNs()).isEqualTo(12e6);
    }

    @Test
    void aNarrowWinOverAnUnevenBaselineIsNotOfferedBesideTheBest() {
        Map<String, Integer> times = Map.of("A=1", 40, "A=2", 60, "A=3", 78);
        Search.Findings findings = search(
                on -> steps(on.isEmpty() ? (runs.size() == 1 ? 100 : 88) : times.get(runs.getLast()), facts()),
                "A=1",
                "A=2",
                "A=3");

        assertThat(findings.otherWinners()).extracting(Candidate::key).containsExactly("A=2");
    }

    @Test
    void theBudgetKeepsRoomForTheCombination() {
        mostRuns = 5;
        Search.Findings findings = search(on -> steps(100 - 10 * on.size(), facts()), "A=1", "B=1", "C=1");

        assertThat(runs).containsExactly("as written", "A=1", "B=1", "as written", "A=1 + B=1");
        assertThat(verdicts(findings)).containsEntry("C=1", Verdict.OUT_OF_TIME);
    }

    /** A misspelt fact would be 0, and a misspelt switch would do nothing, in silence. */
    @Test
    void everyCandidateNamesFactsAndSwitchesThatExist() throws IOException {
        StringBuilder sources = new StringBuilder("cores=");
        for (String hook : List.of("torch_steps", "jax_steps")) {
            sources.append(Files.readString(Path.of("hooks/python/warpline_fixes", hook + ".py")));
        }
        sources.append(SqlFiles.read(Facts.class, "work")).append(SqlFiles.read(Facts.class, "waits"));
        String switches = Files.readString(Path.of("hooks/python/warpline_fixes/torch_switches.py"));
        for (Candidate raw : Candidate.BUILT_IN) {
            Candidate candidate = raw.with("value", 1);
            for (String expression : List.of(candidate.when(), candidate.value(), candidate.applied())) {
                assertThat(facts().evaluate(expression, facts(), ENGINE)).isNotNegative();
                Facts.NAME
                        .matcher(expression)
                        .results()
                        .forEach(name -> assertThat(sources)
                                .as(candidate.key())
                                .containsPattern("AS " + name.group(2) + "\\b|\\b" + name.group(2) + "[=\"]"));
            }
            if (!candidate.switches().isEmpty()) {
                assertThat(switches).contains('"' + candidate.switches().split("=", 2)[0] + "\" in switches");
            }
        }
    }
}
