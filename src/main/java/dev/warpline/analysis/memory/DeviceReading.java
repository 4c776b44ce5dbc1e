package dev.warpline.analysis.memory;

import dev.warpline.store.Database;
import dev.warpline.store.SqlFiles;
import dev.warpline.trace.Row;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What NVML said of a device near a moment. Figures that it did not give are {@link Row#NULL}.
 *
 * @param contextBytes what it charged to this process beyond its allocations
 * @param othersBytes what was in use, and not by this process
 * @param neighbour the largest other process
 */
record DeviceReading(
        long totalBytes,
        long contextBytes,
        long othersBytes,
        @Nullable String neighbour) {
    /** One process at one reading, with the device's figures and this process's allocations then. */
    private record Charge(
            long timeNs,
            long used,
            long free,
            long allocated,
            long pid,
            @Nullable String name,
            long bytes,
            boolean isOwn) {}

    static DeviceReading near(Database database, Moment moment) {
        String sql = SqlFiles.read(
                DeviceReading.class,
                "device_readings",
                Map.of("place", moment.place(), "process", moment.process(), "time", moment.timeNs()));
        Map<Long, List<Charge>> readings = database.records(sql, Charge.class).stream()
                .collect(Collectors.groupingBy(Charge::timeNs, LinkedHashMap::new, Collectors.toList()));
        List<DeviceReading> nearestFirst =
                readings.values().stream().map(DeviceReading::of).toList();
        List<DeviceReading> known = nearestFirst.stream()
                .filter(one -> one.contextBytes != Row.NULL)
                .toList();
        if (known.isEmpty()) {
            return new DeviceReading(
                    nearestFirst.isEmpty() ? Row.NULL : nearestFirst.getFirst().totalBytes, Row.NULL, Row.NULL, null);
        }
        DeviceReading nearest = known.getFirst();
        return new DeviceReading(
                nearest.totalBytes, Math.max(0, nearest.contextBytes), nearest.othersBytes, nearest.neighbour);
    }

    private static DeviceReading of(List<Charge> charges) {
        Charge any = charges.getFirst();
        long total = any.free == Row.NULL ? Row.NULL : any.used + any.free;
        // In a container the driver's pids are not ours. Ours is then the smallest that can hold our allocations.
        Charge own = charges.stream()
                .filter(one -> one.isOwn || (any.allocated > 0 && one.bytes >= any.allocated))
                .min(Comparator.comparing((Charge one) -> !one.isOwn).thenComparingLong(Charge::bytes))
                .orElse(null);
        if (own == null) {
            return new DeviceReading(total, Row.NULL, Row.NULL, null);
        }
        String neighbour = charges.stream()
                .filter(one -> one.pid != own.pid)
                .findFirst()
                .map(one -> one.name == null ? "pid " + one.pid : one.name + " (pid " + one.pid + ")")
                .orElse(null);
        return new DeviceReading(total, own.bytes - own.allocated, Math.max(0, any.used - own.bytes), neighbour);
    }
}
