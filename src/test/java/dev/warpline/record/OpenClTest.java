package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Spin;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real OpenCL programs on PoCL. */
class OpenClTest {
    private Sandbox sandbox;

    @BeforeEach
    void makeSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void countsClpeaksKernels() {
        Recorded run = sandbox.record("clpeak", "--kernel-latency");
        assertThat(run.finishedKernels()).isEqualTo(20_002);
        assertThat(run.outcome().err())
                .contains("20,002 kernels", "nothing lost")
                .doesNotContain("\033", "Your lines");
    }

    @Test
    void countsClblastsKernels() {
        Recorded run = sandbox.record("-q", "clblast_test_xaxpy", "-q");
        assertThat(run.finishedKernels()).isEqualTo(144);
        assertThat(run.number("SELECT count(*) FROM losses")).isZero();
    }

    @Test
    void fiveQueuesAreFiveStreamsWithTheProgramsOwnTimes() {
        Recorded run = sandbox.record("-q", Tools.PYTHON, Tools.workload("opencl/five_queues.py"));
        assertThat(run.texts("SELECT name || ' ' || (end_ns - start_ns) FROM gpu_ops"))
                .hasSize(15)
                .containsExactlyInAnyOrderElementsOf(run.outcome().out().lines().toList());
        assertThat(run.texts("SELECT string_agg(DISTINCT o.name) || ' ' || out_of_order FROM gpu_ops o"
                        + " JOIN streams USING (process, stream) GROUP BY stream, out_of_order ORDER BY 1"))
                .containsExactly("on_0 false", "on_1 false", "on_2 false", "on_3 false", "on_4 true");
        assertThat(run.report("streams")).hasSize(5);
    }

    @Test
    void recordsEachKindOfCommandUnseenByTheProgram() {
        String script = Tools.workload("opencl/commands.py");
        Recorded run = sandbox.record("-q", Tools.PYTHON, script);
        assertThat(run.outcome().out())
                .isEqualTo(sandbox.run(Tools.PYTHON, script).out())
                .isEqualTo("2 0 -7\n");
        assertThat(run.texts("SELECT concat_ws(' ', c.name, kind, direction, bytes, grid_x, block_x)"
                        + " FROM gpu_ops JOIN calls c USING (call_id) ORDER BY c.start_ns"))
                .containsExactly(
                        "clEnqueueFillBuffer memset 256",
                        "clEnqueueWriteBuffer memcpy HtoD 4096",
                        "clEnqueueNDRangeKernel kernel 16 64",
                        "clEnqueueCopyBuffer memcpy DtoD 2048",
                        "clEnqueueReadBuffer memcpy DtoH 1024",
                        "clEnqueueMapBuffer migration DtoH 512",
                        "clEnqueueUnmapMemObject migration HtoD 512",
                        "clEnqueueWriteImage memcpy HtoA 512",
                        "clEnqueueSVMMemFill memset 128");
        assertThat(run.texts("SELECT a.name || ' after ' || b.name FROM dependencies d JOIN calls a USING (call_id)"
                        + " JOIN calls b ON b.call_id = d.on_call_id WHERE kind = 'wait_list'"))
                .containsExactly("clEnqueueNDRangeKernel after clEnqueueWriteBuffer");
        assertThat(
                        run.number(
                                "SELECT count(*) FROM gpu_ops o JOIN calls c USING (call_id) WHERE queued_ns"
                                        + " BETWEEN c.start_ns AND c.end_ns AND queued_ns <= submitted_ns AND submitted_ns <= o.start_ns"))
                .isEqualTo(9);
        assertThat(run.report("compile")).anyMatch(row -> row.text("name").equals("clBuildProgram"));
    }

    private Recorded underTheToolkitsLoader(String then) {
        Spin.library(sandbox, false);
        sandbox.write("twice.py", """
            import ctypes, subprocess, sys
            spin = ctypes.CDLL("./libspin.so")
            spin.spin_open(), spin.spin_launch(1), spin.spin_launch(1), spin.spin_wait()
            print([line for line in open("/proc/self/maps") if "libOpenCL" in line])
            """ + then);
        return sandbox.with("LD_LIBRARY_PATH", Tools.installed("cuda-opencl/targets/x86_64-linux/lib"))
                .record("-q", Tools.PYTHON, "twice.py");
    }

    @Test
    void recordsUnderTheCudaToolkitsLoaderWhichTakesNoLayers() {
        Recorded run = underTheToolkitsLoader("");
        assertThat(run.outcome().out()).contains("cuda-opencl").doesNotContain("/usr/lib");
        assertThat(run.finishedKernels()).isEqualTo(2);
    }

    @Test
    void findsEveryDriverInTheVariableThatTheToolkitsLoaderSplits() {
        sandbox.with("OCL_ICD_VENDORS", "/none").with("OCL_ICD_FILENAMES", "libnone.so::libpocl.so.2:libother.so");
        assertThat(underTheToolkitsLoader("").finishedKernels()).isEqualTo(2);
    }

    @Test
    void recordsAChildThatInheritsTheSplitVariable() {
        sandbox.with("OCL_ICD_VENDORS", "/none").with("OCL_ICD_FILENAMES", "libpocl.so.2:libother.so");
        Recorded run = underTheToolkitsLoader("sys.argv[1:] or subprocess.run([sys.executable, __file__, 'child'])");
        assertThat(run.finishedKernels()).isEqualTo(4);
    }

    @Test
    void survivesTheProgramClosingItsLoader() {
        Spin.library(sandbox, false);
        Recorded run = sandbox.record("-q", Tools.PYTHON, "-c", """
            import ctypes, _ctypes, time
            spin = ctypes.CDLL("./libspin.so")
            spin.spin_open(), spin.spin_launch(1), spin.spin_wait()
            _ctypes.dlclose(spin._handle)
            time.sleep(0.2)
            """);
        assertThat(run.finishedKernels()).isEqualTo(1);
    }

    @Test
    void childrenShareOneClock() {
        Spin.program(sandbox, "endings");
        Recorded run = sandbox.record("-q", "sh", "-c", "./endings; ./endings exit; true");
        assertThat(run.texts("SELECT exit_status || ': ' || count(*) FROM gpu_ops o JOIN processes p USING (process)"
                        + " WHERE o.start_ns > p.start_ns AND o.end_ns < p.end_ns"
                        + " GROUP BY exit_status ORDER BY min(o.start_ns)"))
                .containsExactly("3: 100", "4: 100");
    }
}
