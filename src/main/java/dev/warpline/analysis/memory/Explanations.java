package dev.warpline.analysis.memory;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.derive.Tables;
import dev.warpline.analysis.memory.MemorySplit.Use;
import dev.warpline.store.Database;
import dev.warpline.system.Words;
import dev.warpline.trace.MemoryFailure;
import dev.warpline.trace.Row;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What held the memory at each failure and why it ran out, or with no failure what held it at each device's peak. */
public final class Explanations {
    /** A cause is named only if it accounts for this share of what it competes with. */
    private static final double MIN_SHARE = 0.1;
    /** More than any context takes. */
    private static final long MIN_OUTSIDE = 1_500_000_000;

    private enum Cause {
        GROWTH,
        FRAGMENTATION,
        SOMEONE_ELSE,
        PEAK
    }

    /** @param position counts from 0, the one that matters most */
    public record MemoryMoment(int position, long process, long device, long timeNs, boolean isFailure) {}

    /** @param part a {@link Use}, in lower case */
    public record MemoryPart(
            int position, int place, String part, @Nullable String detail, String label, long bytes) {}

    /** The blocks of one stack, category and operator. */
    public record MemoryHolder(
            int position,
            long stackId,
            @Nullable String category,
            boolean isPooled,
            @Nullable String layer,
            @Nullable String operator,
            long bytes,
            long blocks,
            long largestBytes) {}

    /**
     * A failure's cause.
     *
     * @param causeBytes how much it accounts for
     * @param roomBytes what more the driver would have given
     * @param file with {@code line}, where memory grows
     */
    public record MemoryVerdict(
            int position,
            String cause,
            long failures,
            long causeBytes,
            long roomBytes,
            long largestGapBytes,
            @Nullable String neighbour,
            @Nullable String file,
            long line,
            long stepBytes,
            long step,
            boolean byAutograd) {}

    private Explanations() {}

    public static void derive(Scope scope, Tables out) {
        Database database = scope.database();
        List<Refusal> refusals = Refusal.all(database);
        List<Moment> moments = refusals.isEmpty()
                ? Moment.peaks(database)
                : refusals.stream().map(Refusal::moment).toList();
        List<Growth> growths = refusals.isEmpty() ? List.of() : Growth.all(database);
        for (int position = 0; position < moments.size(); position++) {
            Moment moment = moments.get(position);
            Refusal refusal = refusals.isEmpty() ? null : refusals.get(position);
            out.add(new MemoryMoment(position, moment.process(), moment.device(), moment.timeNs(), refusal != null));
            MemorySplit split = MemorySplit.at(database, moment, refusal);
            for (int place = 0; place < split.parts().size(); place++) {
                MemorySplit.Part part = split.parts().get(place);
                out.add(new MemoryPart(
                        position, place, word(part.use()), part.detail(), split.label(part), part.bytes()));
            }
            database.records(holders(position, moment), MemoryHolder.class).forEach(out::add);
            if (refusal != null) {
                out.add(verdict(position, refusal, split, Headroom.of(database, moment, split, refusal), growths));
            }
        }
    }

    private static String holders(int position, Moment moment) {
        return "SELECT " + position
                + " AS position, stack_id, category, allocator IS NOT NULL AS is_pooled, layer, operator, sum(bytes)::BIGINT AS bytes,"
                + " count(*) AS blocks, max(bytes) AS largest_bytes FROM "
                + Moment.described("FROM memory_blocks WHERE " + moment.held()) + " GROUP BY ALL";
    }

    /** Of the causes without which the request would have been met, the one that accounts for most. */
    private static MemoryVerdict verdict(
            int position, Refusal refusal, MemorySplit split, long room, List<Growth> growths) {
        Growth growth = growths.stream()
                .filter(one -> one.end().at(refusal.timeNs()).equals(refusal.moment()))
                .filter(one -> one.end().timeNs() <= refusal.timeNs())
                .findFirst()
                .orElse(null);
        long missing = Math.max(0, refusal.bytes()) - Math.max(0, room);
        long stranded = split.bytes(Use.FRAGMENTED);
        Map<Cause, Long> causes = new EnumMap<>(Cause.class);
        if (growth != null && growth.heldBytes() >= Math.max(missing - stranded, MIN_SHARE * (double) split.own())) {
            causes.put(Cause.GROWTH, growth.heldBytes());
        }
        if (stranded > 0 && stranded >= Math.max(missing, MIN_SHARE * (double) split.own())) {
            causes.put(Cause.FRAGMENTATION, stranded);
        }
        long foreign = foreignBytes(refusal, split, room);
        if (foreign > 0 && foreign >= Math.max(missing, MIN_SHARE * (double) split.total())) {
            causes.put(Cause.SOMEONE_ELSE, foreign);
        }
        // Much of what grows may be wanted, as none of what the others take is.
        Cause cause = causes.keySet().stream()
                .max(Comparator.comparingLong(one -> causes.getOrDefault(one, 0L) / (one == Cause.GROWTH ? 2 : 1)))
                .orElse(Cause.PEAK);
        Growth named = cause == Cause.GROWTH ? growth : null;
        boolean isKnown = cause != Cause.PEAK || refusal.device() != Row.NULL || split.own() > 0;
        return new MemoryVerdict(
                position,
                isKnown ? word(cause) : MemoryFailure.SYSTEM.equals(refusal.allocator()) ? "killed" : "unknown",
                refusal.failures(),
                causes.getOrDefault(cause, split.pool() > 0 ? split.pool() : split.own()),
                room,
                split.largestGap(),
                split.neighbour(),
                named == null ? null : named.site().file(),
                named == null ? Row.NULL : named.site().lineOrNull(),
                named == null ? Row.NULL : named.stepBytes(),
                named == null ? Row.NULL : named.lastStep(),
                named != null && named.byAutograd());
    }

    /** What others hold, unless it was a limit that refused the request and not the device. */
    private static long foreignBytes(Refusal refusal, MemorySplit split, long room) {
        if (!split.knowsFree() || room != split.bytes(Use.FREE)) {
            return 0;
        }
        long outside = split.bytes(Use.OUTSIDE);
        boolean hasPool = split.pool() > 0 && refusal.reservedBytes() != Row.NULL;
        return split.bytes(Use.OTHER_PROCESSES)
                + (outside >= MIN_OUTSIDE ? outside : 0)
                + (hasPool ? split.bytes(Use.ALLOCATIONS) : 0);
    }

    private static String word(Enum<?> constant) {
        return Words.of(constant).replace('_', ' ');
    }
}
