package dev.warpline.nvprof;

import dev.warpline.export.Work;
import dev.warpline.store.Database;
import dev.warpline.symbols.Demangler;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What nvprof calls one process's work, devices, contexts and streams. */
final class Names {
    /** SQL over {@code gpu_ops}: the text that {@link #work} takes. */
    static final String OF_WORK = """
            CASE kind WHEN 'memcpy' THEN concat('[CUDA memcpy', ' ' || direction, ']') WHEN 'memset' THEN '[CUDA memset]'
                      WHEN 'migration' THEN concat('[Unified Memory Memcpy', ' ' || direction, ']')
                      ELSE coalesce(symbol, name, '') END""";

    private final Options options;
    private final Macros macros;
    private final Map<String, String> demangled = new HashMap<>();
    private final Map<Long, String> devices = new TreeMap<>();
    private final Map<Long, String> streams = new HashMap<>();

    Names(Database database, Options options, Macros macros) {
        this.options = options;
        this.macros = macros;
        database.forEach("""
                SELECT device, coalesce(min(name), 'GPU') FROM (SELECT device, name FROM devices
                UNION SELECT device, NULL FROM gpu_ops UNION SELECT device, NULL FROM kernel_profiles)
                WHERE device IS NOT NULL GROUP BY 1""", row -> devices.put(row.numberOrZero(1), row.text(2) + " (" + row.numberOrZero(1) + ")"));
        database.forEach(
                "SELECT stream, name FROM streams WHERE " + Work.isGivenName("name"),
                row -> streams.put(row.numberOrZero(1), row.text(2)));
    }

    String work(String symbol) {
        return options.is(Flag.DEMANGLING, "off")
                ? symbol
                : demangled.computeIfAbsent(symbol, Demangler::demangleLikeNvprof);
    }

    /** In order of number. */
    Map<Long, String> devices() {
        return devices;
    }

    @Nullable
    String device(long device) {
        return devices.get(device);
    }

    String context(long context) {
        return label(Flag.CONTEXT_NAME, context);
    }

    String stream(long stream) {
        return Objects.requireNonNullElseGet(streams.get(stream), () -> label(Flag.STREAM_NAME, stream));
    }

    private String label(Flag flag, long id) {
        return options.has(flag) ? macros.expand(options.value(flag, ""), OptionalLong.of(id)) : Long.toString(id);
    }
}
