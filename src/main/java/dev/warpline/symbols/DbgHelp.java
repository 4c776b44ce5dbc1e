package dev.warpline.symbols;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.warpline.symbols.NativeSymbols.Location;
import dev.warpline.system.Platform;
import dev.warpline.system.WindowsLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Names addresses in Windows programs through the system's dbghelp.dll, which reads their .pdb files. */
final class DbgHelp implements AutoCloseable {
    /** Undecorated names and lines; no dialogs, and no symbol servers from the environment. */
    private static final int OPTIONS = 0x2 | 0x10 | 0x200 | 0x1000 | 0x80000;

    /** Each module is taken to be loaded at a multiple of this, since none is larger. */
    private static final long MODULE_SPACE = 1L << 32;

    // SYMBOL_INFOW and IMAGEHLP_LINEW64.
    private static final int SYMBOL_BYTES = 88;
    private static final int SYMBOL_FLAGS = 40;
    private static final int SYMBOL_MAX_NAME = 80;
    private static final int SYMBOL_NAME = 84;
    private static final int LINE_BYTES = 40;
    private static final int LINE_NUMBER = 16;
    private static final int LINE_FILE = 24;

    private static final int IS_EXPORT = 0x200;
    private static final int MAX_NAME = 2000;
    /** Exports have no sizes, so an address far past one is likelier to lie in an unnamed function. */
    private static final int EXPORT_REACH = 256;

    private static final WindowsLibrary LIBRARY = new WindowsLibrary("dbghelp.dll");
    private static final AtomicLong SESSIONS = new AtomicLong();

    private final long session = SESSIONS.incrementAndGet();
    private final Map<Path, Long> bases = new HashMap<>();

    DbgHelp() {
        call("SymSetOptions", OPTIONS);
        call("SymInitializeW", session, 0L, 0);
    }

    /** @param address counted from the module's start */
    List<Location> resolve(Path module, long address) {
        try (Arena arena = Arena.ofConfined()) {
            long place = baseOf(module, arena) + address;
            MemorySegment distance = arena.allocate(JAVA_LONG);
            MemorySegment symbol = arena.allocate(SYMBOL_BYTES + 2L * MAX_NAME, Long.BYTES);
            symbol.set(JAVA_INT, 0, SYMBOL_BYTES);
            symbol.set(JAVA_INT, SYMBOL_MAX_NAME, MAX_NAME);
            if (!call("SymFromAddrW", session, place, distance, symbol)
                    || ((symbol.get(JAVA_INT, SYMBOL_FLAGS) & IS_EXPORT) != 0
                            && distance.get(JAVA_LONG, 0) > EXPORT_REACH)) {
                return List.of();
            }
            String function = Demangler.demangle(symbol.getString(SYMBOL_NAME, UTF_16LE));
            MemorySegment line = arena.allocate(LINE_BYTES, Long.BYTES);
            line.set(JAVA_INT, 0, LINE_BYTES);
            if (!call("SymGetLineFromAddrW64", session, place, distance, line)) {
                return List.of(new Location(function, null, 0));
            }
            String file = line.get(ADDRESS, LINE_FILE).reinterpret(1 << 16).getString(0, UTF_16LE);
            return List.of(new Location(function, Platform.slashed(file), line.get(JAVA_INT, LINE_NUMBER)));
        }
    }

    private long baseOf(Path module, Arena arena) {
        return bases.computeIfAbsent(module, _ -> {
            long base = (bases.size() + 1) * MODULE_SPACE;
            // Its .pdb is looked for beside it, and where it was built.
            call("SymSetSearchPathW", session, arena.allocateFrom(String.valueOf(module.getParent()), UTF_16LE));
            call("SymLoadModuleExW", session, 0L, arena.allocateFrom(module.toString(), UTF_16LE), 0L, base, 0, 0L, 0);
            return base;
        });
    }

    @Override
    public void close() {
        call("SymCleanup", session);
    }

    /** Without the library, frames are named after their modules. */
    private static boolean call(String name, Object... arguments) {
        return LIBRARY.call(name, arguments) != 0;
    }
}
