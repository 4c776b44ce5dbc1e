package dev.warpline.store;

import dev.warpline.store.parquet.ParquetPart;
import dev.warpline.trace.Clock;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** The corrections between the clocks of a trace's hosts. They are kept beside the parts, which never change. */
public final class Clocks {
    static final String PART = "all.parquet";

    private static final String STATE = "clocks.json";
    private static final String HOSTS = "hosts";
    private static final Set<String> TIMES = Set.of("start_ns", "end_ns", "time_ns", "queued_ns", "submitted_ns");

    /** In 2001. Some profilers count from 1970, and no host has been up that long. */
    private static final long MIN_EPOCH_NS = 1_000_000_000_000_000_000L;

    private Clocks() {}

    /** Notes how this host's wall clock stands to its monotonic one, for hosts that share no collective. */
    public static void noteHost(TraceFolder trace, String host) throws IOException {
        Instant now = Instant.now();
        long bootNs = now.getEpochSecond() * 1_000_000_000L + now.getNano() - System.nanoTime();
        String file = UUID.nameUUIDFromBytes(host.getBytes(StandardCharsets.UTF_8)) + ".json";
        FlatJson.write(Files.createDirectories(hosts(trace)).resolve(file), Map.of("host", host, "boot_ns", bootNs));
    }

    public static Path hosts(TraceFolder trace) {
        return trace.path().resolve(HOSTS);
    }

    /** By host, the wall time at which its monotonic clock read 0. */
    public static Map<String, Long> bootTimes(TraceFolder trace) throws IOException {
        Map<String, Long> times = new HashMap<>();
        for (Path file : Folders.list(hosts(trace), ".json")) {
            Map<String, String> facts = read(file);
            if (facts.getOrDefault("boot_ns", "").matches("[0-3]?\\d{1,18}")) {
                times.put(facts.getOrDefault("host", ""), Long.valueOf(facts.get("boot_ns")));
            }
        }
        return times;
    }

    /** A time of the trace as one since 1970, or {@link Row#NULL}: several hosts have no one clock to ask. */
    public static long epochNs(TraceFolder trace, long timeNs) throws IOException {
        if (timeNs >= MIN_EPOCH_NS) {
            return timeNs;
        }
        List<Long> boots = List.copyOf(bootTimes(trace).values());
        return boots.size() == 1 ? boots.getFirst() + timeNs : Row.NULL;
    }

    /** Changes whenever the trace grows. */
    public static String fingerprint(TraceFolder trace) {
        PartInventory inventory = PartInventory.of(trace);
        List<Integer> parts = new ArrayList<>();
        for (Table table : List.of(Table.PROCESSES, Table.COLLECTIVES, Table.GPU_OPS)) {
            parts.add(inventory.parts(table).size());
        }
        return parts.toString();
    }

    public static boolean areFor(TraceFolder trace, String fingerprint) {
        return fingerprint.equals(read(trace.path().resolve(STATE)).get("parts"))
                && (!move(trace) || Files.exists(trace.folderOf(Table.CLOCKS).resolve(PART)));
    }

    public static void write(TraceFolder trace, List<Clock> clocks, String fingerprint) throws IOException {
        if (!clocks.isEmpty()) {
            ParquetPart part = new ParquetPart(Table.CLOCKS);
            clocks.forEach(part::add);
            Folders.replace(
                    Files.createDirectories(trace.folderOf(Table.CLOCKS)).resolve(PART), part::write);
        }
        boolean move = clocks.stream().anyMatch(clock -> clock.offsetNs != 0 || clock.drift != 0);
        FlatJson.write(trace.path().resolve(STATE), Map.of("parts", fingerprint, "move", move ? 1 : 0));
    }

    /** Whether any time needs correcting. Most traces have one clock, and their views are the parts as they are. */
    public static boolean move(TraceFolder trace) {
        return "1".equals(read(trace.path().resolve(STATE)).get("move"));
    }

    /** A table on the trace's clock, in SQL that every engine takes. Both sources are names or subqueries. */
    public static String corrected(Table table, String rows, String clocks) {
        List<String> names = table.columns().stream().map(Table.Column::name).toList();
        if (!names.contains("process") || names.stream().noneMatch(TIMES::contains)) {
            return rows;
        }
        return names.stream()
                .map(name -> TIMES.contains(name) ? shifted(name) : "r." + name)
                .collect(Collectors.joining(
                        ", ", "(SELECT ", " FROM " + rows + " r LEFT JOIN " + clocks + " k ON r.process = k.process)"));
    }

    private static String shifted(String time) {
        return "r.%1$s + coalesce(k.offset_ns + CAST(floor((r.%1$s - k.at_ns) * k.drift) AS BIGINT), 0) AS %1$s"
                .formatted(time);
    }

    /** Both kinds of file can be done without. */
    private static Map<String, String> read(Path file) {
        try {
            return FlatJson.read(file);
        } catch (IOException e) {
            return Map.of();
        }
    }
}
