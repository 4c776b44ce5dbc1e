package dev.warpline.analysis;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Where the wall time went, and how much of it the devices and their streams were busy.
 *
 * @param split adds up to the wall time
 * @param steadyFrom where warm-up ends, or {@link Row#NULL} for work that does not repeat
 */
public record WallTime(
        Map<Cause, Long> split, long busyNs, long overlapNs, long streams, long steadyFrom, long steadyBusyNs) {

    /** A moment goes to the first of these that holds. */
    public enum Cause {
        KERNELS("GPU computing"),
        COPIES("GPU copying"),
        START_UP("start-up and compiling"),
        CPU("CPU working, GPU idle"),
        UNFINISHED("GPU work never finished"),
        GPU_WAIT("launch and wait latency"),
        INPUT("waiting for I/O"),
        WAITING("sleeping or locked"),
        OTHER("not sampled");

        public final String label;

        Cause(String label) {
            this.label = label;
        }
    }

    /** Drivers keep threads of their own that spin or sleep whatever the program does, so those do not count. */
    private static final String INTERVALS = """
            SELECT * FROM (
              SELECT o.start_ns, o.end_ns, CASE WHEN kind = 'kernel' THEN 0 ELSE 1 END AS cause,
                     (hash(coalesce(d.uuid, d.name || o.device, o.device::VARCHAR)) >> 1)::BIGINT AS device,
                     (hash(o.process, o.stream) >> 1)::BIGINT AS lane, o.stream IS NOT NULL AS in_stream,
                     d.api = 'opencl' AND 'pageable' IN (src_memory, dst_memory) AS doubtful
              FROM gpu_ops o LEFT JOIN devices d USING (process, device) WHERE o.end_ns IS NOT NULL
              UNION ALL
              SELECT start_ns, end_ns, 2, 0, 0, false, false FROM ranges WHERE source = 'compile' AND end_ns IS NOT NULL
              UNION ALL
              SELECT time_ns - weight_ns, time_ns,
                     CASE state WHEN 'running' THEN 3 WHEN 'gpu' THEN CASE WHEN time_ns > $unfinished THEN 4 ELSE 5 END
                                WHEN 'io' THEN 6 ELSE 7 END, 0, 0, false, false
              FROM samples
              WHERE weight_ns IS NOT NULL AND (thread IN (SELECT pid FROM processes)
                    OR stack_id IN (SELECT stack_id FROM stacks WHERE NOT library OR language <> 'native' AND state = 'running'))
            ) ORDER BY start_ns""";

    private static final String FIRST_UNFINISHED = """
            SELECT coalesce(min(start_ns), 9223372036854775807) FROM calls
            WHERE call_id IN (SELECT call_id FROM gpu_ops WHERE end_ns IS NULL)""";

    /** Warm-up lasts until the kernels that make up 99% of the launches have each run once. */
    private static final String STEADY_FROM = """
            WITH kernels AS (
              SELECT count(*) AS launches, min(end_ns) AS first_end FROM gpu_ops
              WHERE kind = 'kernel' AND end_ns IS NOT NULL GROUP BY name),
            seen AS (
              SELECT first_end, sum(launches) OVER (ORDER BY first_end) / sum(launches) OVER () AS share,
                     avg(launches) OVER () AS repeats FROM kernels)
            SELECT min(first_end) FROM seen WHERE share >= 0.99 AND repeats >= 3""";

    public static WallTime of(Scope scope) {
        Span span = scope.span();
        long steadyFrom = scope.database().number(STEADY_FROM);
        Partition partition = new Partition(Cause.values().length, span);
        Union steadyBusy = new Union();
        Map<Long, Overlap> overlaps = new HashMap<>();
        Set<Long> lanes = new HashSet<>();
        String unfinished = "(" + scope.database().number(FIRST_UNFINISHED) + ")";
        scope.database().forEach(INTERVALS.replace("$unfinished", unfinished), row -> {
            long start = row.getLong(1);
            long end = row.getLong(2);
            int cause = row.getInt(3);
            partition.add(cause, start, end);
            if (cause <= Cause.COPIES.ordinal()) {
                steadyBusy.add(Math.max(start, steadyFrom), Math.min(end, span.end()));
            }
            if (row.getBoolean(6)) {
                long lane = row.getLong(5);
                lanes.add(lane);
                // The event of such a copy also spans its wait for other queues.
                if (!row.getBoolean(7)) {
                    overlaps.computeIfAbsent(row.getLong(4), _ -> new Overlap()).add(lane, start, end);
                }
            }
        });
        long[] totals = partition.finish();
        Map<Cause, Long> split = new EnumMap<>(Cause.class);
        for (Cause cause : Cause.values()) {
            split.put(cause, totals[cause.ordinal()]);
        }
        return new WallTime(
                split,
                totals[Cause.KERNELS.ordinal()] + totals[Cause.COPIES.ordinal()],
                overlaps.values().stream().mapToLong(Overlap::length).sum(),
                lanes.size(),
                steadyFrom,
                steadyBusy.length());
    }
}
