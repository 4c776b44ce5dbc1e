package dev.warpline.record;

import dev.warpline.system.Processes;
import dev.warpline.trace.ProcessMemory;
import dev.warpline.trace.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Keeps the readings of processes' memory that tell of a change, so that a steady run adds few rows. */
final class MemoryReadings {
    private static final long SMALLEST_CHANGE = 1 << 20;
    /** So that the end of a trace, read alone, tells what is held. */
    private static final long REPEAT_NS = 10_000_000_000L;

    private final long device;
    private final Map<Long, ProcessMemory> lastByPid = new HashMap<>();

    MemoryReadings(long device) {
        this.device = device;
    }

    void add(long process, long pid, long bytes, Consumer<Row> rows) {
        ProcessMemory last = lastByPid.get(pid);
        if (last == null
                || last.process != process
                || Math.abs(bytes - last.bytes) >= SMALLEST_CHANGE
                || bytes == 0
                || System.nanoTime() - last.timeNs >= REPEAT_NS) {
            ProcessMemory reading = new ProcessMemory();
            reading.process = process;
            reading.device = device;
            reading.pid = pid;
            String name = Processes.file(pid, "comm").strip();
            reading.name = name.isEmpty() ? null : name;
            reading.timeNs = System.nanoTime();
            reading.bytes = bytes;
            lastByPid.put(pid, reading);
            rows.accept(reading);
        }
        if (bytes == 0) {
            lastByPid.remove(pid);
        }
    }

    /** Takes all that use the device now. One that is gone gets a last reading of nothing. */
    void addAll(long process, Map<Long, Long> bytesByPid, Consumer<Row> rows) {
        for (long pid : List.copyOf(lastByPid.keySet())) {
            if (!bytesByPid.containsKey(pid)) {
                add(process, pid, 0, rows);
            }
        }
        bytesByPid.forEach((pid, bytes) -> {
            if (bytes > 0 || lastByPid.containsKey(pid)) {
                add(process, pid, bytes, rows);
            }
        });
    }
}
