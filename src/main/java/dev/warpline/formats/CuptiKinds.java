package dev.warpline.formats;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** CUPTI's numbers for the directions of copies and the kinds of memory. Both start at 1; 0 is unknown. */
public final class CuptiKinds {
    public static final List<String> DIRECTIONS =
            List.of("HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH", "PtoP");
    public static final List<String> MEMORIES =
            List.of("pageable", "pinned", "device", "array", "managed", "device_static", "managed_static");

    private CuptiKinds() {}

    public static @Nullable String direction(long copyKind) {
        return copyKind >= 1 && copyKind <= DIRECTIONS.size() ? DIRECTIONS.get((int) copyKind - 1) : null;
    }

    public static @Nullable String memory(long memoryKind) {
        return memoryKind >= 1 && memoryKind <= MEMORIES.size() ? MEMORIES.get((int) memoryKind - 1) : null;
    }
}
