package dev.warpline.cli;

import dev.warpline.analysis.advice.Candidate;
import dev.warpline.cli.console.Console;
import dev.warpline.importers.SmallText;
import dev.warpline.record.RecordOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Goes through the commonest commands in one JVM, for packaging/warm-up to keep their classes. It uses no GPU. */
@Command(name = "warm-up", hidden = true)
final class WarmUpCommand implements Subcommand {

    @Parameters(index = "0", paramLabel = "TRACE")
    private String sample = "";

    @Parameters(index = "1", paramLabel = "NEW_TRACE")
    private Path output = Path.of("");

    @Override
    public int run(Console console) throws IOException {
        // Most projects have a pyproject.toml, which is decoded and parsed before the program starts.
        SmallText.read(Path.of(sample, "manifest.json"));
        Candidate.keys();
        RecordOptions options = new RecordOptions();
        options.output = output;
        options.deviceSamples = false;
        int status = RecordCommand.record(console, options, List.of("sleep", "0.1"), console.out);
        for (List<String> command : List.of(
                List.of("config", "--no-config"),
                List.of("record", "--help"),
                List.of("report", sample),
                List.of("report", "lines", sample),
                List.of("report", "kernels", sample, "--format=json"),
                List.of("sql", sample, "SELECT * FROM gpu_ops", "--format=csv"))) {
            status = Math.max(status, Main.run(command, OutputStream.nullOutputStream(), System.err));
        }
        return status;
    }
}
