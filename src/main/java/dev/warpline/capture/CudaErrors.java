package dev.warpline.capture;

import java.util.Map;

/** The statuses by which CUDA reports that a kernel went wrong. The runtime and the driver number them alike. */
final class CudaErrors {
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

    private CudaErrors() {}

    static boolean isDeviceFault(long status) {
        return status != 0 && FAULTS.containsKey(status);
    }

    static String describeFault(long status) {
        return FAULTS.get(status) + " (error " + status + ")";
    }
}
