package dev.warpline.analysis.graph;

import java.util.Arrays;

/** What the source says that each call recorded or waited for, as columns in the order of the calls. */
public final class Links {
    /** The kinds of the {@code dependencies} table. */
    public enum Kind {
        EVENT_RECORD,
        STREAM_WAIT_EVENT,
        EVENT_WAIT,
        STREAM_WAIT,
        DEVICE_WAIT,
        WAIT_LIST,
        BARRIER
    }

    /** The source names no stream. */
    public static final int UNKNOWN = -1;

    /** The source names a stream that never ran anything. */
    public static final int UNUSED = -2;

    private static final Kind[] KINDS = Kind.values();

    int count;
    long[] call;
    int[] stream;
    int[] onCall;
    private int[] kind;

    public Links(int capacity) {
        call = new long[capacity];
        stream = new int[capacity];
        onCall = new int[capacity];
        kind = new int[capacity];
    }

    public void add(int callNumber, Kind what, int streamNumber, int onCallNumber) {
        call[count] = callNumber;
        kind[count] = what.ordinal();
        stream[count] = streamNumber;
        onCall[count++] = onCallNumber;
    }

    Kind kind(int link) {
        return KINDS[kind[link]];
    }

    void arrange(int[] callNumbers) {
        Arrays.setAll(call, link -> link < count ? callNumbers[(int) call[link]] : 0);
        Arrays.setAll(onCall, link -> link < count && onCall[link] >= 0 ? callNumbers[onCall[link]] : -1);
        int[] order = Order.by(call, count);
        call = Order.apply(order, call);
        kind = Order.apply(order, kind);
        stream = Order.apply(order, stream);
        onCall = Order.apply(order, onCall);
    }
}
