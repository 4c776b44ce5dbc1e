package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InCodeTest {
    private static final Path HOME = Tools.WARPLINE.getParent().getParent();
    private static final Path API = HOME.resolve("lib/api");
    private static final String NESTING =
            "SELECT coalesce(p.name || '/', '') || r.name FROM ranges r LEFT JOIN ranges p"
                    + " ON p.range_id = r.parent_id WHERE r.source = 'nvtx' AND r.end_ns IS NOT NULL ORDER BY r.start_ns";

    private Sandbox sandbox;

    @BeforeEach
    void enter(@TempDir Path folder) {
        sandbox = new Sandbox(folder).with("XDG_CONFIG_HOME", folder).with("IPYTHONDIR", folder);
    }

    private Outcome python(Object... arguments) {
        sandbox.with(
                "PYTHONPATH", API.resolve("python") + ":" + Path.of("workloads").toAbsolutePath());
        return sandbox.with("PYTHONDONTWRITEBYTECODE", 1)
                .run(Tools.PYTHON, arguments[0], arguments[arguments.length - 1]);
    }

    @Test
    void recordsTwiceWithNoLauncher() {
        Outcome outcome = python(Tools.workload("in_code/opencl_twice.py")).succeeded();
        String line = "bump(queue, (1,), None, cell)  # recorded";
        assertThat(outcome.out().lines())
                .containsExactly(
                        "[{\"kernels\": 3, \"devices\": 1, \"losses\": 0, \"notices\": 0}] 3 " + line,
                        "[{\"kernels\": 5, \"devices\": 1, \"losses\": 0, \"notices\": 0}] 5 " + line,
                        "total 10 environment kept True");
        assertThat(outcome.err()).isEmpty();
    }

    @Test
    void eachRecordingNamesPyTorchsLayers() {
        sandbox.with("PYTHONPATH", API.resolve("python"));
        Outcome outcome = sandbox.run(Tools.installed("pytorch/bin/python"), "-c", """
                import torch, warpline
                model = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.ReLU())
                for steps in (2, 3):
                    model(torch.ones(4)).sum().backward()
                    with warpline.record(layers=True) as run:
                        for _ in range(steps):
                            model(torch.ones(4)).sum().backward()
                    print([(row["name"], row["calls"]) for row in run.report("layers") if row["calls"]])
                """);
        assertThat(outcome.succeeded().out().lines())
                .containsExactly(
                        "[('Sequential', 2), ('Sequential.0', 2), ('Sequential.1', 2)]",
                        "[('Sequential', 3), ('Sequential.0', 3), ('Sequential.1', 3)]");
    }

    @Test
    void saysWhatToDoWhereRecordingCannotBegin() {
        assertThat(python(Tools.workload("in_code/opencl_twice.py"), "--unprepared")
                        .endedWith(1)
                        .err())
                .contains("WarplineError: OpenCL has already started", "Call warpline.configure() before");
        assertThat(sandbox.folder).isDirectoryNotContaining("glob:**.warpline");
    }

    @Test
    void configureLoadsTheFilesAndBlocksOpenCl() {
        sandbox.write("warpline.toml", "[env]\nA = 'file'\nB = 'file'\n");
        Outcome outcome = python("-c", """
                import os, warpline, blocking
                warpline.configure(launch_blocking=True, env={"B": "code é"})
                print(os.environ["A"], os.environ["B"], os.environ["CUDA_LAUNCH_BLOCKING"], blocking.launches_block())
                warpline.configure()
                print(os.environ["B"])
                for wrong in ({"launch_blocking": False}, {"lanch_blocking": True}):
                    try:
                        warpline.configure(**wrong)
                    except warpline.WarplineError as error:
                        print(error)
                """);
        assertThat(outcome.succeeded().out())
                .startsWith("file code é 1 True\ncode é\nIt is too late to change launch-blocking")
                .contains("Did you mean launch-blocking?");
    }

    /** The driver is a stand-in; workloads/in_code/torch_twice.py does the same on a GPU. */
    @Test
    void configureFailsOnceCudaHasStarted() {
        sandbox.write("cuda.c", "int on; int cuInit(){on=1;return 0;} int cuDeviceGetCount(){return on?0:3;}");
        sandbox.run("gcc", "-shared", "-fPIC", "cuda.c", "-Wl,-soname,libcuda.so.1", "-o", "libcuda.so.1")
                .succeeded();
        Outcome outcome = python("-c", """
                import ctypes, warpline
                driver = ctypes.CDLL("./libcuda.so.1")
                warpline.configure(env={"CUDA_VISIBLE_DEVICES": 1})
                driver.cuInit(0)
                warpline.configure(env={"OTHER": 1})
                print("in time")
                warpline.configure(launch_blocking=True)
                """);
        assertThat(outcome.endedWith(1).out()).isEqualTo("in time\n");
        assertThat(outcome.err()).contains("too late to set CUDA_LAUNCH_BLOCKING=1: CUDA has already started");
    }

    @ParameterizedTest
    @ValueSource(strings = {"python-3.8", "python-3.15"})
    void pythonRangesUnderTheLauncher(String version) {
        sandbox.write("warpline.toml", "[env]\nA = 'file'\n");
        Path script = sandbox.write("ranges.py", """
                import asyncio, os, warpline
                warpline.configure()
                @warpline.range("call")
                def call(x): return x + 1
                @warpline.range("step")
                def steps(): yield 1
                @warpline.range("task")
                async def task(): await asyncio.sleep(0)
                async def both(): await asyncio.gather(task(), task())
                with warpline.range("before"): pass
                warpline.start()
                with warpline.record(), warpline.range("outer é"):
                    print(call(1), list(steps()), call.__name__, os.environ["A"])
                asyncio.run(both())
                warpline.stop()
                with warpline.range("after"): pass
                """);
        Recorded run = sandbox.record(
                "-q",
                "--env",
                "A=flag",
                "--profile-from-start",
                "off",
                Tools.installed(version + "/bin/python"),
                script);
        assertThat(run.outcome().out()).isEqualTo("2 [1] call flag\n");
        assertThat(run.texts(NESTING))
                .containsExactly(
                        "warpline.record",
                        "warpline.record/outer é",
                        "outer é/call",
                        "outer é/step",
                        "outer é/step",
                        "task",
                        "task");
    }

    @Test
    void theCellMagicShowsTheOverview() {
        Outcome outcome = python("-c", """
                from IPython.core.interactiveshell import InteractiveShell
                shell = InteractiveShell.instance(history_load_length=0)
                shell.run_cell("import warpline, blocking").raise_error()
                shell.run_cell("%%warpline sample-rate=200\\nx = blocking.launches_block()\\n6 * 7").raise_error()
                print(shell.user_ns["warpline_run"].sql("SELECT count(end_ns) AS n FROM gpu_ops"))
                """);
        assertThat(outcome.succeeded().out()).contains("GPU busy", "4 kernels", "42", "[{'n': 4}]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"lua5.1", "luajit"})
    void lua(String interpreter) {
        Path script = sandbox.write("ranges.lua", """
                local warpline = require("warpline")
                warpline.configure({ launch_blocking = true, env = { A = "it's" } })
                print(warpline.range("outer", warpline.range, "inner", os.getenv, "A"), os.getenv("CUDA_LAUNCH_BLOCKING"))
                print(pcall(warpline.range, "failed", error, "why", 0))
                print(select(2, pcall(warpline.configure, { stcks = true })):match("Did you mean %a+"))
                """);
        checkBothWays(
                "it's\t1\nfalse\twhy\nDid you mean stacks\n",
                List.of("outer", "outer/inner", "failed"),
                interpreter,
                script);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc -std=c99 -xc", "g++ -std=c++11 -xc++"})
    void theCHeader(String compiler) {
        sandbox.write("ranges.c", """
                #include "warpline.h"
                int main(void) {
                    const char *settings[] = {"env.A=it's $HOME", "launch-blocking=true", NULL};
                    int status = warpline_configure(settings);
                    warpline_range_push("outer");
                #ifdef __cplusplus
                    { warpline::range inner("inner"); }
                #else
                    warpline_range_push("inner");
                    warpline_range_pop();
                #endif
                    warpline_range_pop();
                    printf("%d %s %s\\n", status, getenv("A"), getenv("CUDA_LAUNCH_BLOCKING"));
                    return 0;
                }
                """);
        sandbox.run("sh", "-c", compiler + " -Wall -Wextra -pedantic -Werror -I\"$0\" ranges.c -ldl", API.resolve("c"))
                .succeeded();
        sandbox.with("WARPLINE_HOME", HOME);
        checkBothWays("0 it's $HOME 1\n", List.of("outer", "outer/inner"), "./a.out");
    }

    @Test
    void java() {
        sandbox.write("Ranges.java", """
                import dev.warpline.api.Warpline;
                void main() {
                    Warpline.configure("launch-blocking=true");
                    try (var _ = Warpline.range("outer 😀"); var _ = Warpline.range("inner")) {
                        Warpline.configure("stcks=true");
                    } catch (IllegalStateException e) {
                        IO.println(e.getMessage().endsWith("Did you mean stacks?"));
                    }
                }
                """);
        Path tools = Path.of(System.getProperty("java.home"), "bin");
        String classes = API.resolve("warpline-api.jar") + ":.";
        sandbox.run(tools.resolve("javac"), "-cp", classes, "Ranges.java").succeeded();
        checkBothWays("true\n", List.of("outer 😀", "outer 😀/inner"), tools.resolve("java"), "-cp", classes, "Ranges");
    }

    private void checkBothWays(String output, List<String> ranges, Object... command) {
        Recorded run = sandbox.record("-q", command);
        assertThat(run.outcome().out()).isEqualTo(output);
        assertThat(run.texts(NESTING)).isEqualTo(ranges);
        sandbox.with("LUA_PATH", API.resolve("lua/?.lua"));
        assertThat(sandbox.run(command).succeeded().out()).isEqualTo(output);
    }
}
