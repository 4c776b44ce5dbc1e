package dev.warpline.analysis;

import dev.warpline.store.Database;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Where the wall time went, and how much of it the devices and their streams were busy.
 *
 * @param split adds up to the wall time
 */
public record WallSplit(Map<Cause.Part, Long> split, long overlapNs, long streams) {
    private record Total(Cause cause, long totalNs) {}

    public static WallSplit of(Scope scope) {
        Database database = scope.database();

        List<Cause.Part> parts = Arrays.stream(Cause.Part.values())
                .filter(part -> part != Cause.Part.NOT_TRACED)
                .toList();
        return new WallSplit(
                byPart(database, "wall_time WHERE gpu IS NULL", parts),
                database.number("SELECT coalesce(sum(overlap_ns), 0) FROM stream_overlap"),
                database.number("SELECT count(DISTINCT (process, device, stream)) FROM stream_time"));
    }

    /** The split with the time between a duty cycle's windows shared out. */
    public Map<Cause.Part, Long> estimated(Scope scope) {
        return byPart(scope.database(), "estimated_wall_time", split.keySet());
    }

    private static Map<Cause.Part, Long> byPart(Database database, String rows, Collection<Cause.Part> always) {
        Map<Cause.Part, Long> times = new EnumMap<>(Cause.Part.class);
        always.forEach(part -> times.put(part, 0L));
        database.records("SELECT cause, sum(total_ns) AS total_ns FROM " + rows + " GROUP BY cause", Total.class)
                .forEach(total -> times.merge(total.cause.part, total.totalNs, Long::sum));
        return times;
    }

    public long busyNs() {
        return split.getOrDefault(Cause.Part.KERNELS, 0L) + split.getOrDefault(Cause.Part.COPIES, 0L);
    }
}
