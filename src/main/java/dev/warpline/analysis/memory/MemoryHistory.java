package dev.warpline.analysis.memory;

import dev.warpline.analysis.Span;
import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.trace.framework.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The memory in use over time, in groups. Each slice shows its fullest moment, so that no peak falls between two. */
public record MemoryHistory(List<Series> series, long[] timesNs) {
    private static final int MAX_GROUPS = 9;

    /** @param bytes for each slice */
    public record Series(String label, long[] bytes) {}

    /** @param byLine otherwise by category */
    public static MemoryHistory of(Database database, Moment place, Span span, int slices, boolean byLine) {
        String label = byLine
                ? "coalesce(line_label(file, line), 'no line')"
                : "coalesce(category, if(allocator IS NULL, 'allocations', 'tensors'))";
        String blocks = "(SELECT " + label + " AS label, bytes, greatest(start_ns, " + span.start() + ") AS start_ns,"
                + " least(end_ns, " + span.end()
                + ") AS end_ns FROM memory_blocks LEFT JOIN stack_lines USING (stack_id)"
                + " WHERE " + place.place() + " AND start_ns < " + span.end() + " AND coalesce(end_ns > " + span.start()
                + ", true))";
        // The longest lived lie at the bottom, where they stay level.
        List<String> labels = new ArrayList<>(database.list(
                "SELECT label FROM (SELECT label, sum(bytes::DOUBLE * (end_ns - start_ns)) AS area,"
                        + " area / sum(bytes) AS life FROM " + blocks + " GROUP BY ALL ORDER BY area DESC, label LIMIT "
                        + MAX_GROUPS + ") ORDER BY list_position(" + texts(Tensor.CATEGORIES)
                        + ", label), life DESC, label",
                row -> row.textOrEmpty(1)));
        String names = texts(labels);
        labels.add("others");
        Sweep sweep = new Sweep(span, labels.size(), slices);
        database.scan(
                "SELECT unnest([start_ns, end_ns]) AS time_ns, coalesce(list_position(" + names + ", label), "
                        + labels.size() + ")::BIGINT - 1, unnest([bytes, -bytes]) AS change FROM " + blocks
                        + " WHERE end_ns > start_ns ORDER BY time_ns, change",
                row -> sweep.add(row[0], (int) row[1], row[2]));
        sweep.reach(span.end());
        return new MemoryHistory(
                IntStream.range(0, labels.size())
                        .mapToObj(group -> new Series(labels.get(group), sweep.bytes[group]))
                        .filter(one -> Arrays.stream(one.bytes).anyMatch(bytes -> bytes > 0))
                        .toList(),
                sweep.timesNs);
    }

    private static String texts(List<String> texts) {
        return texts.stream().map(Sql::text).collect(Collectors.joining(", ", "[", "]::VARCHAR[]"));
    }

    /** Takes the changes in order of time. */
    private static final class Sweep {
        final long[][] bytes;
        final long[] timesNs;
        private final Span span;
        private final long[] now;
        private long total;
        private long fullest;
        private int slice = -1;

        Sweep(Span span, int groups, int slices) {
            this.span = span;
            bytes = new long[groups][slices];
            timesNs = new long[slices];
            now = new long[groups];
        }

        void add(long timeNs, int group, long change) {
            reach(timeNs);
            now[group] += change;
            total += change;
            if (total > fullest) {
                keep(timeNs);
            }
        }

        void reach(long timeNs) {
            while (slice + 1 < timesNs.length && startOf(slice + 1) <= timeNs) {
                keep(startOf(++slice));
            }
        }

        private long startOf(int number) {
            return span.start() + (long) ((double) span.length() * number / timesNs.length);
        }

        private void keep(long timeNs) {
            fullest = total;
            timesNs[slice] = timeNs;
            for (int group = 0; group < now.length; group++) {
                bytes[group][slice] = now[group];
            }
        }
    }
}
