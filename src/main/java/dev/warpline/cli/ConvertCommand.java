package dev.warpline.cli;

import dev.warpline.analysis.Scope;
import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.FilterOptions;
import dev.warpline.cli.options.TimeConverter;
import dev.warpline.export.Export;
import dev.warpline.export.ExportFormat;
import dev.warpline.export.Redaction;
import dev.warpline.report.Estimates;
import dev.warpline.session.Session;
import dev.warpline.store.Clocks;
import dev.warpline.store.Database;
import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "convert",
        description = "Write a trace in another tool's format, or pack it into one .zip.",
        customSynopsis = "warpline convert [OPTIONS] IN OUT")
final class ConvertCommand implements Subcommand {

    @Parameters(index = "0", paramLabel = "IN", description = "A trace, or another profiler's file.")
    private Path in = Path.of("");

    @Parameters(
            index = "1",
            paramLabel = "OUT",
            description = "Its ending picks the format: warpline, zip, json, pftrace, nvvp, log, folded, speedscope"
                    + " or pprof. A further gz compresses it. - is standard output.")
    private Path out = Path.of("");

    @Option(
            names = "--to",
            paramLabel = "FORMAT",
            description = "warpline, chrome, perfetto, nvprof, legacy, folded, speedscope or pprof.")
    private @Nullable String formatName;

    @Option(names = "--redact", description = "Drop source text, command lines, and host and user names.")
    private boolean redact;

    @Option(
            names = {"-f", "--force"},
            description = "Replace OUT if it exists.")
    private boolean overwrite;

    @Option(names = "--stacks", paramLabel = "gpu|cpu", description = "Whose time folded and speedscope count.")
    private Export.Stacks stacks = Export.Stacks.AUTO;

    @Mixin
    private final FilterOptions filters = new FilterOptions();

    @Option(names = "--until", paramLabel = "TIME", converter = TimeConverter.class, description = FilterOptions.UNTIL)
    private @Nullable Long untilNs;

    @Mixin
    private final EngineOption engine = new EngineOption();

    @Override
    public int run(Console console) throws IOException {
        if (engine.isSpark()) {
            return engine.convert(in, out, overwrite, console);
        }
        ExportFormat format = format();
        checkOptions(format);
        Scope.Filter filter = filters.until(untilNs, "--until");
        Path target = out.toString().equals("-") ? Export.STANDARD_OUTPUT : out;
        if (!target.equals(Export.STANDARD_OUTPUT)) {
            checkTarget(format);
        }
        try (Session session = console.open(in)) {
            Scope scope = session.scope(filter);
            Database kept = scope.database();
            new Export(redact ? Redaction.of(kept) : kept, target, console.progress)
                    .counting(stacks)
                    .dated(
                            Clocks.epochNs(session.folder(), scope.span().start()),
                            scope.span().length())
                    .writeAs(format)
                    .forEach(console::note);
            if (format.holdsTotals()) {
                Estimates.note(scope).ifPresent(console::note);
            }
        }
        return 0;
    }

    private ExportFormat format() {
        String choices =
                Arrays.stream(ExportFormat.values()).map(String::valueOf).collect(Collectors.joining("|"));
        if (formatName == null) {
            String fact = "The name " + out + " does not tell which format to write.";
            return ExportFormat.suggestedBy(out)
                    .orElseThrow(() -> new Problem.Usage(fact, "Add --to " + choices + "."));
        }
        try {
            return ExportFormat.valueOf(formatName.toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException e) {
            throw new Problem.Usage(
                    "There is no format named " + formatName + ".",
                    formatName.matches("[\\d.].*")
                            ? "Here --to names the format, and --until the last time."
                            : "Give --to " + choices + ".");
        }
    }

    private void checkOptions(ExportFormat format) {
        if (stacks != Export.Stacks.AUTO && format != ExportFormat.FOLDED && format != ExportFormat.SPEEDSCOPE) {
            throw new Problem.Usage("--stacks does not apply to " + format + ".", "It is for folded and speedscope.");
        }
        if (out.toString().toLowerCase(Locale.ROOT).endsWith(".gz")
                && (format == ExportFormat.WARPLINE || format == ExportFormat.NVPROF)) {
            throw new Problem.Usage(
                    "The " + format + " format is not written gzipped.",
                    format == ExportFormat.WARPLINE ? "End the name in .zip." : "Leave out .gz: nvvp can't open that.");
        }
    }

    private void checkTarget(ExportFormat format) throws IOException {
        if (!Files.exists(out)) {
            return;
        }
        if (Files.exists(in) && in.toRealPath().startsWith(out.toRealPath())) {
            throw new Problem(
                    "Writing " + out + " would destroy " + in + ", which is being read.", "Name another OUT.");
        }
        if (Files.isDirectory(out) && !TraceFolder.isTrace(out)) {
            if (format == ExportFormat.WARPLINE && Folders.list(out, "").isEmpty()) {
                return;
            }
            throw new Problem(
                    out + " is a folder and not a trace, so Warpline will not replace it.", "Name a file inside it.");
        }
        if (!overwrite && (Files.isDirectory(out) || (Files.isRegularFile(out) && Files.size(out) > 0))) {
            throw Problem.exists(out);
        }
    }
}
