package dev.warpline.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Recorded.Row;
import dev.warpline.testing.Sandbox;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.framework.CompileCause;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules on what the host does in the mean step. */
class HostAdviceTest {
    private static final String FETCH = "torch/utils/data/_utils/fetch.py:fetch";

    private Script script;

    @BeforeEach
    void begin(@TempDir Path folder) throws IOException {
        script = new Script(folder.resolve("trace")).onH200();
    }

    /** Each step has 5 ms of the GPU's work, and then the body. */
    private Row firstAdvice(Runnable body) throws IOException {
        return script.loop(() -> {
                    script.at(2, "model(x)").kernel("work", 5000).sync();
                    body.run();
                })
                .report("advice")
                .getFirst();
    }

    private void spend(String state, long milliseconds) {
        for (int i = 0; i < milliseconds; i++) {
            script.host(state, 1000).beside(1, state, 500);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "features = sort(rows); running; numpy/core.py:sort; move-work-off-loop",
                "torch.save(state, path); running; torch/serialization.py:save; save-less-often",
                "numpy.savetxt(path, grid); running; numpy/lib/_npyio_impl.py:savetxt; save-less-often",
                "figure.savefig(path); running; matplotlib/figure.py:Figure.savefig; save-less-often",
                "gc.collect(); running; tools.py:tidy; collect-less",
                "loss = model(x); running; torch/fx/traceback.py:format_stack; stop-detecting-anomalies",
                "return decode(self.paths[i]); running; " + FETCH + "; prefetch-input",
                "return self.rows[i], self.labels[i]; io; " + FETCH + "; prefetch-input",
                "return self.rows[i], self.labels[i]; running; " + FETCH + "; slice-batches",
                "for x, y in loader:; running; torch/utils/data/dataset.py:TensorDataset.__getitem__; slice-batches"
            })
    void theFixIsThatOfWhatTheLineDoes(String line, String state, String inside, String change) throws IOException {
        Row advice = firstAdvice(() -> {
            script.at(3, line, inside);
            spend(state, 10);
        });
        assertThat(advice.cells()).containsEntry("change", change).containsEntry("line", "3");
        assertThat(advice.number("step_saving_ns")).isCloseTo(10e6, withinPercentage(15));
    }

    @Test
    void workersThatSetThePaceBoundAStepThoughTheGpuIsMostlyBusy() throws IOException {
        ProcessInfo worker = new ProcessInfo();
        worker.process = worker.pid = 2;
        script.writer.add(worker);
        script.at(7, "train_loader = DataLoader(train)").at(8, "val_loader = DataLoader(val)");
        Row advice = firstAdvice(() -> {
            script.at(3, "for x in train_loader:", "torch/utils/data/dataloader.py:_next_data");
            spend("lock", 3);
            script.at(4, "return decode(i)", FETCH, "torch/utils/data/_utils/worker.py:_worker_loop")
                    .inProcess(2, () -> script.beside(2, "running", 8000));
        });
        assertThat(advice.cells()).containsEntry("change", "prefetch-input").containsEntry("bottleneck", "input");
        assertThat(advice.text("fix")).endsWith("The line to change is train.py:7.");
    }

    @Test
    void workOnFetchedDataBelongsOnTheDevice() throws IOException {
        Row advice = firstAdvice(() -> {
            script.at(3, "scores = out.cpu()").copy("DtoH", 1 << 20, 50).sync().at(4, "auc(scores)");
            spend("running", 10);
        });
        assertThat(advice.cells()).containsEntry("change", "compute-on-device").containsEntry("line", "4");
    }

    @Test
    void aSlowEvaluationIsNotHiddenByQuickSteps() throws IOException {
        script.at(1, "rows = parse(corpus)");
        spend("running", 100);
        for (int epoch = 0; epoch < 2; epoch++) {
            for (int step = 0; step < 30; step++) {
                script.range(
                        "step",
                        "step",
                        () -> script.at(2, "train(x)").kernel("train", 2000).sync());
            }
            for (int batch = 0; batch < 4; batch++) {
                script.at(3, "scores = model(x).cpu()")
                        .kernel("infer", 500)
                        .copy("DtoH", 1 << 20, 50)
                        .sync();
                script.at(4, "auc(scores)");
                spend("running", 25);
            }
        }
        Row advice = script.finish().report("advice").getFirst();
        assertThat(advice.cells()).containsEntry("change", "compute-on-device").containsEntry("line", "4");
        assertThat(advice.number("saving_ns")).isCloseTo(200e6, withinPercentage(10));
    }

    @Test
    void oneLongStallDoesNotHideTheSteps() throws IOException {
        for (int step = 0; step < 30; step++) {
            script.unseen(step == 20 ? 500_000 : 0)
                    .range("step", "step", () -> script.kernel("train", 2000).sync());
        }
        assertThat(Outcome.of("report", "advice", script.finish().trace()).out())
                .startsWith("A step is GPU-bound");
    }

    @ParameterizedTest
    @CsvSource({"5, keep-result-on-device", "10, move-work-off-loop"})
    void workThatTheGpuCouldHideNeedsOnlyTheWaitToGo(long milliseconds, String change) throws IOException {
        Recorded run = script.loop(() -> {
            script.at(2, "batch = augment(rows)");
            spend("running", milliseconds);
            script.at(3, "loss = model(batch).item()")
                    .kernel("work", 5000)
                    .copy("DtoH", 4, 2)
                    .sync();
        });
        assertThat(run.report("advice").getFirst().cells()).containsEntry("change", change);
    }

    @Test
    void aCollectionIsTheCauseOfItsHostWork() throws IOException {
        Recorded run = script.loop(() -> script.at(2, "a()")
                .kernel("work", 100)
                .sync()
                .at(3, "log(batch)")
                .range("gc", "garbage collection", () -> script.host("running", 9000)));
        List<Row> advice = run.report("advice");
        assertThat(advice).extracting(row -> row.text("change")).containsExactly("collect-less");
        assertThat(advice.getFirst().number("step_saving_ns")).isCloseTo(9e6, withinPercentage(5));
    }

    @Test
    void theThreadThatHoldsTheGilIsBlamed() throws IOException {
        Row advice = firstAdvice(() -> {
            script.at(3, "log(loss)");
            spend("gil", 10);
            script.at(8, "plot(history)").beside(2, "running", 10_000);
        });
        assertThat(advice.cells()).containsEntry("change", "leave-the-gil").containsEntry("line", "8");
    }

    @Test
    void threadsAreHeldToTheCores() throws IOException {
        script.writer.setting(1, "cores", "2");
        Row advice = firstAdvice(() -> {
            script.at(3, "augment(x)");
            spend("runnable", 5);
            for (int thread = 2; thread < 16; thread++) {
                script.beside(thread, "runnable", 5000);
            }
        });
        assertThat(advice.text("fix")).contains("torch.set_num_threads(2)");
    }

    @Test
    void aDatasetOnTheDeviceCannotSimplyHaveWorkers() throws IOException {
        Row advice = firstAdvice(() -> {
            script.at(3, "return decode(path).cuda()", FETCH);
            spend("running", 10);
            script.copy("HtoD", 1000, 2);
        });
        assertThat(advice.text("fix")).contains("return CPU tensors", "num_workers=");
    }

    /** JAX uploads its arguments from a pool, whose threads sleep until the main one has a batch for them. */
    @Test
    void aHelpersWaitIsTheMainThreadsWork() throws IOException {
        Recorded run = script.loop(() -> {
            script.at(3, "batch = make_batch()");
            for (int i = 0; i < 10; i++) {
                script.at(3, "").host("running", 1000).nowhere().beside(2, "lock", 1000);
            }
            script.thread = 2;
            script.copy("HtoD", 1000, 10);
            script.thread = 1;
            script.at(4, "update(batch)").kernel("work", 1000).sync();
        });
        assertThat(run.report("idle").getFirst().cells())
                .containsEntry("cause", "host")
                .containsEntry("line", "3");
        assertThat(run.report("advice").getFirst().cells()).containsEntry("line", "3");
    }

    @ParameterizedTest
    @CsvSource({"losses.append(float(loss)), read-result-later", "batch = pool.get(), ''"})
    void aJaxLoopThatReadsEachLossTakesTurnsWithTheGpu(String line, String change) throws IOException {
        script.writer.setting(1, "jax", "0.11.0");
        Recorded run = script.loop(() -> {
            script.at(2, "batch = make_batch()");
            spend("running", 4);
            script.at(3, "state, loss = update(state, batch)").kernel("loop_fusion", 10_000);
            script.at(4, line);
            spend("lock", 10);
        });
        List<Row> advice = run.report("advice");
        assertThat(advice)
                .extracting(row -> row.text("change"))
                .isEqualTo(change.isEmpty() ? List.of() : List.of(change));
        assertThat(advice).allSatisfy(row -> {
            assertThat(row.text("line")).isEqualTo("4");
            assertThat(row.number("step_saving_ns")).isCloseTo(4e6, withinPercentage(10));
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            total += rows[i] * weights[i]; 5; 1
            total += rows[i] * weights[i]; 0; 0
            new[i, j] = math.sqrt(old[i - 1, j] + old[i + 1][j]); 0; 1
            new[i, j] = left[i, :] @ right[j]; 0; 0
            scores[i, j] = model.fit(rows[i]); 0; 0
            """)
    void aLoopOverElementsIsKnownByItsTextOrItsOwnLinesSamples(String body, int counting, int findings)
            throws IOException {
        script.at(2, "for i in range(len(rows)):");
        spend("running", counting);
        script.at(3, body);
        spend("running", 150 - counting);
        script.at(4, "numpy.linalg.svd(matrix)");
        spend("running", 50);
        assertThat(script.finish().report("advice")).hasSize(findings).allSatisfy(row -> {
            assertThat(row.cells()).containsEntry("change", "vectorise-loop").containsEntry("line", "3");
            assertThat(row.number("saving_ns")).isCloseTo(135e6, withinPercentage(5));
        });
    }

    @Test
    void ranksThatEachWaitForTheirOwnStreamDoNotMakeStreamsTakeTurns() throws IOException {
        Runnable turn = () -> script.at(2, "prepare()")
                .host("running", 2000)
                .at(3, "model(x).item()")
                .kernel("work", 5000)
                .copy("DtoH", 4, 2)
                .sync();
        Recorded run = script.loop(() -> {
            turn.run();
            script.inProcess(2, turn);
        });
        assertThat(run.report("advice"))
                .extracting(row -> row.text("change"))
                .contains("keep-result-on-device")
                .doesNotContain("wait-for-streams-last");
    }

    @Test
    void aProcessThatStartsLateDoesNotRecompile() throws IOException {
        for (int step = 0; step < 30; step++) {
            if (step == 10) {
                script.inProcess(
                        2,
                        () -> script.call("cudaMalloc", false)
                                .range(Range.COMPILE, "jit", "NVRTC", () -> script.unseen(200_000)));
            }
            script.range("nvtx", "step", () -> script.kernel("work", 5000).sync());
            if (step >= 10) {
                script.inProcess(2, () -> script.kernel("work", 5000).sync());
            }
        }
        script.inProcess(2, () -> script.kernel("work", 300_000).sync());
        assertThat(script.finish().report("advice"))
                .extracting(row -> row.text("kind"))
                .doesNotContain("recompiling");
    }

    @Test
    void aLauncherThatSleepsDoesNotHideItsChildsWork() throws IOException {
        for (int i = 0; i < 100; i++) {
            script.at(1, "sys.exit(main())").unseen(1000).beside(1, "sleep", 1000);
            script.at(2, "train()", "torch/nn/linear.py:forward").inProcess(2, () -> script.beside(7, "running", 1000));
        }
        assertThat(Outcome.of("report", "advice", script.finish().trace()).out())
                .contains("host computing", "train.py:2");
    }

    @Test
    void whatImportsDoIsNoCause() throws IOException {
        script.at(1, "import torch", "torch/utils/data/__init__.py:<module>", "<frozen importlib._bootstrap>:_load")
                .range(Range.COMPILE, "import", "torch", () -> script.range("gc", "collection", () -> spend("io", 50)));
        script.at(2, "rows = open(path).read()");
        spend("io", 10);
        assertThat(Outcome.of("report", "advice", script.finish().trace()).out())
                .contains("The run has no GPU work", "train.py:2", "No fix");
    }

    @Test
    void aProgramWithNoGpuWorkIsToldOfRecompilingAndNotOfTheCompilersThreads() throws IOException {
        script.writer.setting(1, "cores", "2");
        for (int shape = 0; shape < 5; shape++) {
            if (shape > 0) {
                CompileCause cause = new CompileCause();
                cause.kind = CompileCause.RECOMPILE;
                cause.timeNs = script.now();
                cause.stackId = 2;
                script.writer.add(cause);
            }
            script.at(2, "model(x)").range(Range.COMPILE, "jit", "torch.compile (Dynamo)", () -> {
                spend("running", 20);
                IntStream.range(2, 16).forEach(thread -> script.beside(thread, "runnable", 20_000));
            });
            spend("running", 5);
        }
        List<Row> advice = script.finish().report("advice");
        assertThat(advice)
                .extracting(row -> row.text("change") + row.text("line"))
                .containsExactly("compile-once2");
        assertThat(advice.getFirst().number("saving_ns")).isEqualTo(80e6);
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "6, 1"})
    void withNoGpuWorkSavingCountsOnlyIfItComesBack(int times, int findings) throws IOException {
        for (int turn = 0; turn < times; turn++) {
            script.at(2, "train()");
            spend("running", 10);
            script.at(3, "torch.save(state, path)", "torch/serialization.py:save");
            spend("running", 10);
        }
        assertThat(script.finish().report("advice")).hasSize(findings);
    }

    @Test
    void linesThatSetASwitchAreKeptThoughTheyNeverRan(@TempDir Path folder) {
        Sandbox sandbox = new Sandbox(folder);
        Path program = sandbox.write("train.py", """
            import time
            def set_up():
                # An earlier DataLoader(rows)
                password = "secret"
                return DataLoader(rows)
            time.sleep(0.5)
            """);
        assertThat(sandbox.record("-q", "python3", program)
                        .texts("SELECT text FROM sources WHERE file LIKE '%train.py' AND line BETWEEN 3 AND 5"))
                .containsExactly("return DataLoader(rows)");
    }
}
