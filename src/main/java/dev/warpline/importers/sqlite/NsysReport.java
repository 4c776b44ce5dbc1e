package dev.warpline.importers.sqlite;

import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.system.CommandLines;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.system.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Nsight Systems' own {@code .nsys-rep} and {@code .qdrep}. The format is closed, so the user's nsys exports it. */
public record NsysReport(String program) {
    private static final int SHOWN_OUTPUT = 400;

    public static boolean recognises(Source source) throws IOException {
        return source.head().startsWith("NVIDIA Tegra Profiler Report");
    }

    /** The export holds the user's environment. It stays in the scratch folder, which is private and short-lived. */
    public void read(Source source, TraceBuilder trace) throws IOException {
        Path folder = Files.createTempDirectory(source.scratch(), "nsys").toAbsolutePath();
        // nsys goes by the extension.
        Path report = folder.resolve(source.name().endsWith(".qdrep") ? "report.qdrep" : "report.nsys-rep");
        if (Platform.IS_WINDOWS) {
            // A link needs a privilege there.
            Files.copy(source.plainFile(), report);
        } else {
            Files.createSymbolicLink(report, source.plainFile().toAbsolutePath());
        }
        Path export = folder.resolve("export.sqlite");
        Path log = folder.resolve("log");
        Process nsys;
        try {
            nsys = new ProcessBuilder(
                            program, "export", "--type", "sqlite", "--output", export.toString(), report.toString())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
        } catch (IOException e) {
            throw new Problem(
                    source.name()
                            + " is a report of Nsight Systems, which only nsys can read, and nsys is not on PATH.",
                    fix(source),
                    e);
        }
        Runnable tick = () -> source.progress().update("Exporting " + source.shortName() + " with nsys", Double.NaN);
        if (Processes.await(nsys, tick) != 0 || !Files.exists(export)) {
            String said = Platform.tail(log, 0, SHOWN_OUTPUT).strip().replaceAll("\\s+", " ");
            throw new Problem("nsys could not export " + source.name() + ": " + said, fix(source));
        }
        NsysSqlite.read(source.derived(export), trace);
    }

    private static String fix(Source source) {
        String name = source.name().startsWith("-") ? "./" + source.name() : source.name();
        return "With an nsys at least as new as the report, run `nsys export --type sqlite "
                + CommandLines.quoteOne(name) + "`, then name the .sqlite file.";
    }
}
