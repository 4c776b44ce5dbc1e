package dev.warpline.system;

/** The numbers in Perfetto's protobuf schema that are both written and read. The importer knows more. */
public final class Perfetto {
    public static final int TRACE_PACKET = 1;

    public static final int PACKET_TIMESTAMP = 8;
    public static final int PACKET_SEQUENCE = 10;
    public static final int PACKET_EVENT = 11;
    public static final int PACKET_INTERNED = 12;
    public static final int PACKET_FLAGS = 13;
    public static final int PACKET_TRACK = 60;
    public static final int STATE_CLEARED = 1;
    public static final int NEEDS_STATE = 2;

    public static final int TRACK_UUID = 1;
    public static final int TRACK_NAME = 2;
    public static final int TRACK_PROCESS = 3;
    public static final int TRACK_THREAD = 4;
    public static final int TRACK_PARENT = 5;
    public static final int TRACK_COUNTER = 8;
    public static final int OWNER_PID = 1;
    public static final int OWNER_TID = 2;
    public static final int OWNER_THREAD_NAME = 5;
    public static final int OWNER_PROCESS_NAME = 6;

    public static final int EVENT_CATEGORY_ID = 3;
    public static final int EVENT_ARGUMENT = 4;
    public static final int EVENT_TYPE = 9;
    public static final int EVENT_NAME_ID = 10;
    public static final int EVENT_TRACK = 11;
    public static final int EVENT_DOUBLE = 44;
    public static final int EVENT_FLOW = 47;

    public static final int ARGUMENT_NAME_ID = 1;
    public static final int ARGUMENT_INTEGER = 4;
    public static final int ARGUMENT_DOUBLE = 5;
    public static final int ARGUMENT_TEXT = 6;

    // The tables of interned texts, and the fields of their entries.
    public static final int CATEGORIES = 1;
    public static final int EVENT_NAMES = 2;
    public static final int ARGUMENT_NAMES = 3;
    public static final int INTERNED_ID = 1;
    public static final int INTERNED_TEXT = 2;

    private Perfetto() {}
}
