package dev.warpline.importers.protobuf;

import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.chrome.Events;
import dev.warpline.importers.chrome.Events.Place;
import dev.warpline.system.Perfetto;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Perfetto's tree of tracks, as the pids and tids of trace events. A track that is no thread gets a tid of its own. */
final class Tracks {
    private static final int TRACK_STATIC_NAME = 10;

    private static final int COUNTER_UNIT = 4;
    private static final int COUNTER_INCREMENTAL = 5;

    private static final int MAX_DEPTH = 100;

    private final Events events;
    private final Map<Long, Track> byUuid = new HashMap<>();
    private final Map<Place, Track> threads = new HashMap<>();
    private final Map<String, String> processNames = new HashMap<>();

    /** A thread as a file describes it. */
    record Owner(Place place, String name) {
        static Owner ofThread(Message thread) {
            Place place = new Place(pidOf(thread), Long.toString(thread.number(Perfetto.OWNER_TID)));
            return new Owner(place, nameIn(thread, Perfetto.OWNER_THREAD_NAME));
        }
    }

    static final class Track {
        String name = "";
        long unit = 1;
        boolean incremental;

        // What its events have come to so far.
        long begins;
        long ends;
        long endsToPass;
        long lastBeginNs = Long.MIN_VALUE;
        double total;
        long totalGeneration;

        private long parent;
        private String pid = "";
        private String tid;
        private @Nullable Place place;

        private Track(String tid) {
            this.tid = tid;
        }
    }

    Tracks(Events events) {
        this.events = events;
    }

    /** A later description adds to an earlier one. */
    void describe(Message descriptor) throws IOException {
        Track track = get(descriptor.number(Perfetto.TRACK_UUID));
        track.parent = descriptor.number(Perfetto.TRACK_PARENT, track.parent);
        String name = nameIn(descriptor, descriptor.has(Perfetto.TRACK_NAME) ? Perfetto.TRACK_NAME : TRACK_STATIC_NAME);
        if (descriptor.has(Perfetto.TRACK_THREAD)) {
            Owner thread = Owner.ofThread(descriptor.message(Perfetto.TRACK_THREAD));
            track.pid = thread.place.pid();
            track.tid = thread.place.tid();
            name = thread.name.isEmpty() ? name : thread.name;
        } else if (descriptor.has(Perfetto.TRACK_PROCESS)) {
            track.pid = describeProcess(descriptor.message(Perfetto.TRACK_PROCESS));
        }
        if (descriptor.has(Perfetto.TRACK_COUNTER)) {
            track.unit = descriptor.message(Perfetto.TRACK_COUNTER).number(COUNTER_UNIT, 1);
            track.incremental = descriptor.message(Perfetto.TRACK_COUNTER).number(COUNTER_INCREMENTAL) != 0;
        }
        track.name = name.isEmpty() ? track.name : name;
    }

    /** Gives its pid. */
    String describeProcess(Message process) {
        TraceBuilder.checkLanes(processNames.size());
        if (process.has(Perfetto.OWNER_PROCESS_NAME)) {
            processNames.put(pidOf(process), nameIn(process, Perfetto.OWNER_PROCESS_NAME));
        }
        return pidOf(process);
    }

    Track get(long uuid) {
        return byUuid.computeIfAbsent(uuid, _ -> {
            TraceBuilder.checkLanes(byUuid.size());
            return new Track("track " + byUuid.size());
        });
    }

    Track of(Owner thread) {
        return threads.computeIfAbsent(thread.place, place -> {
            TraceBuilder.checkLanes(threads.size());
            Track track = new Track(place.tid());
            track.pid = place.pid();
            track.name = thread.name;
            return track;
        });
    }

    /** Once all tracks are described. */
    Place placeOf(Track track) {
        if (track.place == null) {
            Track owner = track;
            for (int depth = 0; depth < MAX_DEPTH && owner.pid.isEmpty() && owner.parent != 0; depth++) {
                owner = get(owner.parent);
            }
            track.place = new Place(owner.pid, track.tid);
            events.nameProcess(track.place, processName(track.place));
            if (!track.name.isEmpty()) {
                events.nameThread(track.place, track.name);
            }
        }
        return track.place;
    }

    String processName(Place place) {
        return processNames.getOrDefault(place.pid(), "");
    }

    private static String pidOf(Message owner) {
        return Long.toString(owner.number(Perfetto.OWNER_PID));
    }

    private static String nameIn(Message message, int field) {
        return Names.shortened(message.text(field));
    }
}
