package dev.warpline.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.advice.Finding;
import dev.warpline.analysis.advice.Findings;
import dev.warpline.analysis.advice.Fix;
import dev.warpline.analysis.advice.Framework;
import dev.warpline.analysis.graph.Site;
import dev.warpline.report.output.Sentence;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WordsTest {
    private static Recommendation stored(Fix fix, Framework framework, Map<String, Object> evidence) {
        Finding.Place place = new Finding.Place(new Site("/a/train.py", 7, null, null), framework, new Span(0, 1));
        return new Recommendation(Findings.of(new Finding(place, evidence, fix, new Finding.Saving(2, 1, 3)))
                .finding());
    }

    @ParameterizedTest
    @EnumSource
    void everyFixHasWordsInEveryFramework(Fix fix) {
        for (Framework framework : Framework.values()) {
            Recommendation words = stored(fix, framework, Map.of());
            assertThat(new String[] {words.headline(), words.evidence(), words.fix()})
                    .allSatisfy(text -> assertThat(text).endsWith(".").doesNotContain("{", "[", "|"));
        }
    }

    @Test
    void aFrameworkFallsBackOnItsBaseAndAFixOnItsKind() {
        Recommendation words = stored(Fix.WAIT_ONCE, Framework.PYOPENCL, Map.of("times", 1));
        assertThat(words.fix()).contains("a queue keeps");
        assertThat(words.headline()).isEqualTo("train.py:7 waits for the GPU 1 time.");
    }

    @Test
    void aStepThatIsNotTheSummarysIsExplained() {
        Map<String, Object> longer = Map.of("mean_step_ns", 56_500_000, "step_ns", 61_800_000);
        assertThat(stored(Fix.PREFETCH_INPUT, Framework.PYTORCH, longer).evidence())
                .contains("56.5 ms here, and 61.8 ms once");
        assertThat(stored(Fix.COLLECT_LESS, Framework.PYTORCH, longer).evidence())
                .contains("61.8 ms is the mean with the rare slow");
        Map<String, Object> same = Map.of("mean_step_ns", 56_500_000, "step_ns", 56_510_000);
        assertThat(stored(Fix.PREFETCH_INPUT, Framework.PYTORCH, same).whyStepIsLonger())
                .isEmpty();
    }

    @Test
    void namesFromATraceStayText() {
        String name = "a[{time_ns}|$1]\\\"";
        assertThat(stored(Fix.WAIT_ONCE, Framework.CUDA, Map.of("call", name, "time_ns", 5, "other_lines", name))
                        .evidence())
                .startsWith(name + " held the host for 5 ns")
                .endsWith("That includes " + name + ".");
    }

    @Test
    void aSentenceTakesTheFirstChoiceWhoseFactsAreThere() {
        String template = "[no stack] took[ {n copy|copies} on {host}| {n copy|copies}|{late ?} too long].";
        assertThat(Sentence.of(template, Map.of("n", 2, "host", "a")::get)).isEqualTo("[no stack] took 2 copies on a.");
        assertThat(Sentence.of(template, Map.of("n", 1, "host", "")::get)).isEqualTo("[no stack] took 1 copy.");
        assertThat(Sentence.of(template, Map.of("n", 0, "late", true)::get)).isEqualTo("[no stack] took too long.");
        assertThat(Sentence.of(template, Map.of("late", false)::get)).isEqualTo("[no stack] took.");
    }

    @Test
    void aLossOfOneIsInTheSingular() {
        String stored = "processes were not recorded, nor any that they started: no room.";
        assertThat(new Diagnostics.Loss("no_capture", 1, stored).sentence())
                .isEqualTo("1 process was not recorded, nor any that it started: no room.");
        assertThat(new Diagnostics.Loss("no_capture", 1200, stored).sentence()).isEqualTo("1,200 " + stored);
    }
}
