package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.warpline.store.Folders;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Spin;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the CPU was doing, with or without a GPU. */
class SamplesTest {
    private Sandbox sandbox;

    @BeforeEach
    void makeSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void tellsRunningFromEachKindOfWaiting() {
        sandbox.write("states.py", """
            import ctypes, os, subprocess, threading, time, zlib
            def compress(): zlib.compress(os.urandom(8 << 20), 9)
            def sleep(): time.sleep(0.3)
            def lock(): threading.Event().wait(0.3)
            def read(pipe): os.read(pipe, 1)
            def child(pid): os.waitpid(pid, 0)
            def want_gil():
                entered.set()
                while True: time.sleep(0.02)
            compress(), sleep(), lock()
            read(subprocess.Popen(["sleep", "0.3"], stdout=subprocess.PIPE).stdout.fileno())
            child(os.posix_spawnp("sleep", ["sleep", "0.3"], {}))
            entered = threading.Event()
            threading.Thread(target=want_gil, daemon=True).start()
            entered.wait()
            ctypes.PyDLL(None).usleep(400_000)
            os._exit(0)
            """);
        // How long a thread waits for a core is up to the machine.
        assertThat(sandbox.record("-q", Tools.PYTHON, "states.py").texts("""
            SELECT function || ' ' || arg_max(state, total) FROM (
                SELECT function, state, sum(weight_ns) AS total
                FROM samples JOIN stacks USING (stack_id)
                WHERE NOT library AND function <> '<module>' AND state <> 'runnable' GROUP BY ALL) GROUP BY function"""))
                .contains("compress running", "sleep sleep", "lock lock", "read io", "child child", "want_gil gil");
    }

    @Test
    void waitingForACoreIsNotCpuTime() {
        Recorded run = sandbox.record("-q", Tools.PYTHON, Tools.workload("faults/cpu_contended.py"));
        double used = Double.parseDouble(run.outcome().out());
        Recorded.Row work = run.report("functions").stream()
                .filter(row -> row.text("function").equals("work"))
                .findFirst()
                .orElseThrow();
        assertThat(work.number("cpu_ns")).isCloseTo(used, within(used / 4));
        assertThat(work.number("runnable_ns")).isGreaterThan(used);
        assertThat(Outcome.of("report", "lines", run.trace()).out()).contains("Runnable");
    }

    /** Each keeps its frames in another way. */
    static List<String> pythons() {
        String withShims = Tools.installed("pytorch/bin/python").toString();
        return Stream.concat(Tools.pythons().stream(), Stream.of(Tools.PYTHON, withShims))
                .toList();
    }

    /** As during imports, frames come and go faster than they can be read. */
    @ParameterizedTest
    @MethodSource("pythons")
    void aStackThatChangesWhileItIsReadIsWholeOrCounted(String python) {
        sandbox.write("churn.py", """
            import time
            def leaves(n): yield from map(str, range(n))
            def dive(n): return sorted(range(2), key=lambda _: dive(n - 1)) if n else list(leaves(3))
            def churn():
                while time.thread_time() < 0.7: dive(4)
            churn()
            """);
        Recorded run = sandbox.record("-q", "--sample-rate=2000", python, "churn.py");
        String during = """
            WITH whole AS (SELECT time_ns FROM samples JOIN stacks USING (stack_id) WHERE function = 'churn')
            SELECT count(*) FROM samples
            WHERE time_ns BETWEEN (SELECT min(time_ns) FROM whole) AND (SELECT max(time_ns) FROM whole)""";
        String cut = "SELECT stack_id FROM stacks WHERE function = '[outer frames cut]'";
        String broken = during + " AND time_ns NOT IN (FROM whole)";
        assertThat(run.number(broken)).isLessThanOrEqualTo(run.number(during) / 100);
        assertThat(run.number(broken + " AND stack_id NOT IN (" + cut + ")")).isZero();
    }

    @Test
    void moreThanAThousandPythonThreadsHaveTheirFrames() {
        Recorded run = sandbox.record("-q", Tools.PYTHON, "-c", """
            import threading, time
            def rest(): time.sleep(600)
            threading.stack_size(1 << 18)
            for _ in range(1100): threading.Thread(target=rest, daemon=True).start()
            end = time.thread_time() + 1
            while time.thread_time() < end: pass
            """);
        assertThat(
                        run.number(
                                "SELECT count(DISTINCT thread) FROM samples JOIN stacks USING (stack_id) WHERE function = 'rest'"))
                .isEqualTo(1100);
    }

    @Test
    void keepsTheSourceAndFoldsLibrariesIntoIt() {
        Path script = sandbox.write("slow.py", """
            import fractions
            def add(): return sum(fractions.Fraction(1, 7) for _ in range(200_000))
            add()
            """);
        Recorded run = sandbox.record("-q", Tools.PYTHON, script);
        assertThat(script.toFile().delete()).isTrue();
        Recorded.Row top = run.report("lines").getFirst();
        assertThat(top.text("location")).endsWith("slow.py:2");
        assertThat(top.text("source")).startsWith("def add():");
        assertThat(run.report("lines", "--all-frames"))
                .anyMatch(row -> row.text("file").endsWith("/fractions.py"));
        assertThat(run.report("functions")).anyMatch(row -> row.text("function").equals("add"));
    }

    @Test
    void compilersShowWithTheirCommandAndStatus() {
        sandbox.write("broken.c", "not C");
        assertThat(sandbox.record("-q", "sh", "-c", "gcc -c broken.c; true").report("compile"))
                .anyMatch(row -> row.text("detail").contains("gcc -c broken.c") && row.number("exit_status") == 1);
    }

    @Test
    void compilingThatADriverPutsOffIsFoundFromItsCallOrElseFromSamples() throws IOException {
        sandbox.with("PYOPENCL_NO_CACHE", "1");
        Recorded run = sandbox.record("-q", Tools.PYTHON, Tools.workload("opencl/binaries.py"));
        assertThat(run.texts("SELECT DISTINCT name || ' ' || role FROM calls"))
                .contains(
                        "clBuildProgram compile", "clGetProgramInfo compile", "clCreateProgramWithBinary module_load");
        assertThat(putOffCompiling(run)).containsExactly("build ");
        for (Path part : Folders.list(run.trace().resolve("ranges"), ".parquet")) {
            Files.delete(part);
        }
        assertThat(putOffCompiling(run)).containsExactly("build found from samples");
    }

    private static List<String> putOffCompiling(Recorded run) {
        return run.report("compile").stream()
                .filter(row -> row.text("name").equals("clGetProgramInfo") && row.number("total_ns") > 0)
                .map(row -> row.text("kind") + " " + row.text("detail"))
                .toList();
    }

    @Test
    void theanosColdRunCompilesMoreThanItsWarmOne() {
        sandbox.with(
                        "THEANO_FLAGS",
                        "device=opencl0:0,floatX=float32,blas.ldflags=,gcc.cxxflags=-O0,base_compiledir="
                                + sandbox.folder)
                .with("PATH", Tools.installed("theano/bin") + ":" + System.getenv("PATH"));
        Recorded cold = sandbox.record("-q", "python", Tools.workload("theano_steps.py"));
        Recorded warm = sandbox.record("-q", "python", Tools.workload("theano_steps.py"));
        assertThat(cold.finishedKernels()).isEqualTo(warm.finishedKernels()).isGreaterThanOrEqualTo(10);

        // Theano compiles a few GPU operations anew in every run.
        assertThat(times(cold, "Theano: compiling C")).isGreaterThan(times(warm, "Theano: compiling C"));
        assertThat(times(cold, "Theano miss")).isGreaterThan(times(warm, "Theano miss"));
        assertThat(times(cold, "Theano hit")).isLessThan(times(warm, "Theano hit"));
    }

    private static long times(Recorded run, String name) {
        return run.number("SELECT count(*) FROM ranges WHERE source = 'compile' AND name = '" + name + "'");
    }

    /** WARPLINE_TEST_STRESS_RUNS asks for more runs. */
    @Test
    void stressChangesNothing() {
        Spin.library(sandbox, false);
        String script = Tools.workload("lines/stress.py");
        String alone = sandbox.run(Tools.PYTHON, script).succeeded().out();
        int runs = Integer.parseInt(System.getenv().getOrDefault("WARPLINE_TEST_STRESS_RUNS", "3"));
        for (int i = 0; i < runs; i++) {
            Recorded run = sandbox.record("-q", "--sample-rate", 1000, Tools.PYTHON, script);
            assertThat(run.outcome().out()).isEqualTo(alone);
            assertThat(run.outcome().err()).isEmpty();
            assertThat(run.number("SELECT count(stack_id) FROM gpu_ops")).isEqualTo(12 * 12);
        }
    }

    /** A running thread's frames change while they are read, so a link may hold anything. */
    @ParameterizedTest
    @MethodSource("pythons")
    void aWildLinkBetweenPythonFramesDoesNoHarm(String python) {
        Spin.library(sandbox, false);
        Recorded run = sandbox.record("-q", "--sample-rate=1000", python, "-c", """
            import ctypes, gc, sys, time
            gc.disable()
            spin = ctypes.CDLL("./libspin.so")
            spin.spin_open()
            def launch():
                frame, offset = id(sys._getframe()), 24
                if sys.version_info >= (3, 11):
                    frame = ctypes.c_long.from_address(frame + 24).value
                    offset = 48 if sys.version_info < (3, 12) else 8
                link = ctypes.c_long.from_address(frame + offset)
                caller = link.value
                for wild in -1, -64, 1, frame + 4090, frame - 3, frame, 1 << 47:
                    link.value = wild
                    spin.spin_launch(1)
                    time.sleep(0.03)
                link.value = caller
            launch()
            spin.spin_wait()
            time.sleep(0.03)
            """);
        assertThat(run.number("SELECT count(stack_id) FROM samples")).isPositive();
        assertThat(run.number("SELECT count(stack_id) FROM gpu_ops WHERE kind = 'kernel'"))
                .isEqualTo(7);
        assertThat(run.texts("SELECT cause FROM losses")).contains("cut_sample_stack");
        assertThat(run.texts("SELECT function FROM stacks")).contains("[outer frames cut]");
    }
}
