package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The signal by which the sampler takes native stacks never reaches or hurts the program. */
class InterruptsTest {
    private static final String BURNING =
            "SELECT count(*) FROM samples JOIN stacks USING (stack_id) WHERE function LIKE 'burn%'";

    private static Sandbox sandbox;

    @BeforeAll
    static void build(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
        for (String name : List.of("smallstack", "lateurg", "manythreads")) {
            String source = Tools.workload("faults/" + name + ".c");
            sandbox.run("gcc", "-O1", "-g", "-D_GNU_SOURCE", "-pthread", "-Wl,-z,now", source, "-o", name)
                    .succeeded();
        }
    }

    private static Recorded sameAsAlone(String program, String kind) {
        Recorded run = sandbox.record("-q", "--sample-rate=1000", program, kind);
        assertThat(run.outcome().out())
                .isEqualTo(sandbox.run(program, kind).succeeded().out());
        return run;
    }

    @ParameterizedTest
    @ValueSource(strings = {"main", "thread", "coroutine", "handler", "removed"})
    void aFullStackIsSampledAndUnharmed(String kind) {
        assertThat(sameAsAlone("./smallstack", kind).number(BURNING)).isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"c11", "tiny"})
    void aThreadWithNoSafeStackIsLeftAloneAndCounted(String kind) {
        Recorded run = sameAsAlone("./smallstack", kind);
        assertThat(run.texts("SELECT cause FROM losses")).containsExactly("no_sample_stack");
    }

    @ParameterizedTest
    @ValueSource(strings = {"signal", "sigaction", "sigwait", "signalfd", "ppoll", "sigpending"})
    void aProgramThatStartsToListenHearsNothing(String way) {
        Recorded run = sandbox.record("-q", "--sample-rate=1000", "./lateurg", way);
        assertThat(run.outcome().out()).isEqualTo("stray SIGURG: 0\n");
        assertThat(run.number(BURNING)).isPositive();
    }

    @Test
    void nothingIsPendingAfterExec() {
        Recorded run = sandbox.record("-q", "--sample-rate=1000", "sh", "-c", "exec ./lateurg exec $(seq 20)");
        assertThat(run.outcome().out()).isEqualTo("stray SIGURG: 0\n");
    }

    /** A sanitizer wraps the same functions as the agent, before it if it is linked in and else after it. */
    @ParameterizedTest
    @CsvSource({"clang-15 -fsanitize=thread, false", "gcc -fsanitize=thread, false", "gcc -fsanitize=address, true"})
    void aSanitizedProgramIsSampledOrToldOf(String compiler, boolean sampled) {
        sandbox.run("sh", "-c", compiler + " -g -pthread $0 -o sanitized", Tools.workload("faults/manythreads.c"))
                .succeeded();
        // Sanitizers can't place their shadow memory under the widest address randomisation.
        Recorded run = sandbox.record("-q", "setarch", "-R", "./sanitized");
        run.outcome().succeeded();
        assertThat(run.number(BURNING) > 0).isEqualTo(sampled);
        assertThat(run.number("SELECT count(*) FROM losses WHERE cause = 'no_threads'"))
                .isEqualTo(sampled ? 0 : 1);
    }

    @Test
    void everyOneOfThousandsOfThreadsIsSampled() {
        Recorded run = sandbox.record("-q", "./manythreads", 2100);
        assertThat(run.number("SELECT count(DISTINCT thread) FROM samples")).isEqualTo(2102);
        assertThat(run.number(BURNING)).isPositive();
    }
}
