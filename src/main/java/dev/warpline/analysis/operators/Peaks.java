package dev.warpline.analysis.operators;

import dev.warpline.system.Resources;
import dev.warpline.trace.framework.Dtype;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A device's published rates: a line of peaks.txt.
 *
 * @param flops a second, by the name of a precision
 */
public record Peaks(String device, Pattern reported, double bytesPerSecond, Map<String, Double> flops) {
    static final String FP32 = "FP32";
    static final String TF32 = "TF32";

    private static final List<Peaks> ALL = read();

    /** @param gibibytes tells apart the variants that have one name, and with the multiprocessors those that have none */
    public static @Nullable Peaks of(String name, long multiprocessors, long gibibytes) {
        String reported = name + "; " + multiprocessors + " units; " + gibibytes + " GiB";
        // A slice of a device has a share of its peaks, and a laptop's chip is not its namesake.
        return name.matches("(?i).*(MIG|Laptop|Mobile|Max-Q).*")
                ? null
                : ALL.stream()
                        .filter(peaks -> peaks.reported.matcher(reported).find())
                        .findFirst()
                        .orElse(null);
    }

    /** NaN where the device has no such rate. */
    public double rate(@Nullable String precision) {
        return flops.getOrDefault(precision, Double.NaN);
    }

    /** The name of the rate at which products of this type can run, or null. */
    static @Nullable String precisionOf(Dtype dtype) {
        return switch (dtype.brief()) {
            case "f64", "f32", "f16", "f8", "f4" -> "FP" + dtype.brief().substring(1);
            case "bf16" -> "BF16";
            case "i8", "u8" -> "INT8";
            default -> null;
        };
    }

    private static List<Peaks> read() {
        List<String[]> lines = Resources.lines(Peaks.class, "peaks.txt")
                .map(line -> line.split(" {2,}", -1))
                .toList();
        String[] headings = lines.getFirst();
        return lines.stream().skip(1).map(cells -> parse(headings, cells)).toList();
    }

    private static Peaks parse(String[] headings, String[] cells) {
        Map<String, Double> flops = new HashMap<>();
        for (int i = 2; i < headings.length - 2; i++) {
            if (!cells[i].equals("-")) {
                flops.put(headings[i], 1e12 * Double.parseDouble(cells[i]));
            }
        }
        Pattern reported = Pattern.compile("\\b(?:" + cells[headings.length - 1] + ")", Pattern.CASE_INSENSITIVE);
        return new Peaks(cells[0], reported, 1e9 * Double.parseDouble(cells[1]), flops);
    }
}
