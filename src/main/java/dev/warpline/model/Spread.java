package dev.warpline.model;

import java.util.Arrays;

/** The middle of some times and half their interquartile range, neither of which a few slow passes move. */
record Spread(long median, long halfRange) {
    static Spread of(long[] times) {
        long[] sorted = times.clone();
        Arrays.sort(sorted);
        return new Spread(
                Math.round(quantile(sorted, 0.5)), Math.round((quantile(sorted, 0.75) - quantile(sorted, 0.25)) / 2));
    }

    private static double quantile(long[] sorted, double share) {
        double place = share * (sorted.length - 1);
        int below = (int) place;
        int above = Math.min(below + 1, sorted.length - 1);
        return sorted[below] + (place - below) * (sorted[above] - sorted[below]);
    }
}
