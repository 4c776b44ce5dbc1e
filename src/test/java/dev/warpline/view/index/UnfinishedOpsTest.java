package dev.warpline.view.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.session.Session;
import dev.warpline.store.Cache;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.system.Progress;
import dev.warpline.trace.Call;
import dev.warpline.trace.Device;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Row;
import dev.warpline.view.Indexing;
import dev.warpline.view.endpoints.Details;
import dev.warpline.view.endpoints.Request;
import dev.warpline.view.endpoints.ViewedTrace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnfinishedOpsTest {
    private static void launch(TraceWriter out, long at, long device, long stream, long end) {
        Call call = new Call();
        call.callId = at;
        call.process = call.thread = 1;
        call.name = "launch";
        call.startNs = at;
        call.endNs = at + 10;
        out.add(call);
        GpuOp op = new GpuOp();
        op.opId = op.callId = op.stackId = at;
        op.process = 1;
        op.device = device;
        op.stream = stream;
        op.kind = GpuOp.KERNEL;
        op.name = "spin";
        op.startNs = end == Row.NULL ? Row.NULL : at + 20;
        op.endNs = end;
        out.add(op);
    }

    private static Details details(ViewedTrace trace, int lane, long position) {
        return Details.of(trace, Request.of("event", "lane", lane, "position", position));
    }

    @Test
    void aHungKernelFillsItsStreamFromWhenItCouldHaveStarted(@TempDir Path folder) throws IOException {
        TraceFolder made = TraceFolder.create(folder.resolve("hung.warpline"));
        try (TraceWriter out = new TraceWriter(made, "test")) {
            ProcessInfo process = new ProcessInfo();
            process.process = process.pid = 1;
            process.startNs = 1_000;
            process.endNs = 9_000;
            out.add(process);
            Device device = new Device();
            device.process = 1;
            device.device = 0;
            out.add(device);
            launch(out, 1_100, 0, 7, 1_500);
            launch(out, 1_200, 0, 7, Row.NULL);
            launch(out, 1_300, 0, 7, Row.NULL);
            launch(out, 1_400, Row.NULL, 8, Row.NULL);
        }
        Cache cache = Cache.of(Map.of("XDG_CACHE_HOME", folder.toString()));
        try (ViewedTrace trace = Indexing.open("hung", new Session(made), cache, Progress.NONE)) {
            List<Track> streams = trace.index.tracks(Track.Kind.OPS);
            assertThat(streams)
                    .extracting(Track::key)
                    .containsExactly(
                            new Track.Key(Track.Kind.OPS, 1, 0, "7"), new Track.Key(Track.Kind.OPS, 1, 0, "8"));
            int lane = streams.getFirst().firstLane();
            assertThat(streams.getFirst().lanes()).isOne();
            assertThat(trace.index.lanes.get(lane).events()).isEqualTo(2);
            assertThat(details(trace, lane, 0).fields())
                    .as("the hung one counts in no mean")
                    .noneMatch(field -> field.label().equals("Their mean"));

            Details hung = details(trace, lane, 1);
            assertThat(hung.unfinished()).isTrue();
            assertThat(hung.place()).isEqualTo(new Index.Place(lane, 1, 500, 8_000, "spin"));
            assertThat(hung.stack()).isEqualTo(1_200);

            Details alone = details(trace, streams.getLast().firstLane(), 0);
            assertThat(alone.place().start()).isEqualTo(400);
            assertThat(details(trace, alone.launch().lane(), alone.launch().position())
                            .launched())
                    .containsExactly(alone.place());
        }
    }
}
