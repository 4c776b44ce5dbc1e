package dev.warpline.importers.protobuf;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.chrome.Events;
import dev.warpline.importers.chrome.Events.Place;
import dev.warpline.system.Progress;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The {@code .xplane.pb} of JAX and TensorFlow: planes for the host and each device, with a line of events for each
 * thread or stream. A plane's names follow its events, so a second reader runs one plane ahead. Field numbers are those
 * of {@code xplane.proto}.
 */
public final class XSpace {
    private static final int SPACE_PLANE = 1;
    private static final int SPACE_ERROR = 2;
    private static final int SPACE_WARNING = 3;
    private static final int SPACE_HOST = 4;

    private static final int ID = 1;
    private static final int NAME = 2;
    private static final int MAP_VALUE = 2;
    private static final int DISPLAY_NAME = 4;

    private static final int PLANE_LINE = 3;
    private static final int PLANE_EVENT_NAME = 4;
    private static final int PLANE_STAT_NAME = 5;
    private static final int PLANE_STAT = 6;

    private static final int LINE_TIMESTAMP = 3;
    private static final int LINE_EVENT = 4;
    private static final int LINE_DURATION = 9;
    private static final int LINE_DISPLAY_ID = 10;
    private static final int LINE_DISPLAY_NAME = 11;

    private static final int EVENT_OFFSET = 2;
    private static final int EVENT_DURATION = 3;
    private static final int EVENT_STAT = 4;
    private static final int EVENT_OCCURRENCES = 5;

    private static final int STAT_UNSIGNED = 3;
    private static final int STAT_SIGNED = 4;
    private static final int STAT_TEXT = 5;
    private static final int STAT_REFERENCE = 7;

    private static final int MAX_PLANE_STATS = 64;
    private static final String VARINT = "[\\x80-\\xff]{0,9}[\\x00-\\x7f]";
    private static final Pattern START = Pattern.compile(
            "\\x0a" + VARINT + "(?:\\x08" + VARINT + ")?\\x12" + VARINT + "(?:/\\w+:|Task Environment)");

    private final TraceBuilder trace;
    private final Events events;
    private final MessageStream in;
    private final MessageStream ahead;
    private final Names.Scope names;
    private final Map<Long, String> planeStats = new HashMap<>();
    private String plane = "";
    private int planes;
    private long profileStartNs;
    private long lastLineNs;

    private static final class Line {
        Place place;
        long startNs;
        String name = "";

        Line(Place place) {
            this.place = place;
        }
    }

    private XSpace(Source source, TraceBuilder trace, Events events, MessageStream in, MessageStream ahead) {
        this.trace = trace;
        this.events = events;
        this.in = in;
        this.ahead = ahead;
        names = new Names(source, trace, events).new Scope();
    }

    public static boolean recognises(Source source) throws IOException {
        return START.matcher(source.head()).lookingAt();
    }

    public static void read(Source source, TraceBuilder trace) throws IOException {
        try (Events events = new Events(source, trace);
                MessageStream in = new MessageStream(source.bytes(source.progress()), source.name(), trace::lose);
                MessageStream ahead = new MessageStream(source.bytes(Progress.NONE), source.name(), trace::lose)) {
            XSpace space = new XSpace(source, trace, events, in, ahead);
            in.readAll(space::spaceField);
            if (events.isEmpty()) {
                ahead.refuseIfDamaged();
                in.refuseIfDamaged();
                trace.noteNoEvents(source);
            }
            // Lines count from the profile's start, or in some versions from 1970.
            events.playXla(space.lastLineNs < space.profileStartNs / 2 ? space.profileStartNs : 0);
        }
    }

    private void spaceField() throws IOException {
        switch (in.field()) {
            case SPACE_PLANE -> plane();
            case SPACE_HOST -> events.fact("host_name", Names.shortened(in.text()));
            case SPACE_ERROR, SPACE_WARNING -> {
                String message = Names.shortened(in.text());
                if (message.contains("dropped")) {
                    trace.lose(Damage.PRODUCER_DROPPED, message);
                } else {
                    trace.notice("profiler_message", "The profiler left a message in the file: " + message);
                }
            }
            default -> in.lose(Damage.BAD_RECORD);
        }
    }

    private void plane() throws IOException {
        plane = "";
        planes++;
        names.clear();
        planeStats.clear();
        ahead.catchUp(in);
        // Without its names, a plane's kernels can't be told from its copies.
        if (ahead.readInside(this::planeField)) {
            describe();
            in.readInside(() -> {
                if (in.field() == PLANE_LINE) {
                    line();
                }
            });
        }
    }

    private void planeField() throws IOException {
        switch (ahead.field()) {
            case -ID, PLANE_LINE -> {}
            case NAME -> plane = Names.shortened(ahead.text());
            case PLANE_EVENT_NAME, PLANE_STAT_NAME -> {
                // That plane has no events, and holds whole compiled programs here.
                if (ahead.field() == PLANE_STAT_NAME || !plane.equals("/host:metadata")) {
                    name(ahead.field(), ahead.message());
                }
            }
            case PLANE_STAT -> {
                if (planeStats.size() < MAX_PLANE_STATS && ahead.number() <= Names.MAX_LABEL_LENGTH) {
                    Message stat = ahead.message();
                    planeStats.put(stat.number(ID), textOf(stat));
                }
            }
            default -> ahead.lose(Damage.BAD_RECORD);
        }
    }

    private void name(int table, Message entry) throws IOException {
        Message metadata = entry.message(MAP_VALUE);
        String shown = metadata.text(DISPLAY_NAME);
        names.put(table, entry.number(ID), shown.isEmpty() ? metadata.text(NAME) : shown);
    }

    private void describe() {
        Map<String, String> stats = new HashMap<>();
        planeStats.forEach((id, value) -> stats.put(names.get(PLANE_STAT_NAME, id), value));
        long start = Decimals.whole(stats.get("profile_start_time"));
        profileStartNs = TraceBuilder.isTime(start) ? start : profileStartNs;
        if (stats.containsKey("process_id")) {
            events.fact("process_id", stats.get("process_id"));
        }
        if (plane.contains("/device:")) {
            stats.put("plane", plane);
            events.device(stats);
        }
    }

    private void line() throws IOException {
        Line line = new Line(placeOf(0));
        in.readInside(() -> {
            switch (in.field()) {
                case -ID -> line.place = placeOf(in.number());
                case NAME, LINE_DISPLAY_NAME ->
                    line.name = line.name.isEmpty() ? Names.shortened(in.text()) : line.name;
                case -LINE_TIMESTAMP -> line.startNs = in.number();
                case LINE_EVENT -> event(in.message(), line.place, line.startNs);
                case -LINE_DURATION, -LINE_DISPLAY_ID -> {}
                default -> in.lose(Damage.BAD_RECORD);
            }
        });
        events.nameProcess(line.place, plane);
        events.nameThread(line.place, line.name);
        lastLineNs = Math.max(lastLineNs, line.startNs);
    }

    /** A thread's id is often a hash of 64 bits. The profiler's own JSON keeps the lower half. */
    private Place placeOf(long line) {
        return new Place(Integer.toString(planes), Integer.toUnsignedString((int) line));
    }

    private void event(Message event, Place place, long lineNs) throws IOException {
        events.clear();
        event.forEach(EVENT_STAT, this::stat);
        long offset = event.hasNumber(EVENT_OCCURRENCES) ? NULL : nanoseconds(event.number(EVENT_OFFSET));
        String name = names.require(PLANE_EVENT_NAME, event.number(ID));
        events.span(place, "", name, Decimals.sum(lineNs, offset), nanoseconds(event.number(EVENT_DURATION)));
    }

    private void stat(Message stat) throws IOException {
        String key = names.get(PLANE_STAT_NAME, stat.number(ID));
        if (!Events.isUsed(key)) {
            return;
        }
        long number = numberOf(stat);
        if (number != NULL) {
            events.arg(key, number);
        } else {
            events.arg(key, textOf(stat));
        }
    }

    private String textOf(Message stat) {
        if (stat.hasNumber(STAT_REFERENCE)) {
            return names.get(PLANE_STAT_NAME, stat.number(STAT_REFERENCE));
        }
        return numberOf(stat) == NULL ? stat.text(STAT_TEXT) : Long.toString(numberOf(stat));
    }

    private static long numberOf(Message stat) {
        return stat.number(STAT_SIGNED, stat.number(STAT_UNSIGNED, NULL));
    }

    private static long nanoseconds(long picoseconds) {
        return Math.floorDiv(picoseconds, 1000) + (Math.floorMod(picoseconds, 1000) >= 500 ? 1 : 0);
    }
}
