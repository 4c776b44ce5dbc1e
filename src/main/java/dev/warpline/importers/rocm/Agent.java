package dev.warpline.importers.rocm;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Decimals;
import dev.warpline.trace.Device;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A CPU or a GPU as rocprofv3 describes it. All its formats give the properties the same names. */
public final class Agent {
    private static final List<String> PROPERTIES = List.of(
            "name",
            "product_name",
            "simd_count",
            "cu_count",
            "wave_front_size",
            "workgroup_max_size",
            "max_engine_clk_fcompute");

    private final Map<String, String> properties = new HashMap<>();

    public Agent(Function<String, @Nullable String> property) {
        for (String name : PROPERTIES) {
            String value = property.apply(name);
            if (value != null && !value.isEmpty()) {
                properties.put(name, value);
            }
        }
    }

    public boolean isCpu() {
        return number("simd_count") == 0;
    }

    void describe(Device device) {
        device.name = properties.getOrDefault("product_name", properties.get("name"));
        device.multiprocessors = number("cu_count");
        device.warpSize = number("wave_front_size");
        device.maxThreadsPerBlock = number("workgroup_max_size");
        long megahertz = number("max_engine_clk_fcompute");
        device.clockKhz = megahertz > 0 ? megahertz * 1000 : NULL;
    }

    private long number(String property) {
        return Decimals.whole(properties.get(property));
    }
}
