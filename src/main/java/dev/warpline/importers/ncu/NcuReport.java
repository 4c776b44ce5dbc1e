package dev.warpline.importers.ncu;

import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.text.NcuCsv;
import dev.warpline.importers.text.NcuSourcePage;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Nsight Compute's own {@code .ncu-rep}. The format is closed, so the user's ncu prints it as CSV. */
public record NcuReport(Ncu ncu) {
    /** The source page does not tell launches apart, so each takes a run of ncu. */
    private static final int MAX_SOURCE_PAGES = 48;

    public static boolean recognises(Source source) throws IOException {
        return source.head().startsWith("NVR\0");
    }

    public static void readWithUsersNcu(Source source, TraceBuilder trace) throws IOException {
        Ncu ncu = Ncu.find(System.getenv())
                .orElseThrow(() -> new Problem(
                        source.name()
                                + " is a report of Nsight Compute, which only ncu can read, and ncu was not found.",
                        Ncu.HOW_TO_INSTALL
                                + " Or save `ncu --import REPORT --csv --page raw` elsewhere, and name that."));
        new NcuReport(ncu).read(source, trace);
    }

    public void read(Source source, TraceBuilder trace) throws IOException {
        Path report = source.plainFile().toAbsolutePath();
        source.progress().update("Reading " + source.shortName() + " with ncu", Double.NaN);
        // With base units, it would round to two decimals.
        Path raw = page(source, report, "raw", "--print-units", "auto", "--print-kernel-base", "mangled");
        Set<List<Object>> shapes = new HashSet<>();
        List<NcuCsv.Launch> sampled = NcuCsv.read(source.derived(raw), trace).stream()
                .filter(launch -> launch.hasSourceMetrics() && shapes.add(launch.shape()))
                .sorted(Comparator.comparingDouble(NcuCsv.Launch::durationNs).reversed())
                .toList();
        if (sampled.size() > MAX_SOURCE_PAGES) {
            trace.notice(
                    "lines_left_out",
                    "Source lines were read for the " + MAX_SOURCE_PAGES + " longest of " + sampled.size()
                            + " kernels and shapes.");
        }
        List<Path> pages = sampled.parallelStream()
                .limit(MAX_SOURCE_PAGES)
                .map(launch -> Uncheck.get(() -> sourcePage(source, report, launch.index())))
                .toList();
        for (int i = 0; i < pages.size(); i++) {
            NcuSourcePage.read(source.derived(pages.get(i)), sampled.get(i).profileId(), trace);
        }
    }

    private Path sourcePage(Source source, Path report, int index) throws IOException {
        String skipped = Integer.toString(index);
        return page(
                source,
                report,
                "source",
                "--print-source",
                "cuda,sass",
                "--launch-skip",
                skipped,
                "--launch-count",
                "1");
    }

    private Path page(Source source, Path report, String page, String... options) throws IOException {
        Stream<String> common = Stream.of("--import", report.toString(), "--csv", "--page", page);
        return ncu.print(Stream.concat(common, Stream.of(options)).toList(), source.scratch());
    }
}
