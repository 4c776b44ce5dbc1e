package dev.warpline.importers.protobuf;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.protobuf.Clocks.Reading;
import dev.warpline.system.Perfetto;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the packets of one writer leave out because an earlier one said it: Perfetto's incremental state. */
final class Sequence {
    // More tables of interned texts.
    static final int GPU_STAGES = 24;
    static final int ARGUMENT_TEXTS = 29;
    static final int KERNELS = 1000;
    static final int LAUNCH_ARGUMENTS = 1001;

    private static final List<Integer> PLAIN_TABLES = List.of(
            Perfetto.CATEGORIES,
            Perfetto.EVENT_NAMES,
            Perfetto.ARGUMENT_NAMES,
            GPU_STAGES,
            ARGUMENT_TEXTS,
            LAUNCH_ARGUMENTS);
    private static final int KERNEL_DEMANGLED = 3;

    private static final int PACKET_CLEARED = 41;
    private static final int PACKET_AFTER_LOSS = 42;
    private static final int PACKET_THREAD = 44;
    private static final int PACKET_CLOCK = 58;
    private static final int PACKET_DEFAULTS = 59;
    private static final int DEFAULTS_EVENT = 11;
    private static final int DEFAULTS_TRACK = 11;
    private static final int THREAD_REFERENCE_US = 6;
    private static final int EVENT_DELTA_US = 1;
    private static final int EVENT_ABSOLUTE_US = 16;
    private static final long MONOTONIC = 3;

    final Names.Scope names;

    /** Of events that name none. */
    long defaultTrack;

    /** Old writers describe their thread, and name no track. */
    Tracks.@Nullable Owner thread;

    /** How many times the state was cleared. Counters that give differences start again then. */
    long generation;

    private final TraceBuilder trace;
    private final Clocks clocks;
    private final Map<Long, OwnClock> ownClocks = new HashMap<>();
    private long defaultClock;
    private long legacyUs = NULL;
    private boolean started;
    private boolean stateLost;

    /** A clock that only this sequence has. */
    private static final class OwnClock {
        final Reading start;
        final @Nullable Reading anchor;
        long lastNs;

        OwnClock(Reading start, @Nullable Reading anchor) {
            this.start = start;
            this.anchor = anchor;
            lastNs = start.ns();
        }
    }

    Sequence(TraceBuilder trace, Names.Scope names, Clocks clocks) {
        this.trace = trace;
        this.names = names;
        this.clocks = clocks;
    }

    /** Whether it has a time and uses the state, but adds nothing to it. */
    static boolean isEvent(Message packet) {
        return packet.hasNumber(Perfetto.PACKET_TIMESTAMP)
                && packet.number(Perfetto.PACKET_FLAGS) == Perfetto.NEEDS_STATE
                && !packet.has(Perfetto.PACKET_INTERNED)
                && !packet.has(PACKET_DEFAULTS);
    }

    /** Takes in the state that the packet gives. False if it needs state that was lost. */
    boolean update(Message packet) throws IOException {
        if (packet.number(PACKET_AFTER_LOSS) != 0) {
            stateLost = true;
            // Every sequence's first packet has the flag.
            if (started) {
                trace.lose(Damage.PRODUCER_DROPPED, "a gap in its packets");
            }
        }
        started = true;
        long flags = packet.number(Perfetto.PACKET_FLAGS);
        if ((flags & Perfetto.STATE_CLEARED) != 0 || packet.number(PACKET_CLEARED) != 0) {
            names.clear();
            defaultClock = 0;
            defaultTrack = 0;
            stateLost = false;
            generation++;
        }
        if (packet.has(PACKET_DEFAULTS)) {
            Message defaults = packet.message(PACKET_DEFAULTS);
            defaultClock = defaults.number(PACKET_CLOCK);
            defaultTrack = defaults.message(DEFAULTS_EVENT).number(DEFAULTS_TRACK);
        }
        if (packet.has(PACKET_THREAD)) {
            thread = Tracks.Owner.ofThread(packet.message(PACKET_THREAD));
            legacyUs = packet.message(PACKET_THREAD).number(THREAD_REFERENCE_US);
        }
        packet.forEach(Perfetto.PACKET_INTERNED, this::intern);
        return !stateLost || (flags & Perfetto.NEEDS_STATE) == 0;
    }

    void setClocks(Message snapshot) throws IOException {
        List<Reading> readings = Clocks.readings(snapshot);
        for (Reading reading : readings) {
            if (Clocks.isOfSequence(reading.clock())) {
                ownClocks.put(reading.clock(), new OwnClock(reading, clocks.anchor(readings)));
            }
        }
    }

    /** Moves the packet's clock on, if that counts in differences. Once for each packet, this or {@link #timeOf}. */
    void advance(Message packet) {
        OwnClock own = ownClocks.get(packet.number(PACKET_CLOCK, defaultClock));
        if (own != null && packet.hasNumber(Perfetto.PACKET_TIMESTAMP)) {
            long ns = Clocks.scaled(packet.number(Perfetto.PACKET_TIMESTAMP), own.start.unitNs());
            own.lastNs = own.start.incremental() ? Decimals.sum(own.lastNs, ns) : ns;
        }
    }

    /** On the trace's clock, or {@code NULL}. */
    long timeOf(Message packet) {
        long clock = packet.number(PACKET_CLOCK, defaultClock);
        if (!packet.hasNumber(Perfetto.PACKET_TIMESTAMP)) {
            return NULL;
        }
        if (!Clocks.isOfSequence(clock)) {
            return clocks.convert(clock, packet.number(Perfetto.PACKET_TIMESTAMP));
        }
        advance(packet);
        OwnClock own = ownClocks.get(clock);
        if (own == null || own.anchor == null) {
            return own == null ? NULL : clocks.convert(clock, own.lastNs);
        }
        return clocks.convert(
                own.anchor.clock(), Decimals.sum(own.anchor.ns(), Decimals.sum(own.lastNs, -own.start.ns())));
    }

    /** Old writers put the time in the event, in microseconds. */
    long timeOf(Message event, long packetNs) {
        if (event.hasNumber(EVENT_DELTA_US)) {
            legacyUs = Decimals.sum(legacyUs, event.number(EVENT_DELTA_US));
            return clocks.convert(MONOTONIC, Clocks.scaled(legacyUs, 1000));
        }
        return event.hasNumber(EVENT_ABSOLUTE_US)
                ? clocks.convert(MONOTONIC, Clocks.scaled(event.number(EVENT_ABSOLUTE_US), 1000))
                : packetNs;
    }

    private void intern(Message data) throws IOException {
        for (int table : PLAIN_TABLES) {
            data.forEach(
                    table,
                    entry -> names.put(table, entry.number(Perfetto.INTERNED_ID), entry.text(Perfetto.INTERNED_TEXT)));
        }
        data.forEach(KERNELS, kernel -> {
            String name = kernel.text(kernel.has(Perfetto.INTERNED_TEXT) ? Perfetto.INTERNED_TEXT : KERNEL_DEMANGLED);
            names.put(KERNELS, kernel.number(Perfetto.INTERNED_ID), name);
        });
        GpuEvents.internCounters(data, names);
    }
}
