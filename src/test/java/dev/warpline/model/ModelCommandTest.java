package dev.warpline.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Recorded.Row;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelCommandTest {
    private static final String MODELS = Tools.workload("layers/models.py");
    private static final String SMALL_NET = Tools.workload("layers/small_net.lua");

    private Sandbox sandbox;

    @BeforeEach
    void makeSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder)
                .with("OMP_NUM_THREADS", 1)
                .with("LUA_PATH", Tools.workload("layers/torch7") + "/?.lua");
    }

    private Outcome model(String model, Object... options) {
        return sandbox.warpline(
                "model",
                "--python",
                Tools.installed("pytorch/bin/python"),
                "--lua",
                "luajit",
                "-i",
                1,
                "-m",
                model,
                options);
    }

    private List<Row> rows(String model, Object... options) {
        return Recorded.rows(
                model(model, options, "--format", "json").succeeded().out());
    }

    private static void assertCounts(Layers layers, String name, long parameters, long products) {
        assertThat(layers.number(name, "parameters")).as(name).isEqualTo(parameters);
        assertThat(layers.number(name, "product_operations")).as(name).isEqualTo(products);
    }

    @Test
    void torchvisionModelsHaveTheirPublishedCounts() {
        Layers layers = Layers.of(rows(MODELS + ":Gallery", "-r", "1x3x224x224"));
        assertCounts(layers, "Gallery.alexnet", 61_100_840, 1_428_376_960L);
        assertCounts(layers, "Gallery.resnet18", 11_689_512, 3_628_146_688L);
        assertCounts(layers, "Gallery.resnet50", 25_557_032, 8_178_368_512L);
        assertCounts(layers, "Gallery.vgg16", 138_357_544, 30_940_528_640L);
        assertCounts(layers, "Gallery.mobilenet_v2", 3_504_872, 601_548_544);
    }

    @Test
    void productsEqualFlopCounterModes() {
        Sandbox.Running counter = sandbox.start(Tools.installed("pytorch/bin/python"), MODELS);
        Layers transformer = Layers.of(rows(MODELS + ":Transformer", "-r", "2x12:int64", "-r", "2x7x64"));
        List<Row> sweep = rows(MODELS + ":Assorted", "-r", "1x4x8x8", "--batch", "4,2", "--backward");
        Row expected = Recorded.rows(counter.finish().succeeded().out()).getFirst();
        assertCounts(transformer, "Transformer", 174_080, (long) expected.number("transformer"));
        assertCounts(transformer, "Transformer.head", 0, 2 * 14 * 64 * 100);

        Layers layers = Layers.of(sweep);
        assertCounts(layers, "Assorted", 18_298, (long) expected.number("assorted"));
        assertThat(sweep.getFirst().number("product_operations")).isEqualTo(2 * expected.number("assorted"));
        assertCounts(layers, "Assorted.twice", 72, 2 * (2 * 8 * 8 * 8));
        assertThat(layers.number("Assorted.pool", "operations")).isEqualTo(2 * 4 * 16 * 16);
        assertThat(layers.number("Assorted.grouped", "activation_bytes")).isEqualTo(2 * 8 * 8 * 8 * 4);
        assertThat(layers.number("Assorted.lstm", "backward_ns")).isPositive();
        assertThat(layers.get("Assorted.unused").text("operations")).isEmpty();
        assertThat(layers.number("Assorted", "peak_memory_bytes")).isGreaterThan(2 * 18_000 * 4);
    }

    @Test
    void quantisedLayersAreCounted() {
        Layers layers = Layers.of(rows(MODELS + ":Quantised", "-r", "1x2x6x6"));
        assertCounts(layers, "Quantised.static.1", 76, 2 * 4 * 4 * 4 * 18);
        assertCounts(layers, "Quantised.linear", 544, 2 * 4 * 16 * 32);
        assertCounts(layers, "Quantised.lstm", 608, 2 * 4 * 16 * (32 + 4));
        assertThat(layers.get("Quantised").text("uncounted")).isEmpty();
    }

    @Test
    void whatCannotBeCountedIsUnknown() {
        sandbox.with("PYTHONPATH", Tools.workload(""));
        Outcome outcome = model("layers.models:uncountable", "-r", "2x8").succeeded();
        assertThat(outcome.out()).contains("≥ 256", "Unknown, and so left out of the totals: aten::_fft_r2c.");
        Layers layers = Layers.of(
                Recorded.at(sandbox.folder.resolve("uncountable-1.warpline")).report("model"));
        assertThat(layers.get("Sequential.1").text("operations")).isEmpty();
        assertThat(layers.get("Sequential").text("operations")).isEmpty();
        assertThat(layers.number("Sequential.0", "operations")).isEqualTo(2 * 2 * 64 + 16);
    }

    @Test
    void aWrongShapeNamesTheLayerThatRefusedIt() {
        assertThat(model("torchvision:squeezenet1_1", "-r", "1x1x64x64")
                        .endedWith(1)
                        .err())
                .contains("The layer SqueezeNet.features.0 (Conv2d) refused an input of shape 1x1x64x64");
        assertThat(model(SMALL_NET, "-r", "2x1x10x10").endedWith(1).err())
                .contains("Sequential.1.1 (nn.SpatialConvolution) refused an input of shape 2x1x10x10", "planes");
        assertThat(sandbox.folder).isDirectoryNotContaining("glob:**.warpline");
    }

    @Test
    void aMissingFrameworkNamesTheInterpreter() {
        Path python = Tools.installed("python-3.15/bin/python");
        assertThat(model("torchvision:alexnet", "--python", python).endedWith(1).err())
                .contains(python + " can't load torch", "--python");
        assertThat(model(SMALL_NET, "--lua", "./absent").endedWith(1).err()).contains("./absent was not found");
        sandbox.with("LUA_PATH", "./?.lua");
        assertThat(model(SMALL_NET).endedWith(1).err()).contains("luajit can't load torch", "--lua");
    }

    @Test
    void torch7ModelsAreCountedAndTheirTracesAreOrdinary() {
        Layers layers = Layers.of(rows(SMALL_NET, "--res", "1x3x10x10", "-p", "cpu", "--backward"));
        long convolution = 4 * 8 * 8 * 27;
        long others = 3 * 4 * 8 * 8 + 2 * 64;
        assertCounts(layers, "Sequential", 4 * 28 + 64 * 65, 2 * (convolution + 2 * 64 * 64));
        assertThat(layers.number("Sequential", "operations")).isEqualTo(2 * (convolution + 2 * 64 * 64) + others);
        assertThat(layers.get("Sequential.1.3").text("output_shape")).isEqualTo("1x4x4x4");
        assertThat(layers.number("Sequential.3", "backward_ns")).isPositive();

        assertThat(model(SMALL_NET, "-r", "1x3x10x10", "--MACs", "--verbose", "compact")
                        .succeeded()
                        .out())
                .containsPattern("15,104 +16,000")
                .doesNotContain("Linear");
        Path first = sandbox.folder.resolve("small_net-1.warpline");
        assertThat(Layers.of(Recorded.at(first).report("layers")).number("Sequential.3", "calls"))
                .isEqualTo(1);
        Outcome.of("diff", first, sandbox.folder.resolve("small_net-2.warpline"))
                .succeeded();
    }

    @Test
    void aFileThatGivesNoModelSaysSo() {
        assertThat(model(sandbox.write("number.lua", "return 3").toString())
                        .endedWith(1)
                        .err())
                .contains("it gives a number, not an nn.Module");
        assertThat(model(sandbox.write("leaves.lua", "os.exit(0)").toString())
                        .endedWith(1)
                        .err())
                .contains("ended with status 0 before");
    }

    @ParameterizedTest
    @CsvSource({
        "--res, 1x0x3, 2, is not a shape",
        "--res, 99999x99999x99999, 2, more than 2^34",
        "--res, 1x3:complex, 2, not a type",
        "--dtype, int64, 2, --res 1x128:int64",
        "--iter, 0, 2, out of range",
        "--batch, 0, 2, below 1",
        "--model, net.py, 2, net.py:Net",
        "--model, weights.pt, 2, FILE.py:FUNCTION",
        "--model, resnet50, 2, torchvision:NAME",
        "--model, absent.lua, 1, does not exist"
    })
    void wrongArgumentsAreRefusedBeforeAnythingRuns(String flag, String value, int status, String message) {
        assertThat(Outcome.of("model", "-m", "torchvision:alexnet", flag, value)
                        .endedWith(status)
                        .err())
                .contains(message);
    }
}
