package dev.warpline.importers;

import dev.warpline.trace.CopyKinds;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Range;
import dev.warpline.trace.Row;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The model's names for device work and API calls, whatever the source calls them. */
public final class Ops {
    /** The names of counters. */
    public static final String CPU_FAULTS = "cpu_page_faults";

    public static final String GPU_FAULTS = "gpu_page_faults";
    /** SQL over {@code counters}. */
    public static final String IS_FAULTS = "name IN ('" + CPU_FAULTS + "', '" + GPU_FAULTS + "')";

    private static final Pattern VERSION = Pattern.compile("_v\\d+(?=_pt(?:sz|ds)$|$)");
    private static final Pattern DIRECTION =
            Pattern.compile("([HDAP])(?:ost|evice|OST|EVICE)?(?:to|To|_TO_|2)([HDAP])");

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

    public static Range range(long process, long thread, String source, String name, long startNs, long endNs) {
        Range range = new Range();
        range.process = process;
        range.thread = thread;
        range.source = source;
        range.name = name;
        range.startNs = startNs;
        range.endNs = endNs;
        return range;
    }

    /** The direction in a name that spells it HtoD, H2D or HostToDevice. */
    public static @Nullable String directionIn(String name) {
        Matcher direction = DIRECTION.matcher(name);
        return direction.find() ? direction.group(1) + "to" + direction.group(2) : null;
    }

    /** The kind of memory that a word such as "Device Static" names. */
    public static @Nullable String memory(@Nullable String word) {
        String kind = word == null ? "" : word.strip().toLowerCase(Locale.ROOT).replace(' ', '_');
        return CopyKinds.memoryNumber(kind) > 0 ? kind : null;
    }

    /** Sizes that are left out are 1. A shape with a size below 1 is unknown. */
    public static void shape(GpuOp op, long[] grid, long[] block) {
        op.gridX = axis(grid, 0);
        op.gridY = axis(grid, 1);
        op.gridZ = axis(grid, 2);
        op.blockX = axis(block, 0);
        op.blockY = axis(block, 1);
        op.blockZ = axis(block, 2);
    }

    /** For a source whose grid counts work-items, where the model's counts groups. */
    public static void shapeOfItems(GpuOp op, long[] items, long[] group) {
        long[] groups = new long[3];
        for (int i = 0; i < groups.length; i++) {
            groups[i] = axis(items, i) < 1 || axis(group, i) < 1 ? 0 : Math.ceilDiv(axis(items, i), axis(group, i));
        }
        shape(op, groups, group);
    }

    private static long axis(long[] sizes, int axis) {
        if (sizes.length == 0 || Arrays.stream(sizes).anyMatch(size -> size < 1)) {
            return Row.NULL;
        }
        return axis < sizes.length ? sizes[axis] : 1;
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

    private static boolean hasPrefix(String call, String prefix) {
        return call.length() > prefix.length()
                && call.startsWith(prefix)
                && Character.isUpperCase(call.charAt(prefix.length()));
    }

    private static GpuOp transfer(String kind, @Nullable String direction) {
        GpuOp op = new GpuOp();
        op.kind = kind;
        op.direction = direction;
        op.name = CopyKinds.operationName(kind, direction);
        return op;
    }
}
