package dev.warpline.ranks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.capture.Recovery;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Progress;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Spin;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Four real ranks of Open MPI, each with a kernel on PoCL. */
class MpiTest {
    private static final String SOURCE = Tools.workload("ranks/steps.c");
    private static final Object[] MPIRUN = {
        "mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "-n", 4
    };

    @TempDir
    static Path folder;

    private static Sandbox sandbox;

    @BeforeAll
    static void build() {
        sandbox = new Sandbox(folder).with("POCL_MAX_PTHREAD_COUNT", 1);
        Spin.library(sandbox, false);
        // A rank that waits would keep a core busy by yielding it.
        Path nap = sandbox.write("nap.c", "#include <unistd.h>\nint sched_yield(void) { return usleep(500); }");
        sandbox.run("mpicc", "-O2", "-g", SOURCE, nap, "-L.", "-lspin", "-Wl,-rpath,$ORIGIN", "-o", "steps")
                .succeeded();
    }

    @Test
    void aRecorderOnEachRankGivesOneTraceThatNamesTheSlowLine() {
        Outcome outcome = sandbox.run(MPIRUN, Tools.WARPLINE, "-q", "-o", "late.warpline", "./steps", "late", 2)
                .succeeded();
        Recorded job = Recorded.at(folder.resolve("late.warpline"));

        assertThat(outcome.out()).isEqualTo("sum 6\n");
        assertThat(job.texts("SELECT rank || ' ' || count(o.end_ns) FROM gpu_ops o JOIN processes USING (process)"
                        + " WHERE kind = 'kernel' GROUP BY rank ORDER BY rank"))
                .containsExactly("0 9", "1 9", "2 9", "3 9");
        assertThat(job.report("ranks")).extracting(row -> row.text("verdict")).containsExactly("", "", "straggler", "");
        assertThat(job.report("collectives").stream().skip(1))
                .extracting(row -> row.text("operation") + " " + row.text("bytes") + " " + row.text("state"))
                .hasSize(8)
                .containsOnly("all_reduce 8192 matched");
        assertThat(job.report("advice"))
                .filteredOn(row -> row.text("kind").equals("straggler"))
                .extracting(row -> row.text("finding"))
                .containsExactly(
                        "steps.c:" + Spin.markedLine(SOURCE, "LATE") + " makes rank 2 hold up the other ranks.");
    }

    @Test
    void nullHandlesRaiseOnlyTheErrorsThatTheyRaiseUnrecorded() {
        sandbox.run("mpicc", Tools.workload("faults/mpi_null_handles.c"), "-o", "null")
                .succeeded();
        assertThat(sandbox.warpline("-q", "-o", "null.warpline", MPIRUN, "./null")
                        .succeeded()
                        .out())
                .isEqualTo("2 1 1\n".repeat(4));
    }

    @Test
    void aStallNamesTheMissingRankWhileTheJobLives() {
        Sandbox.Running job = sandbox.start(
                MPIRUN,
                Tools.WARPLINE,
                "-q",
                "-o",
                "stall.warpline",
                "--duty",
                "1%",
                "--trigger",
                "stall",
                "--stall-after",
                "2s",
                "./steps",
                "hang",
                1);
        String stack = "Rank 1, thread \\d+ is sleeping at steps.c:" + Spin.markedLine(SOURCE, "HANG");
        Sandbox.await(
                () -> !job.process().isAlive() || job.err().matches("(?s).*" + stack + ".*Its trace.*"), "the report");
        assertThat(job.process().isAlive()).isTrue();
        job.process()
                .descendants()
                .filter(child -> child.info().command().orElse("").endsWith("/steps"))
                .forEach(ProcessHandle::destroy);

        assertThat(job.finish().err()).containsPattern(stack).contains("Rank 1 never entered all_reduce #7");
    }

    @Test
    void aKilledRankSpoilsNothing() {
        assertThat(sandbox.run(MPIRUN, Tools.WARPLINE, "-q", "-o", "each.warpline", "./steps", "die", 1)
                        .status())
                .isNotZero();
        // mpirun does not wait for the recorders.
        TraceFolder trace = TraceFolder.open(folder.resolve("each.warpline"));
        Sandbox.await(() -> Recovery.finish(trace, Progress.NONE).isEmpty(), "the recorders");
        assertRankOneIsMissing(trace.path());
    }

    @Test
    void oneRecorderAroundMpirunSeesTheSame() {
        Outcome outcome = sandbox.warpline("-o", "around.warpline", MPIRUN, "./steps", "die", 1)
                .endedWith(137);
        assertThat(outcome.err()).contains("Rank 1 never entered");
        assertRankOneIsMissing(folder.resolve("around.warpline"));
    }

    /** Python loads MPI privately, and these calls leave some of their arguments unset. */
    @Test
    void callsOfAPrivateLibraryPassUnchanged() {
        Path script = sandbox.write("split.py", """
                from array import array
                from mpi4py import MPI
                world = MPI.COMM_WORLD
                half = world.Split(world.rank % 2)
                sums, every = array("i", [world.rank]), array("i", [world.rank] * 4)
                half.Allreduce(MPI.IN_PLACE, sums)
                world.Allgather(MPI.IN_PLACE, every)
                world.Gather(MPI.IN_PLACE if world.rank == 0 else sums, every if world.rank == 0 else None)
                if world.rank == 0:
                    print(list(every))
                """);
        Recorded job = sandbox.record("-q", MPIRUN, Tools.PYTHON, script);

        assertThat(job.outcome().out()).isEqualTo("[0, 4, 2, 4]\n");
        assertThat(job.report("collectives"))
                .extracting(row -> row.text("operation") + " " + row.text("communicator") + " " + row.text("bytes"))
                .containsExactlyInAnyOrder(
                        "all_reduce 0,2 4", "all_reduce 1,3 4", "all_gather 0-3 16", "gather 0-3 16");
    }

    private static void assertRankOneIsMissing(Path trace) {
        Recorded job = Recorded.at(trace);
        assertThat(job.number("SELECT count(*) FROM gpu_ops JOIN processes USING (process) WHERE rank = 1"))
                .isEqualTo(7);
        assertThat(job.report("ranks"))
                .extracting(row -> row.text("verdict").equals("missing"))
                .containsExactly(false, true, false, false);
        assertThat(Outcome.of("report", "collectives", trace).succeeded().err())
                .contains("Rank 1 never entered all_reduce #7 of communicator 0-3 (steps.c:"
                        + Spin.markedLine(SOURCE, "SUM") + "), where ranks 0, 2-3 waited. Rank 1 was last seen at");
    }
}
