package dev.warpline.record;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.warpline.system.Platform;
import dev.warpline.system.WindowsLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The libraries that a process on Windows has loaded. */
final class WindowsModules {
    private static final WindowsLibrary KERNEL = new WindowsLibrary("kernel32.dll");
    private static final int QUERY_AND_READ = 0x400 | 0x10;
    private static final int MAX_MODULES = 4096;
    private static final int MAX_PATH = 32_768;

    private WindowsModules() {}

    /** Their paths, with forward slashes. None where the process can't be read. */
    static List<String> of(long pid) {
        List<String> paths = new ArrayList<>();
        long process = KERNEL.call("OpenProcess", QUERY_AND_READ, 0, (int) pid);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment modules = arena.allocate(JAVA_LONG, MAX_MODULES);
            MemorySegment path = arena.allocate(JAVA_CHAR, MAX_PATH);
            KERNEL.call("K32EnumProcessModules", process, modules, (int) modules.byteSize(), arena.allocate(JAVA_INT));
            for (long module : modules.toArray(JAVA_LONG)) {
                if (module != 0 && KERNEL.call("K32GetModuleFileNameExW", process, module, path, MAX_PATH) > 0) {
                    paths.add(Platform.slashed(path.getString(0, UTF_16LE)));
                }
            }
        } finally {
            KERNEL.call("CloseHandle", process);
        }
        return paths;
    }
}
