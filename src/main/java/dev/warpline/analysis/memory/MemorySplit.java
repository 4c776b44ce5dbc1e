package dev.warpline.analysis.memory;

import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.trace.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where all of a device's memory was at one moment. The parts add up to its size, where that is known.
 *
 * @param largestGap the largest request that the pool could have met from what it had
 * @param neighbour the largest other process
 */
public record MemorySplit(
        List<Part> parts, long largestGap, @Nullable String neighbour) {
    /** What a part of the memory is used for. */
    public enum Use {
        TENSORS,
        /** In segments of the pool that hold no tensor. */
        CACHED,
        /** Free, in segments that do. */
        FRAGMENTED,
        /** From the driver, with no pool between. */
        ALLOCATIONS,
        CONTEXT,
        OTHER_PROCESSES,
        /** The context and other processes together, where nothing tells them apart. */
        OUTSIDE,
        FREE
    }

    /** @param detail the category of tensors, or the library that allocated */
    public record Part(Use use, @Nullable String detail, long bytes) {}

    private static final String LIBRARIES = """
            SELECT library, sum(bytes)::BIGINT FROM memory_blocks LEFT JOIN (
              SELECT stack_id, arg_min(library, depth) AS library FROM (
                SELECT stack_id, depth, nullif(regexp_extract(lower(concat_ws(' ', module, file)),
                  'nccl|cublas|cudnn|cufft|cusolver|cusparse|cupy|triton|torch/distributed'), '') AS library FROM stacks)
              GROUP BY ALL) USING (stack_id)
            WHERE allocator IS NULL AND $held GROUP BY ALL ORDER BY 2 DESC, 1""";

    /** @param refusal the failure at that moment, whose figures are exact */
    public static MemorySplit at(Database database, Moment moment, @Nullable Refusal refusal) {
        List<Part> parts = new ArrayList<>(database.list(
                "SELECT category, sum(bytes)::BIGINT FROM tensors WHERE " + moment.held()
                        + " GROUP BY ALL ORDER BY 2 DESC, 1",
                row -> new Part(Use.TENSORS, row.text(1), row.number(2))));
        if (moment.device() == Row.NULL) {
            return new MemorySplit(parts, Row.NULL, null);
        }
        List<Segment> segments = Segment.at(database, moment);
        // A pool whose tensors were not followed is among the allocations.
        if (!segments.isEmpty() || !parts.isEmpty()) {
            addPool(parts, segments, refusal);
        }
        database.forEach(
                Sql.fill(LIBRARIES, Map.of("held", moment.held())),
                row -> parts.add(new Part(Use.ALLOCATIONS, row.text(1), row.number(2))));
        DeviceReading reading = DeviceReading.near(database, moment);
        addRest(
                parts,
                reading,
                refusal,
                database.number("SELECT max(memory_bytes) FROM devices WHERE " + moment.place()));
        parts.removeIf(part -> part.bytes <= 0 && part.use != Use.FREE);
        boolean isLaidOut =
                segments.stream().anyMatch(segment -> !segment.blocks().isEmpty());
        long gap = segments.stream().mapToLong(Segment::largestGap).max().orElse(0);
        return new MemorySplit(parts, isLaidOut ? gap : Row.NULL, reading.neighbour());
    }

    private static void addPool(List<Part> parts, List<Segment> segments, @Nullable Refusal refusal) {
        long reserved = segments.stream().mapToLong(Segment::bytes).sum();
        if (refusal != null) {
            reserved = Math.max(reserved, refusal.reservedBytes());
            parts.add(new Part(Use.TENSORS, null, Math.max(0, Math.max(0, refusal.liveBytes()) - sum(parts))));
        }
        long unused = Math.max(0, reserved - sum(parts));
        // Before a pool fails, it gives back all that it can.
        long stranded = refusal != null && refusal.reservedBytes() != Row.NULL
                ? unused
                : Math.min(
                        unused, segments.stream().mapToLong(Segment::stranded).sum());
        parts.add(new Part(Use.CACHED, null, unused - stranded));
        parts.add(new Part(Use.FRAGMENTED, null, stranded));
    }

    private static void addRest(List<Part> parts, DeviceReading reading, @Nullable Refusal refusal, long size) {
        long own = sum(parts);
        if (refusal != null && refusal.totalBytes() != Row.NULL && refusal.freeBytes() != Row.NULL) {
            long outside = Math.max(0, refusal.totalBytes() - refusal.freeBytes() - own);
            if (reading.contextBytes() == Row.NULL) {
                parts.add(new Part(Use.OUTSIDE, null, outside));
            } else {
                // The context may have grown since the reading.
                long others = reading.neighbour() == null
                        ? Math.min(outside, reading.othersBytes())
                        : Math.max(0, outside - reading.contextBytes());
                parts.add(new Part(Use.CONTEXT, null, outside - others));
                parts.add(new Part(Use.OTHER_PROCESSES, null, others));
            }
            parts.add(new Part(Use.FREE, null, refusal.freeBytes()));
        } else if (reading.contextBytes() != Row.NULL) {
            parts.add(new Part(Use.CONTEXT, null, reading.contextBytes()));
            parts.add(new Part(Use.OTHER_PROCESSES, null, reading.othersBytes()));
            long total = reading.totalBytes() == Row.NULL ? size : reading.totalBytes();
            parts.add(new Part(Use.FREE, null, Math.max(0, Math.max(0, total) - sum(parts))));
        } else if (refusal != null && refusal.freeBytes() != Row.NULL) {
            parts.add(new Part(Use.FREE, null, refusal.freeBytes()));
        }
    }

    private static long sum(List<Part> parts) {
        return parts.stream().mapToLong(Part::bytes).sum();
    }

    public String label(Part part) {
        return switch (part.use) {
            case TENSORS -> Objects.requireNonNullElse(part.detail, "tensors");
            case CACHED -> "cached and free";
            case FRAGMENTED -> "lost to fragmentation";
            case ALLOCATIONS ->
                Objects.requireNonNullElse(part.detail, bytes(Use.TENSORS) > 0 ? "other libraries" : "allocations");
            case CONTEXT -> "the context and kernels";
            case OTHER_PROCESSES -> "other processes";
            case OUTSIDE -> "the context and other processes";
            case FREE -> "free";
        };
    }

    public long bytes(Use... uses) {
        return sum(
                parts.stream().filter(part -> List.of(uses).contains(part.use)).toList());
    }

    /** What a framework's allocator has from the driver. */
    long pool() {
        return bytes(Use.TENSORS, Use.CACHED, Use.FRAGMENTED);
    }

    /** What the process has from the driver. */
    long own() {
        return pool() + bytes(Use.ALLOCATIONS);
    }

    boolean knowsFree() {
        return parts.stream().anyMatch(part -> part.use == Use.FREE);
    }

    long total() {
        return sum(parts);
    }
}
