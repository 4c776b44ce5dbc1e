package dev.warpline.cli;

import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.FormatOption;
import dev.warpline.model.Input;
import dev.warpline.model.ModelJob;
import dev.warpline.model.ModelSource;
import dev.warpline.record.RecordOptions;
import dev.warpline.report.ModelReport;
import dev.warpline.session.Session;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.CommandLines;
import dev.warpline.system.Problem;
import dev.warpline.system.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "model",
        description = "Count and time each layer of a PyTorch or Torch7 network.",
        customSynopsis = "warpline model [OPTIONS] --model M",
        footer = "%nLoading a model runs its code, with your rights. So does a saved .t7 or .net file.")
final class ModelCommand implements Subcommand {
    private static final int MAX_ITERATIONS = 100_000;

    @Option(
            names = {"-m", "--model"},
            required = true,
            paramLabel = "M",
            description = "FILE.py:FACTORY, PACKAGE.MODULE:FACTORY, torchvision:NAME, or Torch7's .lua, .t7 or .net.")
    private String model = "";

    @Option(
            names = {"-r", "--res"},
            paramLabel = "SHAPE[:TYPE]",
            description = "An input, such as 1x128:int64 (default 1x3x231x231). Repeat it for several.")
    private List<String> shapes = List.of();

    @Option(
            names = {"-b", "--batch"},
            split = ",",
            paramLabel = "N",
            description = "Try each of these as the first size of every input.")
    private List<Long> batches = List.of();

    @Option(
            names = {"-p", "--platform"},
            paramLabel = "cpu|cuda",
            description = "Where to run it (default: CUDA where the framework has it).")
    private Platform platform = Platform.AUTO;

    @Option(
            names = {"-i", "--iter"},
            paramLabel = "N",
            description = "Timed passes, after warm-up (default 20).")
    private int iterations = 20;

    @Option(names = "--backward", description = "Run in training mode, and time the backward pass too.")
    private boolean backward;

    @Option(
            names = "--dtype",
            paramLabel = "TYPE",
            description = "float32 (the default), float64, float16 or bfloat16.")
    private String type = "float32";

    @Option(
            names = {"--MACs", "--macs"},
            description = "Count a multiply-add as one operation, not two.")
    private boolean macs;

    @Option(
            names = "--verbose",
            paramLabel = "detail|medium|compact",
            description = "Show every layer (the default), those that compute, or the totals alone.")
    private ModelReport.Detail detail = ModelReport.Detail.DETAIL;

    @Option(
            names = "--python",
            paramLabel = "PROGRAM",
            description = "The Python that has PyTorch (default: the PATH's).")
    private @Nullable String python;

    @Option(
            names = "--lua",
            paramLabel = "PROGRAM",
            description = "The Lua that has Torch7 (default: th, luajit or lua).")
    private @Nullable String lua;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "PATH",
            description = "The trace to make (default NAME-1.warpline).")
    private @Nullable Path output;

    @Option(
            names = {"-f", "--force"},
            description = "Replace the trace if it exists.")
    private boolean overwrite;

    @Mixin
    private final FormatOption result = new FormatOption();

    private enum Platform {
        AUTO,
        CPU,
        CUDA
    }

    @Override
    public int run(Console console) throws IOException {
        ModelJob job = job();
        RecordOptions options = new RecordOptions();
        options.output = output;
        options.overwrite = overwrite;
        options.name = job.source().shortName();
        TraceFolder trace = job.run(console.launcher(), options, console.progress);
        try (Session session = new Session(trace)) {
            console.printDiagnostics(session);
            ModelReport.print(session.database(), macs, detail, result.format, console.out);
        }
        console.out.out().flush();
        console.tell("More: warpline view " + CommandLines.quoteOne(trace.path()));
        return 0;
    }

    private ModelJob job() {
        if (iterations < 1 || iterations > MAX_ITERATIONS) {
            throw new Problem.Usage("--iter " + iterations + " is out of range.", "Give 1 to " + MAX_ITERATIONS + ".");
        }
        if (batches.stream().anyMatch(batch -> batch < 1)) {
            throw new Problem.Usage("--batch has a size below 1.", "Give sizes such as 1,8,32.");
        }
        String weights = Input.floatNamed(type);
        List<Input> inputs = (shapes.isEmpty() ? List.of("1x3x231x231") : shapes)
                .stream().map(shape -> Input.parse(shape, weights)).toList();
        ModelSource source = ModelSource.parse(model);
        String interpreter = source.isTorch7() ? lua : python;
        String where = Words.of(platform);
        return new ModelJob(source, interpreter, where, weights, inputs, batches, iterations, backward);
    }
}
