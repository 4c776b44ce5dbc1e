package dev.warpline.importers.audit;

import dev.warpline.trace.Row;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** When the records of one clock took place. A few that lie days from all the rest are taken for strays. */
final class Times {
    private static final long DAY = TimeUnit.DAYS.toNanos(1);
    private static final int MAX_DAYS = 64;
    private static final int MARGIN_LENGTHS = 100;

    private final NavigableMap<Long, Day> days = new TreeMap<>();
    private Day current = new Day();
    private long weight;
    private long earliest = Long.MAX_VALUE;
    private long latest = Long.MIN_VALUE;
    private boolean scattered;

    /** The starts of one day. */
    private static final class Day {
        long first = Long.MAX_VALUE;
        long last = Long.MIN_VALUE;
        long weight;

        Interval starts() {
            return new Interval(first, last);
        }
    }

    void add(long startNs, long endNs) {
        earliest = Math.min(earliest, startNs);
        latest = Math.max(latest, Math.max(startNs, endNs));
        long day = Math.floorDiv(startNs, DAY);
        if (day != Math.floorDiv(current.first, DAY)) {
            scattered |= days.size() == MAX_DAYS && !days.containsKey(day);
            current = scattered ? current : days.computeIfAbsent(day, _ -> new Day());
        }
        current.first = Math.min(current.first, startNs);
        current.last = Math.max(current.last, startNs);
        // What a profiler failed to time starts at 0 or has no length, and must not outvote the rest.
        if (startNs != 0 && endNs != Row.NULL && endNs > startNs) {
            current.weight++;
            weight++;
        }
    }

    boolean isEmpty() {
        return days.isEmpty();
    }

    /** Every start and end. */
    Interval all() {
        return new Interval(earliest, latest);
    }

    /** The starts of the records that are no strays. */
    Interval starts() {
        Interval starts = days.values().stream()
                .max(Comparator.comparingLong(day -> day.weight))
                .orElseThrow()
                .starts();
        for (Day day : days.values()) {
            if (scattered || day.weight * 4 >= weight) {
                starts = starts.union(day.starts());
            }
        }
        for (Day day : days.values()) {
            if (withMargin(starts).meets(day.starts())) {
                starts = starts.union(day.starts());
            }
        }
        return starts;
    }

    /** No true time lies outside these. */
    Interval bounds() {
        return isEmpty() || scattered ? Interval.ALWAYS : withMargin(starts());
    }

    private static Interval withMargin(Interval starts) {
        return starts.widened(MARGIN_LENGTHS, DAY);
    }
}
