package dev.warpline.formats.read;

import dev.warpline.trace.GpuOp;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The model's names for device work and API calls, whatever the source calls them. */
public final class Ops {
    /** The names of counters. */
    public static final String CPU_FAULTS = "cpu_page_faults";

    public static final String GPU_FAULTS = "gpu_page_faults";

    private static final Pattern VERSION = Pattern.compile("_v\\d+(?=_pt(?:sz|ds)$|$)");
    private static final Pattern WAITING = Pattern.compile(
            "(?:cuda|cu|hip)(?:(?:Device|Thread|Ctx|Stream|Event)Synchronize|Memcpy(?!.*Async)\\w*|Free|MemFree"
                    + "|FreeHost|MemFreeHost|HostFree)(?:_\\w+)?|clFinish|clWaitForEvents|hsa_signal_wait\\w*");

    private Ops() {}

    /** {@link TraceBuilder#op} demangles the name. */
    public static GpuOp kernel(@Nullable String symbol) {
        GpuOp op = new GpuOp();
        op.kind = GpuOp.KERNEL;
        op.symbol = symbol == null || symbol.isEmpty() ? "[unnamed]" : symbol;
        return op;
    }

    public static GpuOp copy(@Nullable String direction) {
        return transfer(GpuOp.MEMCPY, direction);
    }

    public static GpuOp migration(@Nullable String direction) {
        return transfer(GpuOp.MIGRATION, direction);
    }

    public static GpuOp memset() {
        return transfer(GpuOp.MEMSET, null);
    }

    /** {@code cuMemAlloc} for {@code cuMemAlloc_v2}. */
    public static String withoutVersion(String call) {
        return call.contains("_v") ? VERSION.matcher(call).replaceFirst("") : call;
    }

    /** The API that a function's name belongs to, if it is a known one. */
    public static @Nullable String apiOf(String call) {
        if (hasPrefix(call, "cuda") || call.startsWith("__cuda")) {
            return "cuda";
        }
        if (hasPrefix(call, "cu")) {
            return "cuda_driver";
        }
        if (hasPrefix(call, "hip") || call.startsWith("__hip")) {
            return "hip";
        }
        if (hasPrefix(call, "cl")) {
            return "opencl";
        }
        return call.startsWith("hsa_") ? "hsa" : null;
    }

    static boolean waits(String call) {
        return WAITING.matcher(call).matches();
    }

    private static boolean hasPrefix(String call, String prefix) {
        return call.length() > prefix.length()
                && call.startsWith(prefix)
                && Character.isUpperCase(call.charAt(prefix.length()));
    }

    private static GpuOp transfer(String kind, @Nullable String direction) {
        GpuOp op = new GpuOp();
        op.kind = kind;
        op.direction = direction;
        op.name = direction == null ? "[" + kind + "]" : "[" + kind + " " + direction + "]";
        return op;
    }
}
