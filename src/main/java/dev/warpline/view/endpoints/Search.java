package dev.warpline.view.endpoints;

import dev.warpline.view.index.Index;
import dev.warpline.view.index.Index.Place;
import dev.warpline.view.index.Track;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The events of a {@link Target}.
 *
 * @param matches the first names: those that were found, heaviest first, and then those that only hold the text
 * @param more how many names are not listed
 * @param found the next event after a place, or before it; it wraps around
 */
public record Search(
        long count,
        long totalNs,
        List<Match> matches,
        long more,
        @Nullable Place found) {
    private static final int MAX_LISTED = 50;

    /**
     * The events of one name.
     *
     * @param name in full; null where they have many
     */
    public record Match(
            @Nullable String name,
            String label,
            String style,
            Track.Kind kind,
            long count,
            long totalNs,
            boolean chosen) {}

    /** Which of them an event is, from 1. */
    public record Ordinal(@Nullable Long number) {}

    public static Search of(ViewedTrace trace, Request request) {
        Target target = Target.of(trace.index, request);
        List<Match> all = switch (target) {
            case Target.Work work -> List.of(trace.total(work));
            case Target.Names(BitSet chosen, BitSet near) ->
                Stream.concat(matches(trace.index, chosen, true), matches(trace.index, near, false))
                        .toList();
        };
        Place found = null;
        if (request.has("start")) {
            long start = request.number("start");
            Place origin = new Place((int) request.number("lane"), request.number("position"), start, start, "");
            found = trace.hits(target).next(origin, !request.has("back"));
        }
        return new Search(
                all.stream().filter(Match::chosen).mapToLong(Match::count).sum(),
                all.stream().filter(Match::chosen).mapToLong(Match::totalNs).sum(),
                all.stream().limit(MAX_LISTED).toList(),
                Math.max(0, all.size() - MAX_LISTED),
                found);
    }

    public static Ordinal ordinal(ViewedTrace trace, Request request) {
        Details.Event event = Details.Event.of(trace.index, request);
        return new Ordinal(
                trace.hits(Target.of(trace.index, request)).numberOf(trace.index.place(event.lane(), event.cell())));
    }

    private static Stream<Match> matches(Index index, BitSet names, boolean chosen) {
        return names.stream()
                .mapToObj(index.names::get)
                .map(name -> new Match(
                        name.text(), name.label(), name.style(), name.kind(), name.count(), name.totalNs(), chosen))
                .sorted(Comparator.comparingLong(match -> -match.totalNs));
    }
}
