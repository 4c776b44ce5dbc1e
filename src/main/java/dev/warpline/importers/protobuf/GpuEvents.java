package dev.warpline.importers.protobuf;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.chrome.Events;
import dev.warpline.importers.chrome.Events.Place;
import dev.warpline.system.Perfetto;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;

/** Perfetto's packets for GPU work and GPU counters, which PyTorch writes, as the events of PyTorch's JSON. */
final class GpuEvents {
    private static final int STAGE_DURATION = 2;
    private static final int STAGE_EXTRA = 6;
    private static final int STAGE_GPU = 11;
    private static final int STAGE_QUEUE = 13;
    private static final int STAGE_KIND = 14;
    private static final int STAGE_NAME = 17;
    private static final int STAGE_KERNEL = 19;
    private static final int STAGE_NAME_ID = 20;
    private static final int STAGE_LAUNCH = 21;
    private static final int EXTRA_NAME = 1;
    private static final int EXTRA_VALUE = 2;

    private static final int LAUNCH_GRID = 1;
    private static final int LAUNCH_BLOCK = 2;
    private static final int LAUNCH_ARGUMENT = 3;
    private static final int ARGUMENT_NAME_ID = 1;
    private static final int ARGUMENT_NAME = 2;
    private static final int ARGUMENT_INTEGER = 3;
    private static final int ARGUMENT_UNSIGNED = 4;

    private static final int COUNTERS_DESCRIPTOR = 1;
    private static final int COUNTERS_READING = 2;
    private static final int COUNTERS_GPU = 3;
    private static final int COUNTERS_DESCRIPTOR_ID = 4;
    private static final int INTERNED_COUNTERS = 47;
    private static final int INTERNED_DESCRIPTOR = 2;
    private static final int DESCRIPTOR_COUNTER = 1;
    private static final int ID = 1;
    private static final int COUNTER_NAME = 2;
    private static final int READING_INTEGER = 2;
    private static final int READING_DOUBLE = 3;

    /** A table beside Perfetto's own: the GPU of each descriptor of counters. */
    private static final int DESCRIPTOR_GPUS = 2000;

    private static final Map<String, String> CATEGORIES = Map.of(
            "Kernel", "kernel",
            "Memcpy", "gpu_memcpy",
            "Memset", "gpu_memset",
            "Annotation", "gpu_user_annotation",
            "EventRecord", "graph_event_node",
            "HostNode", "graph_host_node");

    private final TraceBuilder trace;
    private final Events events;

    GpuEvents(TraceBuilder trace, Events events) {
        this.trace = trace;
        this.events = events;
    }

    static void internCounters(Message data, Names.Scope names) throws IOException {
        data.forEach(INTERNED_COUNTERS, entry -> {
            names.put(DESCRIPTOR_GPUS, entry.number(ID), Long.toString(entry.number(COUNTERS_GPU)));
            nameCounters(entry.message(INTERNED_DESCRIPTOR), entry.number(ID), names);
        });
    }

    void stage(Message stage, Sequence sequence, long timeNs) throws IOException {
        String kind = sequence.names.get(Sequence.GPU_STAGES, stage.number(STAGE_KIND));
        boolean computes = stage.has(STAGE_LAUNCH) || stage.hasNumber(STAGE_KERNEL);
        String category = CATEGORIES.get(computes ? "Kernel" : kind);
        if (category == null) {
            trace.lose(Damage.UNKNOWN_EVENT, "the GPU's stage \"" + kind + '"');
            return;
        }
        events.clear();
        events.arg("device", stage.number(STAGE_GPU));
        stage.forEach(STAGE_EXTRA, extra -> events.arg(extra.text(EXTRA_NAME), extra.text(EXTRA_VALUE)));
        events.arg("stream", stage.number(STAGE_QUEUE));
        if (stage.has(STAGE_LAUNCH)) {
            launch(stage.message(STAGE_LAUNCH), sequence);
        }
        Place place = new Place("GPU " + stage.number(STAGE_GPU), Long.toString(stage.number(STAGE_QUEUE)));
        events.span(place, category, nameOf(stage, kind, sequence), timeNs, stage.number(STAGE_DURATION));
    }

    void counters(Message event, Sequence sequence, long timeNs) throws IOException {
        long descriptor = event.number(COUNTERS_DESCRIPTOR_ID);
        nameCounters(event.message(COUNTERS_DESCRIPTOR), descriptor, sequence.names);
        long gpu = event.number(COUNTERS_GPU, Decimals.whole(sequence.names.get(DESCRIPTOR_GPUS, descriptor)));
        event.forEach(COUNTERS_READING, reading -> {
            String name = sequence.names.require(INTERNED_COUNTERS, keyOf(descriptor, reading));
            double value = reading.hasNumber(READING_DOUBLE)
                    ? reading.real(READING_DOUBLE)
                    : (double) reading.number(READING_INTEGER);
            events.clear();
            events.counter(new Place("GPU " + gpu + " Counters", ""), name, timeNs, value);
        });
    }

    private void launch(Message launch, Sequence sequence) throws IOException {
        events.arg("grid", shape(launch.message(LAUNCH_GRID)));
        events.arg("block", shape(launch.message(LAUNCH_BLOCK)));
        launch.forEach(LAUNCH_ARGUMENT, argument -> {
            String key = argument.has(ARGUMENT_NAME)
                    ? argument.text(ARGUMENT_NAME)
                    : sequence.names.get(Sequence.LAUNCH_ARGUMENTS, argument.number(ARGUMENT_NAME_ID));
            events.arg(key, argument.number(ARGUMENT_UNSIGNED, argument.number(ARGUMENT_INTEGER, NULL)));
        });
    }

    private static String shape(Message sizes) {
        return sizes.hasNumber(1)
                ? Arrays.toString(new long[] {sizes.number(1), sizes.number(2, 1), sizes.number(3, 1)})
                : "";
    }

    private static String nameOf(Message stage, String kind, Sequence sequence) {
        if (stage.hasNumber(STAGE_KERNEL)) {
            return sequence.names.require(Sequence.KERNELS, stage.number(STAGE_KERNEL));
        }
        if (stage.hasNumber(STAGE_NAME_ID)) {
            return sequence.names.require(Perfetto.EVENT_NAMES, stage.number(STAGE_NAME_ID));
        }
        return stage.has(STAGE_NAME) ? stage.text(STAGE_NAME) : kind;
    }

    private static void nameCounters(Message descriptor, long id, Names.Scope names) throws IOException {
        descriptor.forEach(
                DESCRIPTOR_COUNTER,
                counter -> names.put(INTERNED_COUNTERS, keyOf(id, counter), counter.text(COUNTER_NAME)));
    }

    private static long keyOf(long descriptor, Message counter) {
        return descriptor << Integer.SIZE | counter.number(ID);
    }
}
