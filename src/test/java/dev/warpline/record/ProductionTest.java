package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Spin;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A duty cycle, attaching and the triggers, on PoCL. */
class ProductionTest {
    private static final String SOURCE = Tools.workload("production/loop.c");

    @TempDir
    static Path built;

    private static Path loop;

    private Sandbox sandbox;

    @BeforeAll
    static void build() {
        loop = built.resolve("loop");
        new Sandbox(built)
                .run("gcc", "-O1", "-g", SOURCE, "-lOpenCL", "-pthread", "-o", loop)
                .succeeded();
    }

    @BeforeEach
    void enter(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void aDutyCycleTracesWholeStepsAndScalesToTheRun() {
        Recorded run = recordUntilTraced(400, "--duty", "25%", loop);
        long steps = stepsOf(run);

        assertThat(run.outcome().out())
                .isEqualTo(
                        sandbox.run("sh", "-c", "rm stop; $0 $1", loop, steps).out());
        assertThat(run.outcome().err().replaceAll("\\s+", " "))
                .contains("nothing lost", "a traced step takes", "totals are estimates")
                .contains(String.format(Locale.ROOT, " %,d steps", steps));
        // Windows grow with the run, and each change of length can add or skip one.
        assertThat(run.number("SELECT avg(if(tracing = 'off', 0, 100))::BIGINT FROM clock_steps"))
                .isBetween(12L, 38L);
        assertThat(run.texts("""
                SELECT DISTINCT tracing || ' ' || count(c.call_id) // steps FROM clock_steps s
                LEFT JOIN (SELECT c.* FROM calls c JOIN gpu_ops o USING (call_id) WHERE o.name = 'relax') c
                  ON c.start_ns BETWEEN s.start_ns AND s.end_ns
                WHERE tracing <> 'mixed' GROUP BY step, steps, tracing""")).containsExactlyInAnyOrder("off 0", "first 2", "on 2");
        assertRelaxIsScaled(run);
        assertThat(count(run, "seventh")).isCloseTo(steps / 7.0, withinPercentage(50));
    }

    /** At this duty a window by the time is open when the loop starts, before the clock has chosen its mark. */
    @Test
    void stepsThatAWindowByTheTimeMeetsCountAsTraced() {
        assertRelaxIsScaled(recordUntilTraced(100, "-q", "--duty", "100%", loop));
    }

    /** On a slow machine, a loop of a set length could end before the recorder had chosen its mark. */
    private Recorded recordUntilTraced(long steps, Object... arguments) {
        Recorded run = Recorded.at(sandbox.folder.resolve("job.warpline"));
        Sandbox.Running job =
                sandbox.start(Tools.WARPLINE, "-o", run.trace(), arguments).awaitOutput("looping");
        Sandbox.await(
                () -> run.number("SELECT count(*) FROM clock_steps WHERE tracing = 'on'") >= steps, "traced steps");
        sandbox.write("stop", "");
        return new Recorded(run.trace(), job.finish().succeeded());
    }

    private static long stepsOf(Recorded run) {
        return Long.parseLong(run.outcome().out().split("\\s")[1]);
    }

    /** Only a step in which a window opens or closes can be counted wrongly, and a mixed row has a few of those. */
    private static void assertRelaxIsScaled(Recorded run) {
        long cutSteps = run.number("SELECT sum(least(steps, 4))::BIGINT FROM clock_steps WHERE tracing = 'mixed'");
        long tracedSteps = run.number("SELECT count(*) // 2 FROM gpu_ops WHERE name = 'relax'");
        assertThat(count(run, "relax")).isCloseTo(2 * stepsOf(run), withinPercentage(100.0 * cutSteps / tracedSteps));
    }

    @Test
    void theOutermostModuleMarksPyTorchsSteps() {
        Recorded run = recordUntilTraced(10, "-q", "--duty", "50%", Tools.installed("pytorch/bin/python"), "-c", """
                import os, time, torch
                model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.ReLU())
                print("looping", flush=True)
                steps = 0
                while not os.path.exists("stop"):
                    model(torch.ones(2))
                    time.sleep(0.002)
                    steps += 1
                print(steps)
                """);
        assertThat(run.texts("SELECT mark || ' ' || max(step) FROM clock_steps GROUP BY mark"))
                .containsExactly("Sequential " + stepsOf(run));
    }

    @Test
    void aJobOnStandbyIsRecordedAsOftenAsAskedAndNoMore() {
        Sandbox.Running job = start("--standby");
        long program = job.process()
                .descendants()
                .filter(child -> child.info().command().orElse("").endsWith("loop"))
                .findFirst()
                .orElseThrow()
                .pid();
        Recorded first = attach(job.process().pid(), "first.warpline");
        Recorded second = attach(program, "second.warpline");
        assertThat(Outcome.of("attach", program, "-o", first.trace()).err()).contains("exists already");
        sandbox.write("stop", "");
        assertThat(job.finish().succeeded().out()).contains("steps gave");

        Recorded whole = Recorded.at(sandbox.folder.resolve("job.warpline"));
        assertThat(first.finishedKernels() + second.finishedKernels()).isEqualTo(whole.finishedKernels());
        assertThat(whole.number("SELECT count(*) FROM tracing_spans WHERE traced"))
                .isEqualTo(2);
        assertThat(second.number("SELECT min(start_ns) FROM gpu_ops"))
                .isGreaterThan(first.number("SELECT max(end_ns) FROM gpu_ops"));
        assertThat(second.report("lines")).anyMatch(row -> row.number("launches") == second.finishedKernels());
        assertThat(second.texts("SELECT cause FROM losses")).isEmpty();
    }

    @Test
    void attachingToAnyOtherProcessSaysHowToStartIt() {
        Sandbox.Running other = sandbox.start("sleep", "600");
        Outcome refused = Outcome.of("attach", other.process().pid());
        other.process().destroy();
        other.finish();
        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.err()).contains("is not on standby", "warpline record --standby");
        assertThat(Outcome.of("attach", other.process().pid()).err()).contains("There is no process");
    }

    @Test
    void aSlowSpellIsTracedAndNamed() {
        Sandbox.Running job = start("--trigger", "slow-step");
        Recorded whole = Recorded.at(sandbox.folder.resolve("job.warpline"));
        Sandbox.await(
                () -> whole.number("SELECT coalesce(sum(end_ns - start_ns), 0) FROM clock_steps WHERE tracing = 'off'")
                        > 4e9,
                "the usual pace");
        sandbox.write("slow", "");
        awaitAlert(job, "loop.c:" + Spin.markedLine(SOURCE, "SLOW") + " went from");
        sandbox.write("stop", "");
        assertThat(job.finish().succeeded().err()).contains("Steps slowed down", "The heaviest kernel is relax");

        Recorded caught = Recorded.at(whole.trace().resolve("triggers/slow-step-1.warpline"));
        assertThat(caught.finishedKernels()).isPositive();
        assertThat(caught.number("SELECT min(time_ns) FROM samples"))
                .isLessThan(caught.number("SELECT min(start_ns) FROM gpu_ops") - 1_000_000_000);
        assertThat(whole.texts("SELECT code FROM notices")).contains("slow_step");
    }

    @Test
    void aStallIsReportedWhileTheJobLivesAndItRunsOn() throws IOException {
        Sandbox.Running job = start("--trigger", "stall", "--stall-after", "1s");
        Path hang = sandbox.write("hang", "");
        awaitAlert(job, "waiting for the GPU at loop.c:" + Spin.markedLine(SOURCE, "HANG"));
        sandbox.write("stop", "");
        Files.delete(hang);

        Outcome outcome = job.finish().succeeded();
        assertThat(outcome.out()).contains("steps gave");
        assertThat(outcome.err())
                .contains("stuck was still running", "at loop.c:" + Spin.markedLine(SOURCE, "RELEASE"));
        assertThat(Recorded.at(sandbox.folder.resolve("job.warpline")).texts("SELECT cause FROM losses"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "--duty,    5,    is not a share like 5%",
        "--duty,    101%, at most 100%",
        "--trigger, hang, 'Choose from slow-step, stall'"
    })
    void aWrongValueIsRefused(String flag, String value, String words) {
        Outcome outcome = Outcome.of("config", flag, value);
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.err()).contains(words);
    }

    private Sandbox.Running start(Object... flags) {
        return sandbox.start(Tools.WARPLINE, "-q", "-o", "job.warpline", flags, loop)
                .awaitOutput("looping");
    }

    private Recorded attach(long pid, String name) {
        Path trace = sandbox.folder.resolve(name);
        return new Recorded(
                trace,
                Outcome.of("attach", pid, "-q", "--duration", "500ms", "-o", trace)
                        .succeeded());
    }

    private static void awaitAlert(Sandbox.Running job, String text) {
        Sandbox.await(() -> !job.process().isAlive() || job.err().contains(text), "the alert " + text);
        assertThat(job.err()).contains(text);
    }

    private static double count(Recorded run, String kernel) {
        return run.report("kernels").stream()
                .filter(row -> row.text("name").equals(kernel))
                .mapToDouble(row -> row.number("count"))
                .sum();
    }
}
