package dev.warpline.view.index;

import dev.warpline.report.output.Text;
import dev.warpline.report.output.Unit;
import dev.warpline.store.Database;
import dev.warpline.view.index.Track.Kind;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Indexes counters, and the memory in use as one more. A reading lasts until the next, but page faults are events, not levels. */
public final class CounterTracks {
    /** The style of a counter that is summed from allocations, and so holds until it changes. Others are readings. */
    public static final String SUMMED = "summed:counter";

    private static final Map<String, String> WORDS =
            Map.of("w", "(W)", "mhz", "(MHz)", "c", "(°C)", "percent", "(%)", "pcie", "PCIe", "torch", "PyTorch");
    private static final Set<String> ACRONYMS = Set.of("sm", "gpu", "cpu", "dram", "fp32");

    private CounterTracks() {}

    public static Unit unit(String counter) {
        return counter.endsWith("bytes")
                ? Unit.BYTES
                : counter.endsWith("bytes_per_second") ? Unit.BYTES_PER_SECOND : Unit.COUNT;
    }

    /** Such as {@code SM clock (MHz)} for {@code sm_clock_mhz}. */
    public static String title(String counter) {
        String title = Arrays.stream(
                        counter.replaceFirst("_bytes(_per_second)?$", "").split("_"))
                .map(word -> ACRONYMS.contains(word) ? word.toUpperCase(Locale.ROOT) : WORDS.getOrDefault(word, word))
                .collect(Collectors.joining(" "));
        return title.isEmpty() ? counter : Text.capitalised(title);
    }

    static void add(Database database, IndexWriter index) {
        Map<String, Integer> names = new HashMap<>();
        String readings = """
                SELECT process, device, name, time_ns, value, time_ns + least(
                           lead(time_ns, 1, %d) OVER (PARTITION BY process, device, name ORDER BY time_ns) - time_ns,
                           coalesce(duration_ns, CASE WHEN contains(name, 'fault') THEN 0 END)) AS end_ns, summed
                FROM (
                  SELECT process, device, coalesce(name, 'counter') AS name, time_ns, value, duration_ns, false AS summed FROM counters
                  -- PyTorch's count at exit is one reading, and no line over time.
                  QUALIFY count(*) OVER (PARTITION BY process, device, name) > 1 OR NOT coalesce(starts_with(name, 'torch_'), false)
                  UNION ALL
                  SELECT process, device, kind || '_bytes', time_ns,
                         sum(sum(change)) OVER (PARTITION BY process, device, kind ORDER BY time_ns)::DOUBLE, NULL, true
                  FROM (SELECT process, device, kind,
                               unnest([start_ns, end_ns]) AS time_ns, unnest([bytes, -bytes]) AS change
                        FROM (SELECT process, device, coalesce(memory_kind, 'device') || '_memory' AS kind, start_ns, end_ns, bytes FROM allocations
                              UNION ALL SELECT process, device, 'live_tensors', start_ns, end_ns, bytes FROM tensors))
                  WHERE time_ns IS NOT NULL GROUP BY process, device, kind, time_ns
                ) WHERE time_ns IS NOT NULL AND isfinite(value) ORDER BY time_ns, end_ns""".formatted(index.span.end());
        database.forEach(readings, row -> {
            String counter = row.textOrEmpty(3);
            int name = names.computeIfAbsent(
                    counter, _ -> index.name(Kind.COUNTER, counter, title(counter), row.flag(7) ? SUMMED : "counter"));
            index.track(new Track.Key(Kind.COUNTER, row.number(1), row.number(2), counter))
                    .addTo(0, row.number(4), row.number(6), name, 0, Cell.idOfReading(row.real(5)));
        });
    }
}
