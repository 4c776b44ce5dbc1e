package dev.warpline.importers.rocm;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Nesting;
import dev.warpline.importers.Ops;
import dev.warpline.importers.SortedRecords;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.chrome.Texts;
import dev.warpline.trace.Range;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;

/** The processes of one output of rocprofv3. It lists ranges as they end, so they wait here to be nested. */
public final class RocprofRun implements AutoCloseable {
    private final Source source;
    private final TraceBuilder trace;
    private final Map<String, RocprofProcess> processes = new LinkedHashMap<>();
    private final Texts texts;
    private final SortedRecords ranges;

    public RocprofRun(Source source, TraceBuilder trace) throws IOException {
        this.source = source;
        this.trace = trace;
        texts = new Texts(source.scratch(), Texts.MEMORY_BYTES);
        ranges = new SortedRecords(source.scratch(), SortedRecords.RUN_VALUES);
    }

    /** @param key what tells the process from the others, such as its GUID */
    public RocprofProcess process(String key) {
        return processes.computeIfAbsent(
                key,
                _ -> new RocprofProcess(trace, trace.newProcess(NULL), range -> Uncheck.accept(this::keep, range)));
    }

    /** @return whether there were any records */
    public boolean finish() throws IOException {
        Map<List<Long>, Nesting<Long>> threads = new HashMap<>();
        ranges.drain(kept -> {
            Range range = Ops.range(kept[3], kept[4], "nvtx", texts.get(kept[5]), kept[0], -kept[1]);
            range.domain = kept[6] == NULL ? null : texts.get(kept[6]);
            Nesting<Long> open = threads.computeIfAbsent(List.of(range.process, range.thread), _ -> new Nesting<>());
            TraceBuilder.checkLanes(threads.size());
            Nesting.addRange(open, range, trace);
        });
        boolean any =
                processes.values().stream().mapToLong(RocprofProcess::finish).sum() > 0;
        if (!any) {
            trace.notice(
                    "no_events",
                    source.name() + " holds no kernels, copies or calls. `rocprofv3 --runtime-trace` records them.");
        }
        return any;
    }

    @Override
    public void close() throws IOException {
        try (texts) {
            ranges.close();
        }
    }

    private void keep(Range range) throws IOException {
        long name = texts.idOf(String.valueOf(range.name));
        long domain = range.domain == null ? NULL : texts.idOf(range.domain);
        ranges.add(new long[] {range.startNs, -range.endNs, ranges.size(), range.process, range.thread, name, domain});
    }
}
