package dev.warpline.model;

import dev.warpline.trace.ModelLayer;
import dev.warpline.trace.ModelRun;
import dev.warpline.trace.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a layer's operators add up to, and which of the device's three limits they meet. */
final class Work {
    private final Set<String> uncounted = new TreeSet<>();
    private final List<Count> counts = new ArrayList<>();

    void add(Note operator) {
        Count count = Count.of(operator);
        if (count == null) {
            uncounted.add(operator.get("name").text());
        } else if (!count.equals(Count.VIEW)) {
            counts.add(count);
        }
    }

    void add(Work child) {
        uncounted.addAll(child.uncounted);
        counts.addAll(child.counts);
    }

    void describe(ModelLayer layer) {
        layer.countedProducts = counts.stream().mapToLong(Count::products).sum();
        layer.countedOperations = counts.stream().mapToLong(Count::operations).sum();
        layer.movedBytes = counts.stream().mapToLong(Count::bytes).sum();
        layer.uncounted = uncounted.isEmpty() ? null : String.join(", ", uncounted);
    }

    /**
     * Each operator's least possible time goes under the limit that sets it, and the largest sum wins. A GPU runs
     * beside the launching thread, so there a layer is launch-bound just if it takes less time than its launches.
     *
     * @param gpuNs {@link Row#NULL} on a CPU
     */
    @Nullable
    String bound(ModelRun device, long gpuNs) {
        if (counts.isEmpty() || !uncounted.isEmpty() || device.peakBytesPerSecond == Row.NULL) {
            return null;
        }
        double computeNs = 0;
        double memoryNs = 0;
        double launchNs = 0;
        boolean onGpu = gpuNs != Row.NULL;
        for (Count count : counts) {
            double compute = 1e9 * count.operations() / device.peakOperationsPerSecond;
            double memory = 1e9 * count.bytes() / device.peakBytesPerSecond;
            if (!onGpu && device.launchNs >= Math.max(compute, memory)) {
                launchNs += (double) device.launchNs;
            } else if (compute >= memory) {
                computeNs += compute;
            } else {
                memoryNs += memory;
            }
        }
        boolean waits = onGpu ? gpuNs < device.launchNs * counts.size() : launchNs >= Math.max(computeNs, memoryNs);
        return waits ? "launch" : computeNs >= memoryNs ? "compute" : "memory";
    }
}
