package dev.warpline.importers.protobuf;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Decimals;
import dev.warpline.importers.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The clocks that a whole Perfetto trace shares. A time is converted by the last snapshot before it. */
final class Clocks {
    private static final int SNAPSHOT_CLOCK = 1;
    private static final int SNAPSHOT_PRIMARY = 2;
    private static final int CLOCK_ID = 1;
    private static final int CLOCK_TIME = 2;
    private static final int CLOCK_INCREMENTAL = 3;
    private static final int CLOCK_UNIT = 4;

    private static final long BOOT_TIME = 6;
    private static final int MAX_CLOCKS = 128;
    private static final int MAX_HOPS = 4;

    /** By clock and then by its time, the same moment on another clock. */
    private final Map<Long, TreeMap<Long, Reading>> links = new HashMap<>();

    private final Set<Long> reached = new HashSet<>();
    private long primary = BOOT_TIME;
    private int linkCount;

    /** One clock in a snapshot. */
    record Reading(long clock, long ns, long unitNs, boolean incremental) {}

    static boolean isOfSequence(long clock) {
        return clock >= 64 && clock < 128;
    }

    static List<Reading> readings(Message snapshot) throws IOException {
        List<Reading> readings = new ArrayList<>();
        snapshot.forEach(SNAPSHOT_CLOCK, clock -> {
            long unit = Math.max(1, clock.number(CLOCK_UNIT));
            if (readings.size() < MAX_CLOCKS) {
                readings.add(new Reading(
                        clock.number(CLOCK_ID),
                        scaled(clock.number(CLOCK_TIME), unit),
                        unit,
                        clock.number(CLOCK_INCREMENTAL) != 0));
            }
        });
        return readings;
    }

    /** {@code NULL} if the value is, or if the product overflows. */
    static long scaled(long value, long unitNs) {
        long product = value * unitNs;
        return value != NULL && Math.multiplyHigh(value, unitNs) == product >> 63 ? product : NULL;
    }

    /** The clock of a snapshot that is nearest to the trace's own: that one, or else the system's with the highest id. */
    @Nullable
    Reading anchor(List<Reading> readings) {
        Reading best = null;
        for (Reading reading : readings) {
            if (!isOfSequence(reading.clock) && (best == null || rank(reading.clock) > rank(best.clock))) {
                best = reading;
            }
        }
        return best;
    }

    void relate(Message snapshot) throws IOException {
        primary = snapshot.number(SNAPSHOT_PRIMARY, primary);
        List<Reading> readings = readings(snapshot);
        Reading anchor = anchor(readings);
        for (Reading reading : readings) {
            if (anchor != null && reading.clock != anchor.clock && !isOfSequence(reading.clock)) {
                if (linkCount++ < Limits.LANES) {
                    links.computeIfAbsent(reading.clock, _ -> new TreeMap<>()).put(reading.ns, anchor);
                }
            }
        }
    }

    /** @param clock 0 for the trace's own */
    long convert(long clock, long ns) {
        long at = clock == 0 ? primary : clock;
        long time = ns;
        for (int hop = 0; hop < MAX_HOPS && at != primary && links.containsKey(at); hop++) {
            TreeMap<Long, Reading> snapshots = links.get(at);
            Map.Entry<Long, Reading> link = snapshots.floorEntry(Math.max(time, snapshots.firstKey()));
            time = Decimals.sum(Decimals.sum(time, -link.getKey()), link.getValue().ns);
            at = link.getValue().clock;
        }
        if (!areUnrelated()) {
            reached.add(at);
        }
        return time;
    }

    /** Whether the times so far ended up on more than one clock. */
    boolean areUnrelated() {
        return reached.size() > 1;
    }

    private long rank(long clock) {
        return clock == primary ? Long.MAX_VALUE : clock <= BOOT_TIME ? clock : -clock;
    }
}
