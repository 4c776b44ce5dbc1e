package dev.warpline.nvprof;

import dev.warpline.importers.NvprofMetric;
import dev.warpline.importers.ncu.Ncu;
import dev.warpline.report.Spelling;
import dev.warpline.store.Folders;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which metrics the flags ask for, and which can be had. */
final class Metrics {
    private static final String ALL = "all";

    private Metrics() {}

    /** Whether the flags name none, and so any will do. */
    static boolean wantsAll(Options options) {
        return List.of(options.value(Flag.METRICS, ALL).split(",")).contains(ALL);
    }

    /** Refuses a name that is unknown, or that a live run can't collect. */
    static List<NvprofMetric> asked(Options options) {
        if (wantsAll(options)) {
            return NvprofMetric.ALL;
        }
        return Stream.of(options.value(Flag.METRICS, "").split(",", -1))
                .map(String::strip)
                .distinct()
                .map(name -> NvprofMetric.named(name)
                        .filter(metric -> metric.hasEquivalent() || options.has(Flag.IMPORT_PROFILE))
                        .orElseThrow(() -> refusal(name)))
                .toList();
    }

    private static Stop refusal(String name) {
        boolean isKnown = NvprofMetric.named(name).isPresent();
        List<String> words = isKnown ? List.of(name.split("_")) : List.of();
        // For a real name, the words that it shares count first; for a slip, only the letters.
        String nearest = equivalents()
                .map(NvprofMetric::name)
                .min(Comparator.comparingLong((String other) -> -Stream.of(other.split("_"))
                                .filter(words::contains)
                                .count())
                        .thenComparingInt(other -> Spelling.distance(name, other)))
                .orElseThrow();
        return new Stop(
                Stop.USAGE,
                "Metric \"" + name
                        + (isKnown
                                ? "\" has no equivalent in Nsight Compute, which reads the counters."
                                : "\" cannot be found."),
                "The nearest is " + nearest + ". --query-metrics lists them all.");
    }

    /** Those that this machine's GPUs have; or all with an equivalent, where ncu can't say. */
    static List<NvprofMetric> available(Optional<Ncu> ncu) throws IOException {
        Set<String> counters = ncu.isEmpty() ? Set.of() : countersOf(ncu.get());
        List<NvprofMetric> found = equivalents()
                .filter(metric -> metric.inputs().stream()
                        .allMatch(input -> counters.contains(input.substring(0, input.indexOf('.')))))
                .toList();
        return found.isEmpty() ? equivalents().toList() : found;
    }

    static void printAvailable(Optional<Ncu> ncu, PrintWriter out) throws IOException {
        out.print("Available Metrics:\n%32s   Description\n".formatted("Name"));
        available(ncu).forEach(metric -> out.print("%32s:  %s\n\n".formatted(metric.name(), metric.label())));
    }

    private static Set<String> countersOf(Ncu ncu) throws IOException {
        Path folder = Files.createTempDirectory(Platform.temporaryFolder(System.getenv()), "warpline-nvprof-");
        try (Stream<String> lines = Files.lines(ncu.print(List.of("--query-metrics"), folder))) {
            return lines.map(line -> line.split(" ", 2)[0]).collect(Collectors.toSet());
        } catch (Problem noDevice) {
            return Set.of();
        } finally {
            Folders.delete(folder);
        }
    }

    private static Stream<NvprofMetric> equivalents() {
        return NvprofMetric.ALL.stream().filter(NvprofMetric::hasEquivalent);
    }
}
