package dev.warpline.system;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Optional;

/** The size of a terminal now. The launcher tells only its width at the start. */
public record TerminalSize(int columns, int rows) {
    private static final int USUAL_ROWS = 24;
    private static final int STANDARD_OUTPUT = 1;
    private static final long TIOCGWINSZ = Platform.IS_MAC ? 0x40087468 : 0x5413;

    private static final Optional<MethodHandle> IOCTL = Linker.nativeLinker()
            .defaultLookup()
            .find("ioctl")
            .map(address -> Linker.nativeLinker()
                    .downcallHandle(
                            address,
                            FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, ADDRESS),
                            Linker.Option.firstVariadicArg(2)));

    /** @param columns the width where it can't be asked, as on Windows */
    public static TerminalSize ofOutput(int columns) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment size = arena.allocate(JAVA_CHAR, 4);
            boolean isKnown = IOCTL.isPresent()
                    && (int) IOCTL.get().invokeExact(STANDARD_OUTPUT, TIOCGWINSZ, size) == 0
                    && size.getAtIndex(JAVA_CHAR, 1) > 0;
            return isKnown
                    ? new TerminalSize(size.getAtIndex(JAVA_CHAR, 1), size.getAtIndex(JAVA_CHAR, 0))
                    : new TerminalSize(columns, USUAL_ROWS);
        } catch (Throwable wrongSignature) {
            throw new IllegalStateException(wrongSignature);
        }
    }
}
