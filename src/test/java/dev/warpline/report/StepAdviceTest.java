package dev.warpline.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Recorded.Row;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Range;
import dev.warpline.trace.framework.Operator;
import dev.warpline.trace.kernel.KernelMetric;
import dev.warpline.trace.kernel.KernelProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules on the GPU's work in the mean step. */
class StepAdviceTest {
    private static final String PLAIN_PRODUCT = "cutlass_80_simt_sgemm_128x256_8x4_nt_align1";
    private static final String TUNED_PRODUCT = "nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_NNT";

    private static final String PASS = "at::native::vectorized_elementwise_kernel";

    private final Set<Long> defined = new HashSet<>();
    private Script script;

    @BeforeEach
    void begin(@TempDir Path folder) throws IOException {
        script = new Script(folder.resolve("trace")).onH200();
    }

    private static Row only(Recorded run, String change) {
        List<Row> advice = run.report("advice");
        assertThat(advice).extracting(row -> row.text("change")).containsExactly(change);
        return advice.getFirst();
    }

    /** One call of an operator on bfloat16 tensors, with one kernel. */
    private void operator(String name, String shapes, String kernel, long microseconds) {
        long id = Math.abs((long) (name + shapes).hashCode());
        if (defined.add(id)) {
            Operator operator = new Operator();
            operator.operatorId = id;
            operator.process = 1;
            operator.name = name;
            operator.shapes = shapes;
            operator.dtypes = "[\"bfloat16\", \"bfloat16\"]";
            script.writer.add(operator);
        }
        script.calling(id, () -> script.kernel(kernel, microseconds));
    }

    /** The savings are milliseconds of a step, measured on an H200 with the fix made by hand. */
    @ParameterizedTest
    @CsvSource({
        "llm, allow-tf32, allow_tf32 = True, 45.2",
        "vision, prefetch-input, num_workers=, 53.3",
        "decode, avoid-cudnn-attention, enable_cudnn_sdp(False), 49.1",
        "jax, compile-once, jax.jit, 76.7"
    })
    void ordinaryProgramsGetTheirBestFixFirst(String program, String change, String words, double measured) {
        Path trace = Path.of("../shared/recordings", program + ".warpline");
        assumeTrue(Files.isDirectory(trace), "the recordings of ordinary programs are absent");
        Row first = Recorded.at(trace).report("advice").getFirst();
        assertThat(first.text("change")).isEqualTo(change);
        assertThat(first.text("fix")).contains(words);
        assertThat(first.text("location")).contains(".py:");
        assertThat(first.number("step_saving_ns")).isCloseTo(1e6 * measured, withinPercentage(20));
    }

    @ParameterizedTest
    @CsvSource({
        PLAIN_PRODUCT + ", allow-tf32",
        "sm90_xmma_gemm_f32f32_tf32f32_f32_nt_n, use-mixed-precision",
        "sm90_xmma_gemm_f64f64_f64f64_f64_nn_n, use-float32",
        "cutlass_75_tensorop_bf16_s1688gemm_bf16_128x128_tn_align1, pad-dimensions",
        "cudnn::nchwToNhwcKernel<__half>, use-channels-last",
        "at::native::CatArrayBatchedCopy, avoid-copies",
        "ncclDevKernel_AllReduce_Sum_bf16, overlap-communication"
    })
    void aKernelsNameIsEnough(String kernel, String change) throws IOException {
        List<Row> advice = script.loop(() -> script.at(2, "a()")
                        .kernel(TUNED_PRODUCT, 1000)
                        .at(3, "b()")
                        .kernel(kernel, 9000)
                        .sync())
                .report("advice");
        assertThat(advice).extracting(row -> row.text("change")).containsExactly(change);
        assertThat(advice.getFirst().text("location")).endsWith("train.py:3");
    }

    @ParameterizedTest
    @CsvSource({
        "kineto/bert-h100.json.gz, enlarge-batches",
        "kineto/2021-resnet50-v100.json.gz, use-mixed-precision",
        "kineto/two-ranks-nccl, overlap-communication",
        "nsys/2026-h100-2gpu.sqlite, copy-less"
    })
    void otherProfilersTracesGetAdviceOnTheirStep(String file, String change) {
        Path trace = Path.of("../shared/traces", file);
        assumeTrue(Files.exists(trace), "the public traces are absent");
        Row first = Recorded.at(trace).report("advice").getFirst();
        assertThat(first.text("change")).isEqualTo(change);
        assertThat(first.number("step_saving_ns")).isPositive().isLessThan(first.number("step_ns"));
    }

    @ParameterizedTest
    @CsvSource({"0, widen-blocks", "1, ''", "8, coalesce-accesses"})
    void countersOverruleTheGuessFromThinBlocks(int sectorsPerNeeded, String change) throws IOException {
        Consumer<GpuOp> thin = op -> {
            op.gridX = op.gridY = op.blockY = 256;
            op.gridZ = op.blockX = op.blockZ = 1;
        };
        if (sectorsPerNeeded > 0) {
            GpuOp measured = new GpuOp();
            measured.name = "stencil";
            thin.accept(measured);
            script.writer.add(KernelProfile.of(1, measured));
            Map.of(
                            "memory_l2_theoretical_sectors_global",
                            1000 * sectorsPerNeeded,
                            "memory_l2_theoretical_sectors_global_ideal",
                            1000,
                            "sm__throughput.avg.pct_of_peak_sustained_elapsed",
                            10,
                            "lts__throughput.avg.pct_of_peak_sustained_elapsed",
                            90,
                            "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed",
                            90)
                    .forEach((metric, value) -> script.writer.add(KernelMetric.of(1, metric, value)));
        }
        Recorded run = script.loop(() -> script.at(2, "a()")
                .launch("cudaLaunchKernel", "stencil", 9000, thin)
                .sync());
        assertThat(run.report("advice").stream().map(row -> row.text("change")).collect(Collectors.joining(" ")))
                .isEqualTo(change);
    }

    @Test
    void aTunedLoopHasABottleneckAndNoAdvice() throws IOException {
        Recorded run = script.loop(
                () -> script.at(2, "a()").kernel(TUNED_PRODUCT, 9000).sync());
        assertThat(Outcome.of("report", "advice", run.trace()).out().replaceAll("\\s+", " "))
                .startsWith("A step is GPU-bound")
                .contains("matrix products", "train.py:2", "No fix")
                .doesNotContain("Prove it");
    }

    @Test
    void fasterKernelsAreNoFixWhereTheHostIsTheLimit() throws IOException {
        Recorded run = script.loop(() ->
                script.at(2, "a()").kernel(PLAIN_PRODUCT, 5000).at(3, "b()").host("running", 6000));
        assertThat(run.report("advice")).isEmpty();
    }

    @Test
    void anUnfusedOptimizerIsNotToldToUseAGraph() throws IOException {
        script.at(1, "optimizer = torch.optim.Adam(weights, foreach=False)");
        Recorded run = script.loop(() -> {
            script.at(2, "a()")
                    .kernel(TUNED_PRODUCT, 100)
                    .at(4, "optimizer.step()", "torch/optim/adam.py:_single_tensor_adam");
            for (int launch = 0; launch < 200; launch++) {
                script.unseen(15).kernel(PASS, 2);
            }
        });
        assertThat(run.report("advice")).extracting(row -> row.text("change")).containsExactly("fuse-optimizer");
        assertThat(Outcome.of("report", "advice", run.trace()).out())
                .contains("fused=True", "train.py:1.", " → about ", "Prove it: warpline try-fixes");
    }

    @ParameterizedTest
    @CsvSource({
        "nets/gpt.py:attend, scaled_dot_product_attention",
        "transformers/llama.py:eager_attention_forward, set_attn_implementation",
        "torch/nn/functional.py:multi_head_attention_forward, need_weights=False"
    })
    void attentionInPiecesGetsItsLibrarysFix(String inside, String words) throws IOException {
        String scores = "[[256, 1024, 1024], []]";
        Row advice = only(
                script.loop(() -> {
                    script.at(2, "model(x)", inside);
                    operator("aten::bmm", "[[256, 1024, 64], [256, 64, 1024]]", TUNED_PRODUCT, 500);
                    operator("aten::mul", scores, PASS, 2000);
                    operator("aten::_softmax", scores, "softmax_warp_forward", 3000);
                    script.at(3, "head(x)").kernel(TUNED_PRODUCT, 4000).sync();
                }),
                "fuse-attention");
        assertThat(advice.text("fix")).contains(words);
        // The two passes go, and a third of the product.
        assertThat(advice.number("step_saving_ns")).isCloseTo(5.17e6, withinPercentage(2));
    }

    @Test
    void aChainOfPassesIsFusedInItsFunction() throws IOException {
        Row advice = only(
                script.loop(() -> {
                    script.at(2, "model(x)", "nets/gpt.py:gelu");
                    List.of("mul", "pow", "add", "tanh")
                            .forEach(functor -> script.kernel(PASS + "<" + functor + ">", 2000));
                    script.at(3, "head(x)").kernel(TUNED_PRODUCT, 2000).sync();
                }),
                "fuse-elementwise");
        assertThat(advice.text("fix")).contains("@torch.compile on gelu");
    }

    @ParameterizedTest
    @CsvSource({
        "torch_cudnn_benchmark, false, cudnn.benchmark = False, autotune-convolutions",
        "torch_deterministic, true, torch.use_deterministic_algorithms(True), allow-nondeterminism"
    })
    void aSwitchOfCudnnsIsNamedWithItsLine(String setting, String value, String line, String change)
            throws IOException {
        script.at(1, line).at(9, "# " + line).writer.setting(1, setting, value);
        Recorded run = script.loop(() ->
                script.at(2, "model(x)").kernel("sm90_xmma_fprop_bf16", 9000).sync());
        assertThat(only(run, change).text("fix")).endsWith("The line to change is train.py:1.");
    }

    @Test
    void anOperatorFarBelowItsRoofIsNamed() throws IOException {
        Recorded run = script.loop(() -> {
            script.at(2, "x.cumsum(0)");
            operator("aten::cumsum", "[[1000000, 4], []]", "tensor_kernel_scan_outer_dim", 9000);
            script.sync();
        });
        assertThat(only(run, "rework-operator").text("evidence")).contains("aten::cumsum");
    }

    @Test
    void oneSampleAtATimeIsTooFew() throws IOException {
        Recorded run = script.loop(() -> {
            for (int layer = 2; layer < 10; layer++) {
                script.at(layer, "x = layer(x)").unseen(15);
                operator("aten::mm", "[[1, 256], [256, 256]]", TUNED_PRODUCT, 3);
                operator("aten::relu", "[[1, 256], []]", PASS, 2);
            }
        });
        assertThat(run.report("advice").getFirst().cells()).containsEntry("change", "enlarge-batches");
    }

    @ParameterizedTest
    @CsvSource({"4, 256, 1", "1056, 4, 1", "1056, 256, 0"})
    void aGridMustFillTheDevice(long blocks, long threads, int findings) throws IOException {
        Recorded run = script.loop(() -> script.at(2, "relax(grid)")
                .launch("cudaLaunchKernel", "relax", 9000, op -> {
                    op.gridX = blocks;
                    op.blockX = threads;
                    op.gridY = op.gridZ = op.blockY = op.blockZ = 1;
                })
                .sync());
        assertThat(run.report("advice"))
                .hasSize(findings)
                .allMatch(row -> row.text("change").equals("enlarge-grid"));
    }

    @ParameterizedTest
    @CsvSource({
        "1, transformers/generation/utils.py:generate, cache_implementation",
        "1, nets/rows.py:each_row, on whole tensors",
        "20, nets/deep.py:forward, reduce-overhead"
    })
    void manySmallLaunchesGetTheFixOfTheirSource(int lines, String inside, String words) throws IOException {
        Recorded run = script.loop(() -> {
            for (int launch = 0; launch < 200; launch++) {
                script.at(2 + launch % lines, "work()", inside).unseen(15).kernel("tiny", 2);
            }
        });
        assertThat(only(run, "launch-together").text("fix")).contains(words);
    }

    @Test
    void theLoopInsideARecurrentLayerIsNotTheUsers() throws IOException {
        Recorded run = script.loop(() -> {
            for (int launch = 0; launch < 200; launch++) {
                script.at(2, "self.rnn(x)").unseen(15);
                operator("aten::_cudnn_rnn", "[[35, 20, 200], []]", "elemWiseRNNcell", 2);
            }
        });
        assertThat(only(run, "launch-together").text("fix")).startsWith("Capture the step");
    }

    @Test
    void aCompilersTrialsDoNotHideTheLoop() throws IOException {
        script.at(1, "update(x)").range(Range.COMPILE, "jit", "JAX", () -> {
            for (int trial = 0; trial < 100; trial++) {
                script.kernel("candidate_" + trial, 2000).sync();
            }
        });
        for (int step = 0; step < 12; step++) {
            script.range(
                    "step",
                    "step",
                    () -> script.at(2, "a()").kernel(PLAIN_PRODUCT, 9000).sync());
        }
        assertThat(only(script.finish(), "allow-tf32").number("step_ns")).isCloseTo(9e6, withinPercentage(1));
    }

    @ParameterizedTest
    @CsvSource({"1, 12, 0", "12, 1, 1"})
    void allocatingCountsOnlyIfItComesBack(int rounds, int blocks, int findings) throws IOException {
        for (int round = 0; round < rounds; round++) {
            script.at(2, "a()").kernel(TUNED_PRODUCT, 1).sync();
            IntStream.range(0, blocks).forEach(_ -> script.call("cudaFree", false));
            IntStream.range(0, blocks).forEach(_ -> script.call("cudaMalloc", false));
        }
        assertThat(script.finish().report("advice"))
                .filteredOn(row -> row.text("change").equals("reuse-memory"))
                .hasSize(findings);
    }
}
