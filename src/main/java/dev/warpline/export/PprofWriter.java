package dev.warpline.export;

import dev.warpline.export.Profiles.Site;
import dev.warpline.system.Protobuf;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** pprof's gzipped protobuf, with a sample type for each kind of time. The numbers are the fields of profile.proto. */
final class PprofWriter {
    private static final long MAPPING = 1;

    private final Map<String, Integer> texts = new LinkedHashMap<>(Map.of("", 0));
    private final Map<Site, Integer> functions = new LinkedHashMap<>();
    private final Map<Site, Integer> locations = new LinkedHashMap<>();

    private PprofWriter() {}

    static void write(Export export, Path file) throws IOException {
        boolean hasGpuTime = Profiles.available(export).contains(Export.Stacks.GPU);
        PprofWriter writer = new PprofWriter();
        try (OutputStream out = export.open(file, true)) {
            out.write(writer.header(export, hasGpuTime).toArray());
            // Messages that follow each other are merged, so no sample has to be kept.
            Profiles profiles = new Profiles(
                    export,
                    (kind, path, weightNs) ->
                            out.write(writer.sample(kind, path, weightNs).toArray()));
            profiles.gpuTime();
            profiles.hostTime();
            out.write(writer.tables().toArray());
        }
    }

    private Protobuf header(Export export, boolean hasGpuTime) {
        Protobuf profile = new Protobuf();
        List.of("gpu", "cpu", "wait").forEach(type -> profile.message(1, valueType(type)));
        if (export.startEpochNs() == Row.NULL) {
            export.note("The trace does not tell the date of its run, so the profile has none.");
        } else {
            profile.number(9, export.startEpochNs());
        }
        // Parca names a series by the period's type too. The values are times already, so the period is 1.
        return profile.number(10, export.durationNs())
                .message(11, valueType("cpu"))
                .number(12, 1)
                .number(14, text(hasGpuTime ? "gpu" : "cpu"));
    }

    private Protobuf valueType(String type) {
        return new Protobuf().number(1, text(type)).number(2, text("nanoseconds"));
    }

    private Protobuf sample(String kind, List<Site> path, long weightNs) {
        Protobuf stack = new Protobuf();
        path.reversed().forEach(site -> stack.put(locations.computeIfAbsent(site, _ -> locations.size() + 1)));
        Protobuf values = new Protobuf();
        List.of(Profiles.GPU_TIME, Profiles.CPU_TIME, Profiles.WAIT_TIME)
                .forEach(type -> values.put(type.equals(kind) ? weightNs : 0));
        return new Protobuf().message(2, new Protobuf().message(1, stack).message(2, values));
    }

    /** Parca wants the ids of each table to count from 1, in order. */
    private Protobuf tables() {
        Protobuf profile = new Protobuf();
        // It says that names, files and lines are known, so that no reader looks for a binary.
        profile.message(
                3, new Protobuf().number(1, MAPPING).number(7, 1).number(8, 1).number(9, 1));
        locations.forEach((site, id) -> {
            long function = functions.computeIfAbsent(new Site(site.name(), site.file(), 0), _ -> functions.size() + 1);
            Protobuf line = new Protobuf().number(1, function).number(2, site.line());
            profile.message(4, new Protobuf().number(1, id).number(2, MAPPING).message(4, line));
        });
        functions.forEach((site, id) -> profile.message(
                5,
                new Protobuf()
                        .number(1, id)
                        .number(2, text(site.name()))
                        .number(4, site.file() == null ? 0 : text(site.file()))));
        texts.keySet().forEach(text -> profile.text(6, text));
        return profile;
    }

    private long text(String text) {
        return texts.computeIfAbsent(text, _ -> texts.size());
    }
}
