package dev.warpline.importers;

import dev.warpline.system.Words;
import dev.warpline.trace.TraceSink;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Supplier;

/** How often each kind of damage was met, and where first. */
public final class Losses {
    private final Map<Damage, Tally> tallies = new EnumMap<>(Damage.class);

    private static final class Tally {
        long count;
        String firstPlace = "";
    }

    /** @param place not shown if it is empty */
    public void count(Damage kind, Supplier<String> place) {
        Tally tally = tallies.computeIfAbsent(kind, _ -> new Tally());
        if (tally.count++ == 0) {
            tally.firstPlace = place.get();
        }
    }

    boolean has(Damage kind) {
        return tallies.containsKey(kind);
    }

    public void writeTo(TraceSink sink, long process) {
        tallies.forEach((kind, tally) -> {
            String place =
                    tally.firstPlace.isEmpty() ? "" : (tally.count > 1 ? " (first: " : " (") + tally.firstPlace + ")";
            sink.loss(process, Words.of(kind), tally.count, kind.detail(tally.count) + place);
        });
    }
}
