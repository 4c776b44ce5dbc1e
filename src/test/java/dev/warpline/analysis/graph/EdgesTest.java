package dev.warpline.analysis.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.analysis.Span;
import dev.warpline.trace.CallRole;
import dev.warpline.trace.GpuApi;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EdgesTest {
    private static final int LAUNCH = 0;
    private static final int WAIT = 1;

    private final Calls calls = new Calls(3);
    private final Operations ops = new Operations(
            2,
            List.of(
                    Operations.Type.of("kernel", "k", null, false),
                    Operations.Type.of("memcpy", "within", "DtoD", false)),
            List.of(new Operations.Stream(1, 0, 7, 0), new Operations.Stream(1, 1, 8, 1)),
            List.of(new Operations.Gpu(1, 0, "gpu", GpuApi.CUDA), new Operations.Gpu(1, 1, "gpu", GpuApi.CUDA)));
    private final Links links = new Links(1);

    EdgesTest() {
        calls.callers.add(new Calls.Caller(1, 1));
        calls.functions.addAll(List.of(
                new Calls.Function("launch", CallRole.LAUNCH, false),
                new Calls.Function("wait", CallRole.STREAM_WAIT, true)));
    }

    private int[] awaitedBy(int call) {
        Edges.Lists awaited = new Graph(
                        new Graph.Parts(new Span(0, 100), calls, ops, links, new Sites()), Machine.DELAYS)
                .edges
                .awaited;
        return IntStream.range(awaited.from[call], awaited.from[call + 1])
                .map(awaited.items::getInt)
                .toArray();
    }

    @Test
    void aDeviceWaitIsForThatDeviceAlone() {
        for (int device = 0; device < 2; device++) {
            calls.add(device, device + 1, LAUNCH, 0, 0);
            ops.add(5, 50, 0, 0, device, 0, device);
        }
        calls.add(3, 55, WAIT, 0, 0);
        links.add(2, Links.Kind.DEVICE_WAIT, 1, -1);
        assertThat(awaitedBy(2)).containsExactly(1);
    }

    @Test
    void aCopyWithinTheDeviceIsNotWaitedForWhateverItsCallIsNamed() {
        calls.add(0, 10, WAIT, 0, 0);
        ops.add(5, 50, 64, 1, 0, 0, 0);
        assertThat(awaitedBy(0)).isEmpty();
    }
}
