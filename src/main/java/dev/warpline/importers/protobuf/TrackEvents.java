package dev.warpline.importers.protobuf;

import static com.google.protobuf.WireFormat.WIRETYPE_FIXED64;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;
import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.chrome.Events;
import dev.warpline.importers.chrome.Events.Place;
import dev.warpline.importers.protobuf.Tracks.Owner;
import dev.warpline.importers.protobuf.Tracks.Track;
import dev.warpline.system.Perfetto;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import tools.jackson.jr.ob.JSON;

/** Perfetto's track events, with their annotations, as trace events. */
final class TrackEvents {
    private static final int EVENT_LEGACY = 6;
    private static final int EVENT_CATEGORY = 22;
    private static final int EVENT_NAME = 23;
    private static final int EVENT_INTEGER = 30;
    private static final int EVENT_OLD_FLOW = 36;
    private static final int EVENT_OLD_LAST_FLOW = 42;
    private static final int EVENT_LAST_FLOW = 48;

    /** By type, the phase that JSON has for it. */
    private static final String PHASES = "?BEIC";

    private static final int LEGACY_NAME_ID = 1;
    private static final int LEGACY_PHASE = 2;
    private static final int LEGACY_DURATION_US = 3;
    private static final int LEGACY_ID = 6;
    private static final int LEGACY_FLOW = 8;
    private static final int LEGACY_LOCAL_ID = 10;
    private static final int LEGACY_GLOBAL_ID = 11;
    private static final int LEGACY_PID = 18;
    private static final int LEGACY_TID = 19;

    private static final int ARGUMENT_UNSIGNED = 3;
    private static final int ARGUMENT_JSON = 9;
    private static final int ARGUMENT_NAME = 10;
    private static final int ARGUMENT_ELEMENT = 12;
    private static final int ARGUMENT_TEXT_ID = 17;

    private static final int MAX_LIST_DEPTH = 8;
    private static final Set<String> PYTORCH = Set.of("cpu_op", "cuda_runtime", "user_annotation", "python_function");

    private final TraceBuilder trace;
    private final Events events;
    private final Tracks tracks;
    private final Names names;
    private boolean fromPyTorch;
    private boolean endsGoBack;

    // Of the event that is being read.
    private String category = "";
    private long durationNs;
    private boolean statesEnd;

    TrackEvents(TraceBuilder trace, Events events, Tracks tracks, Names names) {
        this.trace = trace;
        this.events = events;
        this.tracks = tracks;
        this.names = names;
    }

    void add(Message event, Sequence sequence, long packetNs) throws IOException {
        long timeNs = sequence.timeOf(event, packetNs);
        Message legacy = event.message(EVENT_LEGACY);
        long type = event.number(Perfetto.EVENT_TYPE);
        char phase =
                type > 0 && type < PHASES.length() ? PHASES.charAt((int) type) : (char) legacy.number(LEGACY_PHASE);
        Track track = trackOf(event, legacy, sequence);
        Place place = tracks.placeOf(track);
        events.clear();
        if (phase == 'C') {
            counter(event, sequence, track, timeNs);
            return;
        }
        String name = nameOf(event, legacy, sequence);
        category = categoryOf(event, sequence, place);
        durationNs = NULL;
        statesEnd = false;
        event.forEach(Perfetto.EVENT_ARGUMENT, argument -> argument(argument, sequence));
        // Where no argument joins a call to its work, the arrow between them does.
        events.arg("correlation", flowOf(event, legacy));
        long id = legacy.number(LEGACY_ID, legacy.number(LEGACY_LOCAL_ID, legacy.number(LEGACY_GLOBAL_ID)));
        switch (phase) {
            case 'B' -> begin(track, name, timeNs);
            case 'E' -> end(track, name, timeNs);
            case 'X' ->
                events.span(
                        place, category, name, timeNs, Clocks.scaled(legacy.number(LEGACY_DURATION_US, NULL), 1000));
            case 'b', 'S' -> events.half(place, 'b', id, category, name, timeNs);
            case 'e', 'F' -> events.half(place, 'e', id, category, name, timeNs);
            case 'I', 'i', 'n', 'R' -> events.instant(place, category, name, timeNs);
            // Flows, metadata, objects, memory dumps and steps of asynchronous spans: nothing that takes time.
            case 's', 't', 'f', 'M', 'N', 'O', 'D', 'V', 'v', 'T', 'p' -> {}
            default -> trace.lose(Damage.UNKNOWN_EVENT, name);
        }
    }

    /** PyTorch writes all begins and then all ends, in one order, and its Python functions don't nest with the rest. */
    void finish() {
        if (fromPyTorch && endsGoBack) {
            events.endInOrder();
        }
    }

    private void begin(Track track, String name, long timeNs) throws IOException {
        fromPyTorch |= PYTORCH.contains(category);
        // rocprofv3 gives the duration at once, and puts copies that overlap on one track.
        if (durationNs != NULL && statesEnd) {
            events.span(tracks.placeOf(track), category, name, timeNs, durationNs);
            track.endsToPass++;
        } else {
            events.half(tracks.placeOf(track), 'B', track.begins++, category, name, timeNs);
            track.lastBeginNs = timeNs;
        }
    }

    private void end(Track track, String name, long timeNs) throws IOException {
        if (track.endsToPass > 0) {
            track.endsToPass--;
        } else {
            endsGoBack |= timeNs != NULL && timeNs < track.lastBeginNs;
            events.half(tracks.placeOf(track), 'E', track.ends++, category, name, timeNs);
        }
    }

    private void counter(Message event, Sequence sequence, Track track, long timeNs) throws IOException {
        Place place = tracks.placeOf(track);
        if (event.has(EVENT_LEGACY)) {
            String name = nameOf(event, event.message(EVENT_LEGACY), sequence);
            event.forEach(Perfetto.EVENT_ARGUMENT, series -> {
                events.clear();
                String key = keyOf(series, sequence);
                double value = series.hasNumber(Perfetto.ARGUMENT_DOUBLE)
                        ? series.real(Perfetto.ARGUMENT_DOUBLE)
                        : integerOf(series) == NULL ? Double.NaN : (double) integerOf(series);
                events.counter(place, key.equals("value") ? name : name + " " + key, timeNs, value);
            });
            return;
        }
        double value = event.hasNumber(Perfetto.EVENT_DOUBLE)
                ? event.real(Perfetto.EVENT_DOUBLE)
                : (double) event.number(EVENT_INTEGER);
        boolean adds = track.incremental && track.totalGeneration == sequence.generation;
        track.total = (adds ? track.total : 0) + value * track.unit;
        track.totalGeneration = sequence.generation;
        events.counter(place, track.name.isEmpty() ? "[unnamed]" : track.name, timeNs, track.total);
    }

    private Track trackOf(Message event, Message legacy, Sequence sequence) {
        long uuid = event.number(Perfetto.EVENT_TRACK, sequence.defaultTrack);
        Track track = uuid == 0 && sequence.thread != null ? tracks.of(sequence.thread) : tracks.get(uuid);
        if (!legacy.hasNumber(LEGACY_PID) && !legacy.hasNumber(LEGACY_TID)) {
            return track;
        }
        String pid = legacy.hasNumber(LEGACY_PID)
                ? Long.toString(legacy.number(LEGACY_PID))
                : tracks.placeOf(track).pid();
        return tracks.of(new Owner(new Place(pid, Long.toString(legacy.number(LEGACY_TID))), ""));
    }

    private String nameOf(Message event, Message legacy, Sequence sequence) {
        long id = event.number(Perfetto.EVENT_NAME_ID, legacy.number(LEGACY_NAME_ID));
        return id == 0 ? names.checked(event.text(EVENT_NAME)) : sequence.names.require(Perfetto.EVENT_NAMES, id);
    }

    private String categoryOf(Message event, Sequence sequence, Place place) throws IOException {
        long id = event.first(Perfetto.EVENT_CATEGORY_ID, WIRETYPE_VARINT, 0);
        String given = id == 0 ? event.text(EVENT_CATEGORY) : sequence.names.require(Perfetto.CATEGORIES, id);
        // PyTorch gives no category to its own overhead, nor to waits.
        return given.isEmpty() && tracks.processName(place).equals("Overhead")
                ? "overhead"
                : given.toLowerCase(Locale.ROOT);
    }

    private static long flowOf(Message event, Message legacy) throws IOException {
        long flow = legacy.number(LEGACY_FLOW, NULL);
        flow = event.first(EVENT_OLD_FLOW, WIRETYPE_VARINT, event.first(EVENT_OLD_LAST_FLOW, WIRETYPE_VARINT, flow));
        return event.first(Perfetto.EVENT_FLOW, WIRETYPE_FIXED64, event.first(EVENT_LAST_FLOW, WIRETYPE_FIXED64, flow));
    }

    private void argument(Message argument, Sequence sequence) throws IOException {
        String key = keyOf(argument, sequence);
        if (key.equals("delta_ns")) {
            durationNs = integerOf(argument);
        } else if (key.equals("end_ns")) {
            statesEnd = true;
        } else if (key.equals("cuda_sync_kind")) {
            category = "cuda_sync";
        } else if (Events.isUsed(key)) {
            switch (valueOf(argument, sequence, 0)) {
                case Long number -> events.arg(key, number);
                case List<?> list -> events.arg(key, JSON.std.asString(list));
                case Object other -> events.arg(key, other.toString());
            }
        }
    }

    private static String keyOf(Message argument, Sequence sequence) {
        return argument.hasNumber(Perfetto.ARGUMENT_NAME_ID)
                ? sequence.names.get(Perfetto.ARGUMENT_NAMES, argument.number(Perfetto.ARGUMENT_NAME_ID))
                : argument.text(ARGUMENT_NAME);
    }

    /** An empty list is written as no value at all. */
    private static Object valueOf(Message argument, Sequence sequence, int depth) throws IOException {
        if (integerOf(argument) != NULL) {
            return integerOf(argument);
        }
        if (argument.hasNumber(Perfetto.ARGUMENT_DOUBLE)) {
            return argument.real(Perfetto.ARGUMENT_DOUBLE);
        }
        if (argument.hasNumber(ARGUMENT_TEXT_ID)) {
            return sequence.names.get(Sequence.ARGUMENT_TEXTS, argument.number(ARGUMENT_TEXT_ID));
        }
        if (argument.has(Perfetto.ARGUMENT_TEXT) || argument.has(ARGUMENT_JSON)) {
            return argument.text(argument.has(Perfetto.ARGUMENT_TEXT) ? Perfetto.ARGUMENT_TEXT : ARGUMENT_JSON);
        }
        List<Object> elements = new ArrayList<>();
        if (depth < MAX_LIST_DEPTH) {
            argument.forEach(ARGUMENT_ELEMENT, element -> elements.add(valueOf(element, sequence, depth + 1)));
        }
        return elements;
    }

    private static long integerOf(Message argument) {
        return argument.number(Perfetto.ARGUMENT_INTEGER, argument.number(ARGUMENT_UNSIGNED, NULL));
    }
}
