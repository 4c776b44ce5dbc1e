package dev.warpline.importers.protobuf;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.warpline.importers.Damage;
import dev.warpline.importers.Limits;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.chrome.Events;
import dev.warpline.system.Perfetto;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.function.IOConsumer;

/**
 * Perfetto's protobuf: a stream of packets. Tracks and clocks may be described after their events, so a first pass
 * gathers those. Field numbers are Perfetto's.
 */
public final class PerfettoTrace {
    private static final int PACKET_UID = 3;
    private static final int PACKET_SNAPSHOT = 6;
    private static final int PACKET_CONFIG = 33;
    private static final int PACKET_STATS = 35;
    private static final int PACKET_MARKER = 36;
    private static final int PACKET_PROCESS = 43;
    private static final int PACKET_DEFLATED = 50;
    private static final int PACKET_GPU_COUNTERS = 52;
    private static final int PACKET_GPU_STAGE = 53;
    private static final int PACKET_ZSTD = 133;

    /** The kernel's events, Chrome's old bundles, heap profiles and samples of stacks. */
    private static final List<Integer> PACKET_SYSTEM_DATA = List.of(1, 5, 37, 54, 66, 135);

    private static final int STATS_BUFFER = 1;

    /** Chunks overwritten, chunks discarded, and packets that their writer dropped. */
    private static final List<Integer> BUFFER_LOSSES = List.of(3, 18, 19);

    /** One of these is in the first packet. */
    private static final Set<Integer> SIGNS = Set.of(
            -PACKET_UID,
            -Perfetto.PACKET_SEQUENCE,
            -Perfetto.PACKET_TIMESTAMP,
            PACKET_SNAPSHOT,
            Perfetto.PACKET_EVENT,
            PACKET_CONFIG,
            PACKET_MARKER,
            PACKET_DEFLATED,
            Perfetto.PACKET_TRACK,
            PACKET_ZSTD);

    /** Text that starts with an empty line can be sound protobuf, but has none of these bytes. */
    private static final Pattern START = Pattern.compile("\\x0a.{0,512}[\\x01-\\x08]", Pattern.DOTALL);

    private final Source source;
    private final TraceBuilder trace;
    private final Names names;
    private final Clocks clocks = new Clocks();
    private final Tracks tracks;
    private final TrackEvents trackEvents;
    private final GpuEvents gpuEvents;
    private final Map<Long, Sequence> sequences = new HashMap<>();
    private long unpacked;

    private PerfettoTrace(Source source, TraceBuilder trace, Events events) {
        this.source = source;
        this.trace = trace;
        names = new Names(source, trace, events);
        tracks = new Tracks(events);
        trackEvents = new TrackEvents(trace, events, tracks, names);
        gpuEvents = new GpuEvents(trace, events);
    }

    public static boolean recognises(Source source) throws IOException {
        if (!START.matcher(source.head()).lookingAt()) {
            return false;
        }
        byte[] head = source.head().getBytes(StandardCharsets.ISO_8859_1);
        Set<Integer> fields = new HashSet<>();
        try (MessageStream in = new MessageStream(new ByteArrayInputStream(head), source.name(), (_, _) -> {})) {
            in.readAll(() -> {
                if (fields.add(0) && !in.readInside(() -> fields.add(in.field()))) {
                    fields.retainAll(Set.of(0));
                }
            });
        }
        return fields.stream().anyMatch(SIGNS::contains);
    }

    public static void read(Source source, TraceBuilder trace) throws IOException {
        try (Events events = new Events(source, trace);
                MessageStream ahead = new MessageStream(source.bytes(Progress.NONE), source.name(), (_, _) -> {});
                MessageStream in = new MessageStream(source.bytes(source.progress()), source.name(), trace::lose)) {
            PerfettoTrace reader = new PerfettoTrace(source, trace, events);
            reader.packets(ahead, reader::describe);
            reader.packets(in, reader::packet);
            if (events.isEmpty()) {
                in.refuseIfDamaged();
                trace.noteNoEvents(source);
            }
            if (reader.clocks.areUnrelated()) {
                trace.notice(
                        "unrelated_clocks",
                        "The file uses clocks that it does not relate to one another. Their times are taken as they"
                                + " are.");
            }
            reader.trackEvents.finish();
            events.play();
        }
    }

    private void packets(MessageStream in, IOConsumer<Message> handler) throws IOException {
        unpacked = 0;
        in.readAll(() -> {
            Message packet = packetAt(in);
            if (packet.has(PACKET_ZSTD)) {
                throw new Problem(
                        source.name() + " has packets that are compressed with zstd, which Warpline does not read.",
                        "Unpack them with Perfetto's `traceconv decompress_packets`.");
            }
            if (packet.has(PACKET_DEFLATED)) {
                inflate(packet, in, handler);
            } else {
                handler.accept(packet);
            }
        });
    }

    private void inflate(Message packet, MessageStream outer, IOConsumer<Message> handler) throws IOException {
        long before = unpacked;
        BiConsumer<Damage, String> losses = (_, _) -> outer.lose(Damage.BAD_RECORD);
        try (MessageStream in =
                new MessageStream(new InflaterInputStream(packet.stream(PACKET_DEFLATED)), source.name(), losses)) {
            in.readAll(() -> {
                Message inner = packetAt(in);
                unpacked = before + in.position();
                if (Limits.unpacksTooFar(outer.position(), unpacked)) {
                    throw new Problem(
                            source.name() + " unpacks to too much: " + Limits.unpackRule() + ".",
                            "If it really is a trace, unpack it with Perfetto's `traceconv decompress_packets`.");
                }
                if (inner.has(PACKET_DEFLATED)) {
                    in.lose(Damage.BAD_RECORD);
                } else {
                    handler.accept(inner);
                }
            });
        } catch (ZipException e) {
            throw new Problem(
                    source.name() + " is damaged: its compressed packets fail before byte " + outer.position() + " ("
                            + e.getMessage() + ").",
                    "Copy the file again, in binary mode.",
                    e);
        }
    }

    private static Message packetAt(MessageStream in) throws IOException {
        if (in.field() != Perfetto.TRACE_PACKET) {
            throw new InvalidProtocolBufferException("Not a packet");
        }
        return in.message();
    }

    private void describe(Message packet) throws IOException {
        if (packet.has(Perfetto.PACKET_TRACK)) {
            tracks.describe(packet.message(Perfetto.PACKET_TRACK));
        } else if (packet.has(PACKET_PROCESS)) {
            tracks.describeProcess(packet.message(PACKET_PROCESS));
        } else if (packet.has(PACKET_SNAPSHOT)) {
            clocks.relate(packet.message(PACKET_SNAPSHOT));
        }
    }

    private void packet(Message packet) throws IOException {
        Sequence sequence = sequences.computeIfAbsent(packet.number(Perfetto.PACKET_SEQUENCE), _ -> {
            TraceBuilder.checkLanes(sequences.size());
            return new Sequence(trace, names.new Scope(), clocks);
        });
        boolean readable = sequence.update(packet);
        if (packet.has(PACKET_SNAPSHOT)) {
            sequence.setClocks(packet.message(PACKET_SNAPSHOT));
        } else if (packet.has(PACKET_STATS)) {
            packet.message(PACKET_STATS).forEach(STATS_BUFFER, this::buffer);
        } else if (packet.has(Perfetto.PACKET_TRACK)) {
            // The first pass kept quiet about damage.
            tracks.describe(packet.message(Perfetto.PACKET_TRACK));
            sequence.advance(packet);
        } else if (!packet.has(Perfetto.PACKET_EVENT)
                && !packet.has(PACKET_GPU_STAGE)
                && !packet.has(PACKET_GPU_COUNTERS)) {
            sequence.advance(packet);
            if (Sequence.isEvent(packet) || PACKET_SYSTEM_DATA.stream().anyMatch(packet::has)) {
                trace.notice(
                        "other_packets",
                        "Packets other than tracks' events, GPU work and counters were left out, such as the"
                                + " scheduler's events and stack samples.");
            }
        } else if (!readable) {
            trace.lose(Damage.BAD_RECORD, "its names were in packets that the profiler dropped");
        } else if (packet.has(Perfetto.PACKET_EVENT)) {
            trackEvents.add(packet.message(Perfetto.PACKET_EVENT), sequence, sequence.timeOf(packet));
        } else if (packet.has(PACKET_GPU_STAGE)) {
            gpuEvents.stage(packet.message(PACKET_GPU_STAGE), sequence, sequence.timeOf(packet));
        } else {
            gpuEvents.counters(packet.message(PACKET_GPU_COUNTERS), sequence, sequence.timeOf(packet));
        }
    }

    private void buffer(Message stats) {
        if (BUFFER_LOSSES.stream().anyMatch(field -> stats.number(field) > 0)) {
            trace.lose(Damage.PRODUCER_DROPPED, "its buffer was full");
        }
    }
}
