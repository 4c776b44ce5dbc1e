package dev.warpline.analysis;

import dev.warpline.store.Database;
import java.util.Arrays;
import java.util.EnumMap;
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

        Map<Cause.Part, Long> split = new EnumMap<>(Cause.Part.class);
        Arrays.stream(Cause.Part.values())
                .filter(part -> part != Cause.Part.NOT_TRACED)
                .forEach(part -> split.put(part, 0L));
        database.records(
                        "SELECT cause, sum(total_ns) AS total_ns FROM wall_time WHERE gpu IS NULL GROUP BY cause",
                        Total.class)
                .forEach(total -> split.merge(total.cause.part, total.totalNs, Long::sum));
        return new WallSplit(
                split,
                database.number("SELECT coalesce(sum(overlap_ns), 0) FROM stream_overlap"),
                database.number("SELECT count(DISTINCT (process, device, stream)) FROM stream_time"));
    }

    public long busyNs() {

        return split.getOrDefault(Cause.Part.KERNELS, 0L) + split.getOrDefault(Cause.Part.COPIES, 0L);
    }
}
