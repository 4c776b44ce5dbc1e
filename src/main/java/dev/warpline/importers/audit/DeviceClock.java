package dev.warpline.importers.audit;

import dev.warpline.trace.Row;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Holds the times of one device of one process against their launches and the trace's span. */
final class DeviceClock {
    /** The clocks of sound traces differ by less. */
    static final long MAX_SKEW = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    final long process;
    final long device;
    final Times times = new Times();

    /** Of the work that leads its launch by more than {@link #MAX_SKEW}, by the lead's number of bits. */
    private final long[] leads = new long[Long.SIZE];

    private final long[] longestLeads = new long[Long.SIZE];
    private long launched;
    private long shortestDelay = Long.MAX_VALUE;
    private long shift;
    private Interval ownBounds = Interval.ALWAYS;
    private Interval window = Interval.ALWAYS;
    private long latestStart = Long.MAX_VALUE;

    DeviceClock(long process, long device) {
        this.process = process;
        this.device = device;
    }

    void compare(Launch launch, Work work) {
        if (work.duration() == 0 || work.startNs() == 0) {
            return;
        }
        long lead = launch.startNs() - work.startNs();
        launched++;
        shortestDelay = Math.min(shortestDelay, -lead);
        if (lead > MAX_SKEW) {
            int bits = Long.SIZE - Long.numberOfLeadingZeros(lead);
            leads[bits]++;
            longestLeads[bits] = Math.max(longestLeads[bits], lead);
        }
    }

    /**
     * Follows every {@link #compare}.
     *
     * @param busyNs of all the process's work, which is the longest that any of it can have queued
     */
    void settle(@Nullable ProcessSpan host, long busyNs, Repairs repairs) {
        ownBounds = times.bounds();
        if (host == null) {
            return;
        }
        window = host.window();
        Interval reach = host.active().widened(1, SECOND);
        latestStart = reach.to() + Math.min(busyNs, Long.MAX_VALUE - Math.max(0, reach.to()));
        if (launched == 0) {
            boolean apart = !host.bounds().meets(times.starts()) && times.all().length() > 0;
            shift = apart ? host.active().from() - times.starts().from() : 0;
        } else {
            shift = times.starts().from() > latestStart ? -shortestDelay : commonLead();
        }
        if (shift != 0) {
            repairs.shift(process, device, shift);
        }
    }

    /** On the host's clock. */
    Work corrected(Work work) {
        return shift == 0 ? work : work.shifted(shift);
    }

    /** @param work as {@link #corrected} gives it */
    boolean hasFalseStart(@Nullable Launch launch, Work work) {
        if (!canBe(work.startNs())) {
            return true;
        }
        return launch != null
                && (launch.startNs() - work.startNs() > (work.duration() == 0 ? MAX_SKEW : SECOND)
                        || work.startNs() > latestStart);
    }

    boolean hasFalseEnd(Work work) {
        return work.endNs() != Row.NULL && !canBe(work.endNs());
    }

    private boolean canBe(long ns) {
        return ownBounds.holds(ns - shift) && window.holds(ns);
    }

    /** If most work leads its launch, the clock is at fault and not the records. Far longer leads are strays. */
    private long commonLead() {
        long leading = 0;
        for (int bits = leads.length - 1; bits >= 0; bits--) {
            leading += leads[bits];
            if (leading * 2 > launched) {
                return Math.max(longestLeads[bits], longestLeads[Math.min(bits + 1, leads.length - 1)]);
            }
        }
        return 0;
    }
}
