package dev.warpline.view.endpoints;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.operators.Peaks;
import dev.warpline.store.Values;
import java.util.List;
import java.util.stream.Stream;

/** The device's published peaks, for a roofline of the kernels' counters. */
public final class Roofs {
    private static final String DEVICE = """
            SELECT name, multiprocessors, round(memory_bytes / 2 ^ 30) AS gibibytes,
                   EXISTS (FROM kernel_counters WHERE fp64_percent >= 10) AS uses_doubles,
                   EXISTS (FROM kernel_counters WHERE tensor_percent >= 1) AS uses_tensor_cores
            FROM devices WHERE name IS NOT NULL AND coalesce(api, 'cuda') = 'cuda' ORDER BY process, device LIMIT 1""";

    /** @param rate operations a second */
    public record Roof(String name, double rate, double bytesPerSecond) {}

    private Roofs() {}

    public static boolean hasCounters(ViewedTrace trace) {
        return trace.database().number("SELECT count(*) FROM kernel_profiles") > 0;
    }

    /** None for a device that is not known. */
    public static List<Roof> of(ViewedTrace trace) {
        return trace.analyse(
                Scope.Filter.NONE,
                scope -> scope.database().list(DEVICE, Values::copy).stream()
                        .flatMap(Roofs::of)
                        .toList());
    }

    private static Stream<Roof> of(Values device) {
        Peaks peaks = Peaks.of(
                device.textOrEmpty("name"), device.numberOrZero("multiprocessors"), device.numberOrZero("gibibytes"));
        if (peaks == null) {
            return Stream.empty();
        }
        return Stream.of(
                        "FP32",
                        device.flag("uses_doubles") ? "FP64" : "",
                        device.flag("uses_tensor_cores") ? "FP16" : "")
                .filter(precision -> peaks.rate(precision) > 0)
                .map(precision -> new Roof(
                        precision + " " + Figures.flops(peaks.rate(precision)) + "/s",
                        peaks.rate(precision),
                        peaks.bytesPerSecond()));
    }
}
