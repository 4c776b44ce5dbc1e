package dev.warpline.view.endpoints;

import dev.warpline.view.index.Cell;
import dev.warpline.view.index.Index;
import dev.warpline.view.index.Index.Place;
import dev.warpline.view.index.Track.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What happened in a time range. As in the reports, work, calls and ranges count whole where they start, and the rest
 * for the part that lies inside.
 *
 * @param busy the share of the interval in which the devices worked, on average
 */
public record Selection(@Nullable Double busy, List<Section> sections) {
    private static final Set<Kind> WHOLE = EnumSet.of(Kind.OPS, Kind.CALLS, Kind.RANGES);
    private static final int MAX_ENTRIES = 100;
    private static final List<Map.Entry<Kind, String>> TITLES = List.of(
            Map.entry(Kind.OPS, "GPU work"),
            Map.entry(Kind.IDLE, "GPU idle"),
            Map.entry(Kind.FRAMES, "Your code"),
            Map.entry(Kind.CALLS, "API calls"),
            Map.entry(Kind.RANGES, "Ranges"));

    /**
     * The heaviest names of one kind.
     *
     * @param earlier how many reach into the range from before it, and are left out
     * @param later how many reach past its end, and count whole
     */
    public record Section(String title, long count, long earlier, long later, List<Entry> entries) {}

    /** The events of one name. */
    public record Entry(String style, long count, long totalNs, Place longest) {}

    private static final class Sum {
        long count;
        long totalNs;
        int lane;
        Cell longest = new Cell();
    }

    public static Selection of(ViewedTrace trace, Request request) {
        Index index = trace.index;
        long from = request.number("from");
        long to = request.number("to");
        Sum[] sums = new Sum[index.names.size()];
        long[] earlier = new long[Kind.values().length];
        long[] later = new long[earlier.length];
        for (int number = 0; number < index.lanes.size(); number++) {
            int lane = number;
            Kind kind = index.trackOf(lane).key().kind();
            boolean countsWhole = WHOLE.contains(kind);
            index.reader(lane).events(from, to, event -> {
                long inside = Math.min(to, event.end) - Math.max(from, event.start);
                if (countsWhole && event.start < from) {
                    earlier[kind.ordinal()] += inside > 0 ? 1 : 0;
                } else if ((event.flags & Cell.UNFINISHED) == 0 && (countsWhole ? event.start < to : inside > 0)) {
                    later[kind.ordinal()] += countsWhole && event.end > to ? 1 : 0;
                    if (sums[event.name] == null) {
                        sums[event.name] = new Sum();
                    }
                    Sum sum = sums[event.name];
                    if (sum.count++ == 0 || event.busy > sum.longest.busy) {
                        sum.longest = event.copy();
                        sum.lane = lane;
                    }
                    sum.totalNs += countsWhole ? event.busy : inside;
                }
                return true;
            });
        }
        List<Section> sections = new ArrayList<>();
        for (Map.Entry<Kind, String> title : TITLES) {
            List<Entry> entries = entries(index, sums, title.getKey());
            int kind = title.getKey().ordinal();
            if (!entries.isEmpty() || earlier[kind] > 0) {
                sections.add(new Section(
                        title.getValue(),
                        entries.stream().mapToLong(Entry::count).sum(),
                        earlier[kind],
                        later[kind],
                        entries.stream().limit(MAX_ENTRIES).toList()));
            }
        }
        double available = (double) index.tracks(Kind.ACTIVITY).size() * (to - from);
        long busyNs = entries(index, sums, Kind.ACTIVITY).stream()
                .mapToLong(Entry::totalNs)
                .sum();
        return new Selection(available > 0 ? busyNs / available : null, sections);
    }

    private static List<Entry> entries(Index index, Sum[] sums, Kind kind) {
        return Arrays.stream(sums)
                .filter(sum -> sum != null && index.names.get(sum.longest.name).kind() == kind)
                .map(sum -> new Entry(
                        index.names.get(sum.longest.name).style(),
                        sum.count,
                        sum.totalNs,
                        index.place(sum.lane, sum.longest)))
                .sorted(Comparator.comparingLong(entry -> -entry.totalNs))
                .toList();
    }
}
