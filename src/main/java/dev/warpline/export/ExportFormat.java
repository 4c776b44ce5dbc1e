package dev.warpline.export;

import dev.warpline.system.Words;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.io.function.IOBiConsumer;

/** What a trace can be written as. A new format is one class and one line here. */
public enum ExportFormat {
    WARPLINE(WarplineWriter::write, ".warpline", ".zip"),
    // Before CHROME, whose ending is part of this one's.
    SPEEDSCOPE(SpeedscopeWriter::write, ".speedscope.json", ".speedscope"),
    CHROME(ChromeWriter::write, ".json"),
    PERFETTO(PerfettoWriter::write, ".pftrace", ".perfetto-trace", ".perfetto"),
    NVPROF(NvprofWriter::write, ".nvvp", ".nvprof"),
    LEGACY(LegacyLogWriter::write, ".log"),
    FOLDED(FoldedWriter::write, ".folded", ".collapsed"),
    PPROF(PprofWriter::write, ".pprof", ".pb");

    // Both fields are immutable, which their types can't say.
    @SuppressWarnings("ImmutableEnumChecker")
    final IOBiConsumer<Export, Path> writer;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> endings;

    /** @param writer writes where nothing is yet; the file gets the user's name once it is whole */
    ExportFormat(IOBiConsumer<Export, Path> writer, String... endings) {
        this.writer = writer;
        this.endings = List.of(endings);
    }

    /** The format that a file of this name usually holds. */
    public static Optional<ExportFormat> suggestedBy(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "");
        return Arrays.stream(values())
                .filter(format -> format.endings.stream().anyMatch(name::endsWith))
                .findFirst();
    }

    /** Under a duty cycle, those of the GPU are estimates. */
    public boolean holdsTotals() {
        return !isTimeline() && this != WARPLINE;
    }

    boolean isTimeline() {
        return this == CHROME || this == PERFETTO || this == NVPROF || this == LEGACY;
    }

    /** Its name on the command line. */
    @Override
    public String toString() {
        return Words.of(this);
    }
}
