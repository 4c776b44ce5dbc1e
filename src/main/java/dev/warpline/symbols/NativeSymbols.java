package dev.warpline.symbols;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the function, file and line of an address in an ELF file. For one thread. */
public final class NativeSymbols implements AutoCloseable {
    /** A place in the source; the line is 0 where it is unknown. */
    public record Location(String function, @Nullable String file, int line) {}

    /** The frames at an ELF virtual address, innermost first; empty when nothing is known. */
    public List<Location> resolve(Path module, long address) {
        return List.of();
    }

    @Override
    public void close() {}
}
