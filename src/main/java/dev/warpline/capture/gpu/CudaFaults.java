package dev.warpline.capture.gpu;

import dev.warpline.trace.Call;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The statuses by which CUDA reports that a kernel went wrong or never ran. The runtime and the driver number them alike. */
final class CudaFaults {
    private static final Map<Long, String> FAULTS = Map.of(
            700L, "an illegal memory access",
            702L, "a kernel that timed out",
            710L, "a device-side assert",
            714L, "a device stack error",
            715L, "an illegal instruction",
            716L, "a misaligned address",
            717L, "an invalid address space",
            718L, "an invalid program counter",
            719L, "a failed kernel");

    private static final String NO_CODE = "Build it for this GPU, as with nvcc -arch=native.";
    private static final String WRONG_SHAPE = "Check its grid, block and shared memory against the GPU's limits.";
    private static final Map<Long, String> LAUNCH_FIXES = Map.of(
            1L, WRONG_SHAPE,
            9L, WRONG_SHAPE,
            98L, NO_CODE,
            209L, NO_CODE,
            222L, NO_CODE,
            701L, "Give its blocks fewer threads, or its threads fewer registers.");

    private static final int MAX_SUSPECTS = 8;

    private CudaFaults() {}

    static boolean isDeviceFault(long status) {
        return status != 0 && FAULTS.containsKey(status);
    }

    /** @param kernel null where CUDA has no code for it, and so no name */
    static String explainRefusals(long count, Call first, @Nullable String kernel) {
        return "CUDA refused " + (count == 1 ? "a launch, so its kernel" : count + " launches, so their kernels")
                + " never ran. " + first.name + " returned error " + first.error
                + (kernel == null ? "" : " for " + kernel) + ". "
                + LAUNCH_FIXES.getOrDefault(first.error, "Check each launch with cudaGetLastError.");
    }

    /** @param running the kernels that had no result, oldest first */
    static String explain(Call failed, List<String> running) {
        Map<String, Integer> suspects = new LinkedHashMap<>();
        running.reversed().forEach(name -> suspects.merge(name, 1, Integer::sum));
        String others = suspects.size() > MAX_SUSPECTS ? " and " + (suspects.size() - MAX_SUSPECTS) + " more" : "";
        String listed = suspects.entrySet().stream()
                .limit(MAX_SUSPECTS)
                .map(suspect -> suspect.getKey() + (suspect.getValue() > 1 ? " ×" + suspect.getValue() : ""))
                .collect(Collectors.joining(", ", "The suspects, latest first: ", others + ". "));
        return failed.name + " reported " + FAULTS.get(failed.error) + " (error " + failed.error + "). "
                + (suspects.isEmpty() ? "" : listed)
                + "Run again with CUDA_LAUNCH_BLOCKING=1 to single out the launch.";
    }
}
