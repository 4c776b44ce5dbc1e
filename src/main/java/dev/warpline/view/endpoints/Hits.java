package dev.warpline.view.endpoints;

import dev.warpline.view.index.Cell;
import dev.warpline.view.index.Index;
import dev.warpline.view.index.Index.Place;
import dev.warpline.view.index.LaneReader;
import dev.warpline.view.index.Track;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The events that a search found, as a bit for each position of a lane. */
public record Hits(Index index, Map<Integer, BitSet> byLane) {
    private static final Comparator<Place> ORDER =
            Comparator.comparingLong(Place::start).thenComparingInt(Place::lane).thenComparingLong(Place::position);

    /** Of the events of some kinds that touch an interval. */
    public static Hits among(Index index, Set<Track.Kind> kinds, long from, long to, Predicate<Cell> isHit) {
        Map<Integer, BitSet> byLane = new HashMap<>();
        for (int lane = 0; lane < index.lanes.size(); lane++) {
            if (kinds.contains(index.trackOf(lane).key().kind())) {
                BitSet positions = new BitSet();
                index.reader(lane).events(from, to, event -> {
                    if (isHit.test(event)) {
                        positions.set((int) event.pick);
                    }
                    return true;
                });
                if (!positions.isEmpty()) {
                    byLane.put(lane, positions);
                }
            }
        }
        return new Hits(index, byLane);
    }

    /** The nearest after a place, or before it. It wraps around. */
    public @Nullable Place next(Place origin, boolean forward) {
        long edge = forward ? Long.MIN_VALUE : Long.MAX_VALUE;
        Place found = nearest(origin, forward);
        return found != null ? found : nearest(new Place(-1, 0, edge, edge, ""), forward);
    }

    /** Which hit an event is, from 1. Null if it is none. */
    public @Nullable Long numberOf(Place event) {
        if (!byLane.getOrDefault(event.lane(), new BitSet()).get((int) event.position())) {
            return null;
        }
        return byLane.entrySet().stream()
                .mapToLong(lane -> lane.getValue()
                        .get(0, eventsUpTo(lane.getKey(), event, true))
                        .cardinality())
                .sum();
    }

    /** Each hit that is wider than a pixel, and of the others one in each pixel. */
    public void picture(int lane, long from, long to, long pixelNs, Consumer<Cell> cells) {
        BitSet positions = byLane.getOrDefault(lane, new BitSet());
        LaneReader events = index.reader(lane);
        LaneReader seeker = index.reader(lane);
        int position = positions.nextSetBit(first(seeker, lane, from, _ -> true));
        while (position >= 0 && events.event(position).start <= to) {
            Cell hit = events.event(position);
            cells.accept(hit);
            long nextPixel = (Math.floorDiv(hit.start, pixelNs) + 1) * pixelNs;
            position = positions.nextSetBit(Math.max(position + 1, first(seeker, lane, nextPixel, _ -> true)));
        }
    }

    private @Nullable Place nearest(Place origin, boolean forward) {
        return byLane.entrySet().stream()
                .map(one -> {
                    int lane = one.getKey();
                    int before = eventsUpTo(lane, origin, forward);
                    int position = forward
                            ? one.getValue().nextSetBit(before)
                            : one.getValue().previousSetBit(before - 1);
                    return position < 0
                            ? null
                            : index.place(lane, index.reader(lane).event(position));
                })
                .filter(Objects::nonNull)
                .min(forward ? ORDER : ORDER.reversed())
                .orElse(null);
    }

    /** How many of a lane's events come before a place, or are it. */
    private int eventsUpTo(int lane, Place place, boolean inclusive) {
        return first(
                index.reader(lane),
                lane,
                place.start(),
                event -> ORDER.compare(index.place(lane, event), place) >= (inclusive ? 1 : 0));
    }

    /** The position of the first such event that has not ended before a time, or else the lane's length. */
    private int first(LaneReader reader, int lane, long time, Predicate<Cell> wanted) {
        long[] position = {index.lanes.get(lane).events()};
        reader.events(time, Long.MAX_VALUE, event -> {
            boolean isIt = wanted.test(event);
            position[0] = isIt ? event.pick : position[0];
            return !isIt;
        });
        return (int) position[0];
    }
}
