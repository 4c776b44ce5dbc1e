package dev.warpline.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordedLayersTest {
    private static final String KERNEL_TIME = "SELECT sum(end_ns - start_ns) FROM gpu_ops WHERE kind = 'kernel'";

    private Sandbox sandbox;

    @BeforeEach
    void makeSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder).with("OMP_NUM_THREADS", 1);
    }

    @Test
    void pytorchModulesGetQualifiedNamesAndTheProgramNoticesNothing() {
        Path python = Tools.installed("pytorch/bin/python");
        String program = Tools.workload("layers/torch_network.py");
        Sandbox.Running bare = sandbox.start(python, program);
        Recorded run = sandbox.record("-q", "--layers", python, program);
        // Its output has its loss, a traceback's frames, a pickle's size and torch.compile's counters.
        assertThat(run.outcome().out())
                .contains("unique_graphs")
                .isEqualTo(bare.finish().succeeded().out());

        Layers layers = Layers.of(run.report("layers"));
        assertThat(layers.byName().keySet())
                .startsWith("Net", "Net.stem", "Net.stem.0", "Net.stem.1", "Net.blocks", "Net.blocks.0")
                .contains("Net.blocks.1.(Tanh)", "Sequential")
                .noneMatch(name -> name.contains("_orig_mod"));
        assertThat(layers.get("Net.stem.0").text("type")).isEqualTo("Conv2d");
        assertThat(layers.get("Net.stem.0").text("output_shape")).isEqualTo("8x2x4x4");
        assertThat(layers.number("Net.head", "output_bytes")).isEqualTo(8 * 10 * 4);
        assertThat(layers.number("Net.act", "calls")).isEqualTo(9);
        assertThat(layers.number("Net.blocks", "parameters")).isEqualTo(32 * 32 + 2 * 32);
        assertThat(layers.number("Net.frozen", "backward_cpu_ns")).isZero();
        assertThat(run.texts("SELECT name FROM ranges WHERE domain = 'backward' ORDER BY start_ns"))
                .startsWith("Net.head", "Net.recomputed", "Net.act", "Net.blocks.1", "Net.blocks.1.(Tanh)")
                .containsSubsequence("Net.blocks.1.linear", "Net.blocks.0.linear", "Net.stem.1", "Net.stem.0");
        assertThat(run.number("SELECT count(*) FROM losses")).isZero();
    }

    @Test
    void theanoNodesOnPoclAddUpToTheKernelTime() {
        sandbox.with(
                "THEANO_FLAGS",
                "device=opencl0:0,floatX=float32,blas.ldflags=,gcc.cxxflags=-O0,base_compiledir=" + sandbox.folder);
        Recorded run = graph("theano");
        Layers layers = Layers.of(run.report("layers"));
        assertThat(layers.number("step", "kernel_ns")).isPositive().isEqualTo(run.number(KERNEL_TIME));
        assertThat(layers.number("step", "self_kernel_ns")).isZero();
        assertNode(layers, "GpuElemwise", "hidden", 5);
        assertNode(layers, "GpuReduce", "total", 5);

        assertThat(run.report("operators"))
                .filteredOn(row -> row.text("operator").startsWith("GpuReduce"))
                .singleElement()
                .satisfies(sum -> assertThat(sum.cells())
                        .containsEntry("shapes", "[[256, 256], [256]]")
                        .containsEntry("calls", "5")
                        .containsEntry("bytes", String.valueOf(5 * 4 * (256 * 256 + 256)))
                        .containsEntry("estimated", "false"));
        assertThat(
                        run.texts(
                                "SELECT shapes_source FROM gpu_ops JOIN operators o USING (operator_id) WHERE o.name LIKE 'GpuReduce%' ORDER BY start_ns"))
                .startsWith("measured", "learnt");
        assertThat(run.number(
                        "SELECT count(*) FROM gpu_ops ANTI JOIN operators USING (operator_id) WHERE kind = 'kernel'"))
                .isZero();
    }

    @Test
    void pytensorNodesHaveTheirLines() {
        sandbox.with("PYTENSOR_FLAGS", "linker=vm,cxx=,base_compiledir=" + sandbox.folder);
        Layers layers = Layers.of(graph("pytensor").report("layers"));
        assertNode(layers, "Sum", "total", 0);
        assertThat(layers.number("step", "calls")).isEqualTo(6);
    }

    private Recorded graph(String environment) {
        Recorded run = sandbox.record(
                "-q",
                "--layers",
                Tools.installed(environment + "/bin/python"),
                Tools.workload("layers/theano_graph.py"));
        assertThat(run.outcome().out()).contains("sum 63179", "refused by a node: True");
        return run;
    }

    private void assertNode(Layers layers, String type, String variable, long launches) {
        String found = sandbox.run("grep", "-n", "built: " + variable, Tools.workload("layers/theano_graph.py"))
                .out();
        assertThat(layers.byName().values())
                .filteredOn(row -> row.text("type").startsWith(type))
                .singleElement()
                .satisfies(node -> {
                    assertThat(node.text("location")).endsWith("theano_graph.py:" + found.split(":", 2)[0]);
                    assertThat(node.number("forward_launches")).isEqualTo((double) launches);
                });
    }

    @Test
    void torch7LaunchesFollowTheirLayersPastAnError() {
        sandbox.run(
                        "gcc",
                        "-shared",
                        "-fPIC",
                        "-I/usr/include/lua5.1",
                        "-o",
                        "libspin.so",
                        Tools.workload("lines/spin.c"),
                        Tools.workload("lines/spin_lua.c"),
                        "-lOpenCL")
                .succeeded();
        sandbox.with("LUA_PATH", Tools.workload("layers/torch7") + "/?.lua");
        String program = Tools.workload("layers/torch7_launches.lua");
        for (String lua : new String[] {"luajit", "lua5.1"}) {
            Recorded run = sandbox.record("-q", "--layers", lua, program);
            Layers layers = Layers.of(run.report("layers"));
            assertThat(layers.number("Sequential.2.1", "forward_launches")).isEqualTo(4 * 2);
            assertThat(layers.number("Sequential.2.2", "forward_launches")).isEqualTo(4 * 3);
            assertThat(layers.number("Sequential.2", "backward_launches")).isEqualTo(4 * 2);
            assertThat(layers.number("Sequential", "calls")).isEqualTo(4);
            assertThat(layers.number("Sequential", "parameters")).isEqualTo(20);
            assertThat(layers.byName().values())
                    .filteredOn(row -> row.text("type").endsWith("UPDATE"))
                    .extracting(row -> row.text("parent") + " " + row.text("forward_launches"))
                    .containsExactly("[outside layers] 4");
            assertThat(layers.sum("self_kernel_ns")).isEqualTo(run.number(KERNEL_TIME));
            // The batch grows in the third of four steps, which shows once that has run.
            assertThat(run.texts("""
                            SELECT concat_ws(' ', o.name, shapes[:7], shapes_source, count(*), sum(starts_operator))
                            FROM gpu_ops JOIN operators o USING (operator_id) JOIN stack_layers USING (stack_id)
                            WHERE layer = 'Sequential.2.2' GROUP BY o.name, shapes, shapes_source ORDER BY min(start_ns) LIMIT 5"""))
                    .containsExactly(
                            "nn.Spin [[2,4], measured 3 1",
                            "nn.Spin:backward [[2,4], measured 1 1",
                            "nn.Spin [[2,4], learnt 6 2",
                            "nn.Spin:backward [[2,4], learnt 2 2",
                            "nn.Spin [[3,4], estimated 3 1");
            assertThat(run.report("operators"))
                    .filteredOn(row -> row.text("operator").equals("nn.Spin"))
                    .allMatch(row -> row.text("estimated").equals("true"));
            assertThat(run.number("SELECT count FROM losses WHERE cause = 'open_layers'"))
                    .isEqualTo(2);
        }
        Recorded plain = sandbox.record("-q", "luajit", program);
        assertThat(plain.number("SELECT count(*) FROM layers")).isZero();
        Outcome report = Outcome.of("report", "layers", plain.trace()).succeeded();
        assertThat(report.out() + report.err()).contains("[outside layers]", "Record with --layers");
    }

    @Test
    void kinetoModuleFramesGiveBothPasses() {
        Path trace = sandbox.folder.resolve("kineto.warpline");
        Outcome.of("convert", "testdata/layers/kineto-2.11-h200.json.gz", trace, "--to", "warpline")
                .succeeded();
        Recorded run = Recorded.at(trace);
        Layers layers = Layers.of(run.report("layers"));
        assertThat(layers.byName().keySet()).startsWith("Sequential_0", "Linear_0", "ReLU_0", "Linear_1");
        assertThat(layers.get("ReLU_0").text("parent")).isEqualTo("Sequential_0");
        assertThat(layers.number("ReLU_0", "backward_gpu_ns"))
                .isEqualTo(run.number("SELECT sum(end_ns - start_ns) FROM gpu_ops WHERE name LIKE '%threshold%'"));
        assertThat(layers.number("Sequential_0", "backward_launches"))
                .isEqualTo(run.number("SELECT count(*) FROM gpu_ops WHERE backward AND kind = 'kernel'"));
        assertThat(layers.number("ReLU_0", "forward_allocated_bytes")).isEqualTo(32 * 64 * 4);
        assertThat(layers.sum("self_kernel_ns")).isEqualTo(run.number(KERNEL_TIME));
    }
}
