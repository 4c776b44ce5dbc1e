package dev.warpline.system;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** One of the DLLs in System32. It takes one call at a time, as some of them demand. */
public final class WindowsLibrary {
    private final Path file;
    private final Map<String, MethodHandle> functions = new HashMap<>();

    public WindowsLibrary(String name) {
        file = Path.of(System.getenv().getOrDefault("SystemRoot", "C:/Windows"), "System32", name);
    }

    /**
     * Gives the low 32 bits of the result, which hold a BOOL, a count or a kernel's handle; or 0 if there is no such
     * function.
     *
     * @param arguments integers, longs and memory segments
     */
    public synchronized int call(String function, Object... arguments) {
        try {
            return (int) functions
                    .computeIfAbsent(function, _ -> bind(function, arguments))
                    .invokeWithArguments(arguments);
        } catch (Throwable missing) {
            return 0;
        }
    }

    private MethodHandle bind(String function, Object... arguments) {
        MemoryLayout[] parameters = Arrays.stream(arguments)
                .map(value -> value instanceof Integer ? JAVA_INT : value instanceof Long ? JAVA_LONG : ADDRESS)
                .toArray(MemoryLayout[]::new);
        return Linker.nativeLinker()
                .downcallHandle(
                        SymbolLookup.libraryLookup(file, Arena.global()).findOrThrow(function),
                        FunctionDescriptor.of(JAVA_INT, parameters));
    }
}
