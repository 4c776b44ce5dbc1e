package dev.warpline.fixes;

import dev.warpline.analysis.StudentT;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The time of a step.
 *
 * @param noiseNs how far off it may be, at about 95%
 * @param steps each one's time on the host
 */
record Timing(double stepNs, double noiseNs, List<Long> steps) {
    /** Runs differ by this much for reasons that no one of them shows. */
    private static final double MIN_GAIN = 0.02;

    /** @param ends of the steps on the host, of which the first and the last waited for the device */
    static Timing of(long[] ends) {
        int count = ends.length - 1;
        List<Long> steps = IntStream.range(0, count)
                .mapToObj(step -> ends[step + 1] - ends[step])
                .toList();
        // A host that runs ahead gains its lead in the first steps, and waits it out in the last.
        int edge = count > 4 ? Math.ceilDiv(count, 10) : 0;
        return new Timing(
                (double) (ends[count] - ends[0]) / count, errorOfMean(steps.subList(edge, count - edge)), steps);
    }

    /** Of two runs of the same steps. What both have in one place, such as an epoch's end, is no noise. */
    Timing with(Timing again) {
        double noise = Math.max(errorBeside(again, 1) / 2, Math.abs(stepNs - again.stepNs));
        return new Timing((stepNs + again.stepNs) / 2, noise, steps);
    }

    /** Likewise for a changed run, in which such places may have kept their length or shrunk with the rest. */
    Timing beside(Timing baseline) {
        double paired = Math.min(errorBeside(baseline, 1), errorBeside(baseline, stepNs / baseline.stepNs));
        return new Timing(stepNs, steps.size() == baseline.steps.size() ? Math.min(noiseNs, paired) : noiseNs, steps);
    }

    private double errorBeside(Timing other, double scale) {
        return errorOfMean(IntStream.range(0, Math.min(steps.size(), other.steps.size()))
                .mapToObj(step -> steps.get(step) - Math.round(scale * other.steps.get(step)))
                .toList());
    }

    boolean isUneven() {
        return noiseNs > 2 * MIN_GAIN * stepNs;
    }

    boolean beats(Timing other) {
        return other.stepNs - stepNs > Math.max(Math.hypot(noiseNs, other.noiseNs), MIN_GAIN * other.stepNs);
    }

    /**
     * By how far the running total strays from an even pace. For independent steps that is about their standard error.
     * Unlike it, this grows with drift, and shrinks where a loader's bursts even out.
     */
    private static double errorOfMean(List<Long> steps) {
        double mean = steps.stream().mapToLong(Long::longValue).average().orElse(0);
        double lag = 0;
        double most = 0;
        double least = 0;
        for (long step : steps) {
            lag += step - mean;
            most = Math.max(most, lag);
            least = Math.min(least, lag);
        }
        return StudentT.at95(Math.max(1, steps.size() - 1)) * (most - least) / steps.size();
    }
}
