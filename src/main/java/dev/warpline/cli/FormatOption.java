package dev.warpline.cli;

import dev.warpline.report.Output;
import picocli.CommandLine.Option;

/** {@code --format}, for every command that prints rows. */
final class FormatOption {
    @Option(names = "--format", paramLabel = "table|csv|json", description = "How to print it (default table).")
    Output.Format format = Output.Format.TABLE;
}
