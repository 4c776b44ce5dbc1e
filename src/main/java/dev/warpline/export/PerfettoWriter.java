package dev.warpline.export;

import dev.warpline.export.Timeline.Group;
import dev.warpline.export.Timeline.Slice;
import dev.warpline.export.Timeline.Track;
import dev.warpline.system.Perfetto;
import dev.warpline.system.Protobuf;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.collections4.map.LRUMap;

/** Perfetto's own format: protobuf track events, with each name stored once. */
final class PerfettoWriter implements Timeline.Listener {
    private static final int BEGIN = 1;
    private static final int END = 2;
    private static final int COUNTER = 4;

    private final OutputStream out;
    private final long shiftNs;
    private final Map<Object, Long> uuids = new HashMap<>();
    private final Map<Name, Long> nameIds = new LRUMap<>(100_000, 16);
    private final Map<Long, Deque<Long>> openEnds = new LinkedHashMap<>();
    private Protobuf newNames = new Protobuf();
    private long lastNameId;

    private record Name(int table, String text) {}

    private record CounterTrack(Group group, String name) {}

    private PerfettoWriter(OutputStream out, long shiftNs) {
        this.out = out;
        this.shiftNs = shiftNs;
    }

    static void write(Export export, Path file) throws IOException {
        Numbering.define(export.database());
        try (OutputStream out = export.open(file)) {
            PerfettoWriter writer = new PerfettoWriter(out, export.shiftToAtLeast(0));
            writer.send(new Protobuf().number(Perfetto.PACKET_FLAGS, Perfetto.STATE_CLEARED));
            Timeline.play(export, writer);
            writer.endAll();
        }
    }

    @Override
    public void group(Group group) throws IOException {
        // Perfetto keeps pid 0 for the idle task.
        long pid = group.device() ? Integer.MAX_VALUE - group.id() : group.id();
        Protobuf process =
                new Protobuf().number(Perfetto.OWNER_PID, pid).text(Perfetto.OWNER_PROCESS_NAME, group.name());
        describe(group, new Protobuf().message(Perfetto.TRACK_PROCESS, process));
    }

    @Override
    public void track(Track track) throws IOException {
        if (!track.spare()) {
            endAll();
        }
        if (track.group().device() || track.spare()) {
            describe(track, childOf(track.group(), track.name()));
        } else {
            Protobuf thread = new Protobuf()
                    .number(Perfetto.OWNER_PID, track.group().id())
                    .number(Perfetto.OWNER_TID, track.id() & Integer.MAX_VALUE)
                    .text(Perfetto.OWNER_THREAD_NAME, track.name());
            describe(track, new Protobuf().message(Perfetto.TRACK_THREAD, thread));
        }
    }

    @Override
    public void slice(Slice slice) throws IOException {
        long track = uuid(slice.track());
        Deque<Long> ends = openEnds.computeIfAbsent(track, _ -> new ArrayDeque<>());
        endUpTo(slice.startNs(), track, ends);
        ends.push(slice.endNs());
        Protobuf event = event(BEGIN, track)
                .number(Perfetto.EVENT_CATEGORY_ID, intern(Perfetto.CATEGORIES, slice.category()))
                .number(Perfetto.EVENT_NAME_ID, intern(Perfetto.EVENT_NAMES, slice.name()));
        if (slice.flow() != 0) {
            event.fixed64(Perfetto.EVENT_FLOW, slice.flow());
        }
        slice.args().forEach((name, value) -> event.message(Perfetto.EVENT_ARGUMENT, argument(name, value)));
        send(slice.startNs(), event);
    }

    @Override
    public void counter(Group group, String name, long timeNs, double value) throws IOException {
        CounterTrack track = new CounterTrack(group, name);
        if (!uuids.containsKey(track)) {
            describe(track, childOf(group, name).message(Perfetto.TRACK_COUNTER, new Protobuf()));
        }
        send(timeNs, event(COUNTER, uuid(track)).fixed64(Perfetto.EVENT_DOUBLE, Double.doubleToLongBits(value)));
    }

    private Protobuf argument(String name, Object value) {
        Protobuf argument = new Protobuf().number(Perfetto.ARGUMENT_NAME_ID, intern(Perfetto.ARGUMENT_NAMES, name));
        return switch (value) {
            case Long number -> argument.number(Perfetto.ARGUMENT_INTEGER, number);
            case Double number -> argument.fixed64(Perfetto.ARGUMENT_DOUBLE, Double.doubleToLongBits(number));
            case long[] numbers -> argument.text(Perfetto.ARGUMENT_TEXT, Arrays.toString(numbers));
            default -> argument.text(Perfetto.ARGUMENT_TEXT, value.toString());
        };
    }

    private void endUpTo(long timeNs, long track, Deque<Long> ends) throws IOException {
        while (!ends.isEmpty() && ends.getFirst() <= timeNs) {
            send(ends.pop(), event(END, track));
        }
    }

    private void endAll() throws IOException {
        for (Map.Entry<Long, Deque<Long>> track : openEnds.entrySet()) {
            endUpTo(Timeline.UNFINISHED - 1, track.getKey(), track.getValue());
        }
        openEnds.clear();
    }

    private long intern(int table, String text) {

        return nameIds.computeIfAbsent(new Name(table, text), _ -> {
            newNames.message(
                    table,
                    new Protobuf().number(Perfetto.INTERNED_ID, ++lastNameId).text(Perfetto.INTERNED_TEXT, text));
            return lastNameId;
        });
    }

    private long uuid(Object track) {
        return uuids.computeIfAbsent(track, _ -> uuids.size() + 1L);
    }

    private Protobuf childOf(Group group, String name) {
        return new Protobuf().number(Perfetto.TRACK_PARENT, uuid(group)).text(Perfetto.TRACK_NAME, name);
    }

    private static Protobuf event(int type, long track) {
        return new Protobuf().number(Perfetto.EVENT_TYPE, type).number(Perfetto.EVENT_TRACK, track);
    }

    private void describe(Object track, Protobuf descriptor) throws IOException {
        send(new Protobuf().message(Perfetto.PACKET_TRACK, descriptor.number(Perfetto.TRACK_UUID, uuid(track))));
    }

    private void send(long timeNs, Protobuf event) throws IOException {
        Protobuf packet = new Protobuf()
                .number(Perfetto.PACKET_TIMESTAMP, timeNs + shiftNs)
                .number(Perfetto.PACKET_FLAGS, Perfetto.NEEDS_STATE)
                .message(Perfetto.PACKET_EVENT, event);
        if (!newNames.isEmpty()) {
            packet.message(Perfetto.PACKET_INTERNED, newNames);
            newNames = new Protobuf();
        }
        send(packet);
    }

    private void send(Protobuf packet) throws IOException {
        out.write(new Protobuf()
                .message(Perfetto.TRACE_PACKET, packet.number(Perfetto.PACKET_SEQUENCE, 1))
                .toArray());
    }
}
