package dev.warpline.view.index;

import dev.warpline.store.Database;
import dev.warpline.view.index.Track.Key;
import dev.warpline.view.index.Track.Kind;
import java.util.HashMap;
import java.util.Map;

/** Indexes counters, and the memory in use as one more. A reading lasts until the next. */
public final class CounterTracks {
    private static final String READINGS = """
            SELECT * FROM (
              SELECT process, device, coalesce(name, 'counter') AS name, time_ns, value, duration_ns FROM counters
              UNION ALL
              SELECT process, device, kind || '_memory_bytes', time_ns,
                     sum(sum(change)) OVER (PARTITION BY process, device, kind ORDER BY time_ns)::DOUBLE, NULL
              FROM (SELECT process, device, coalesce(memory_kind, 'device') AS kind,
                           unnest([start_ns, end_ns]) AS time_ns, unnest([bytes, -bytes]) AS change FROM allocations)
              WHERE time_ns IS NOT NULL GROUP BY process, device, kind, time_ns
            ) WHERE time_ns IS NOT NULL AND isfinite(value) ORDER BY time_ns""";

    private record Reading(long time, long longest, double value) {}

    private CounterTracks() {}

    public static void add(Database database, IndexWriter index) {
        Map<Key, Reading> last = new HashMap<>();
        database.forEach(READINGS, row -> {
            Key key = new Key(Kind.COUNTER, Database.longOrNull(row, 1), Database.longOrNull(row, 2), row.getString(3));
            long time = row.getLong(4);
            long duration = row.getLong(6);
            // Page faults are events, not levels.
            long longest = row.wasNull() && !key.part().contains("fault") ? Long.MAX_VALUE : duration;
            Reading before = last.put(key, new Reading(time, longest, row.getDouble(5)));
            if (before != null) {
                write(index, key, before, time);
            }
        });
        last.forEach((key, reading) -> write(index, key, reading, index.span.end()));
    }

    private static void write(IndexWriter index, Key key, Reading reading, long next) {
        long end = reading.time + Math.min(reading.longest, next - reading.time);
        int name = index.name(Kind.COUNTER, key.part(), key.part(), "counter");
        index.track(key).addTo(0, reading.time, end, name, 0, Cell.idOfReading(reading.value));
    }
}
