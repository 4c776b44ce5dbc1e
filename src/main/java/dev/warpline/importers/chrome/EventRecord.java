package dev.warpline.importers.chrome;

import static dev.warpline.trace.Row.NULL;

import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;

/** The record of the event that is being read, in {@link Event}'s layout. */
final class EventRecord {
    private final long[] values = new long[Event.FIXED + 2 * Arg.values().length];
    private final BitSet seen = new BitSet();
    private int length = Event.FIXED;
    private long sequence;

    void clear() {
        length = Event.FIXED;
        seen.clear();
    }

    boolean has(Arg arg) {
        return seen.get(arg.ordinal());
    }

    long get(Arg arg) {
        return Event.find(Arrays.copyOf(values, length), arg);
    }

    /** An argument keeps its first value. */
    void put(int arg, long value) {
        if (value != NULL && !seen.get(arg)) {
            seen.set(arg);
            values[length++] = arg;
            values[length++] = value;
        }
    }

    /** @param order sorts the events that start together */
    long[] pack(Document document, Lane lane, char kind, String category, String name, long start, long order)
            throws IOException {
        if (kind == Event.SPAN || kind == 'B' || kind == 'b') {
            Lane.Group group = lane.group;
            group.host = group.host || Kineto.isHostWork(category, group.pid);
            group.calls = group.calls || Kineto.isCall(category);
            group.work = group.work || Kineto.isDeviceWork(category);
            group.firstPosition = Math.min(group.firstPosition, sequence);
            group.lastPosition = sequence;
        }
        values[Event.START] = start;
        values[Event.NEGATED_END] = order;
        values[Event.SEQUENCE] = sequence++;
        values[Event.PHASE] = kind;
        values[Event.LANE] = lane.index;
        values[Event.NAME] = document.texts.idOf(name);
        values[Event.CATEGORY] = document.texts.idOf(category);
        return Arrays.copyOf(values, length);
    }
}
