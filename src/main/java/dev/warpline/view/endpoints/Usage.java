package dev.warpline.view.endpoints;

import dev.warpline.view.index.AnalysisTracks;
import dev.warpline.view.index.Index;
import dev.warpline.view.index.Name;
import dev.warpline.view.index.Slices;
import dev.warpline.view.index.Track;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** How the devices spent each equal slice of the run: working, or idle for some cause. */
public record Usage(long length, List<Series> series) {
    /** @param shares of each slice, in thousandths, on average over the devices */
    public record Series(String label, String style, long[] shares) {}

    public static Usage of(Index index) {
        long length = index.span.length();
        int devices = index.tracks(Track.Kind.ACTIVITY).size();
        List<Series> series = new ArrayList<>();
        for (Slices slices : index.slices) {
            long[] shares = new long[Slices.COUNT];
            Arrays.setAll(shares, slice -> {
                double width = Slices.startOf(slice + 1, length) - Slices.startOf(slice, length);
                return Math.round(1000.0 * slices.times()[slice] / (width * Math.max(1, devices)));
            });
            Name name = index.names.get(slices.name());
            series.add(new Series(name.text().split(AnalysisTracks.SEPARATOR, 2)[0], name.style(), shares));
        }
        return new Usage(length, series);
    }
}
