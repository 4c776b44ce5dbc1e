package dev.warpline.importers;

import dev.warpline.system.Protobuf;
import java.util.ArrayList;
import java.util.List;

/** Writes one plane of an XPlane file, in the order of fields that its profiler has. */
final class XPlanes {
    private final Protobuf plane = new Protobuf();
    private final List<String> eventNames = new ArrayList<>();
    private final List<String> statNames = new ArrayList<>();

    XPlanes(String name) {
        plane.text(2, name);
    }

    /** A kernel with its launch, a copy, and a line that restates the kernel. */
    static byte[] small() {
        XPlanes gpu = new XPlanes("/device:GPU:2");
        gpu.line(
                14,
                "Stream #14(Compute)",
                1000,
                gpu.event("fusion", 6_250_000, 4_125_000, "correlation_id", 3, "kernel_details", "grid:4,1,1"),
                gpu.event("MemcpyD2H", 12_000_000, 1_000_000, "memcpy_details", "kind_src:device size:8"));
        gpu.line(-99, "XLA Ops", 1000, gpu.event("fusion", 6_250_000, 4_125_000));
        XPlanes host = new XPlanes("/host:CPU");
        host.line(5, "python", 0, host.event("fusion", 1_500_000, 2_000_000, "correlation_id", 3));
        return space(gpu.end(), host.end()).text(4, "node").toArray();
    }

    static Protobuf space(Protobuf... planes) {
        Protobuf space = new Protobuf();
        List.of(planes).forEach(plane -> space.message(1, plane));
        return space;
    }

    /** @param stats names and values in turn */
    Protobuf event(String name, long offsetPs, long durationPs, Object... stats) {
        Protobuf event = new Protobuf().number(1, idOf(eventNames, name));
        return withStats(event.number(2, offsetPs).number(3, durationPs), 4, stats);
    }

    XPlanes line(long id, String name, long startNs, Protobuf... events) {
        Protobuf line = new Protobuf().number(1, id).text(2, name).number(3, startNs);
        List.of(events).forEach(event -> line.message(4, event));
        plane.message(3, line);
        return this;
    }

    Protobuf end(Object... stats) {
        withStats(plane, 6, stats);
        names(4, eventNames);
        names(5, statNames);
        return plane;
    }

    private Protobuf withStats(Protobuf owner, int field, Object[] stats) {
        for (int i = 0; i < stats.length; i += 2) {
            Protobuf stat = new Protobuf().number(1, idOf(statNames, (String) stats[i]));
            owner.message(
                    field,
                    stats[i + 1] instanceof Number number
                            ? stat.number(4, number.longValue())
                            : stat.number(7, idOf(statNames, (String) stats[i + 1])));
        }
        return owner;
    }

    private void names(int field, List<String> names) {
        for (String name : names) {
            long id = idOf(names, name);
            plane.message(
                    field,
                    new Protobuf()
                            .number(1, id)
                            .message(2, new Protobuf().number(1, id).text(2, name)));
        }
    }

    private static long idOf(List<String> names, String name) {
        if (!names.contains(name)) {
            names.add(name);
        }
        return names.indexOf(name) + 1L;
    }
}
