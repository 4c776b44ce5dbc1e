package dev.warpline.analysis.graph;

import dev.warpline.trace.Row;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A line of the user's program.
 *
 * @param source its text, where the trace has that
 * @param library the folder of the GPU library that it calls, such as {@code torch}
 */
public record Site(
        @Nullable String file,
        long line,
        @Nullable String source,
        @Nullable String library) {
    public static final Site UNKNOWN = new Site(null, 0, null, null);

    public long lineOrNull() {
        return file == null ? Row.NULL : line;
    }

    public boolean isAt(Site other) {
        return Objects.equals(location(), other.location());
    }

    /** {@code file:line}. */
    public @Nullable String location() {
        return file == null ? null : file + ":" + line;
    }

    /** The same, with no folders. */
    public @Nullable String label() {
        return file == null ? null : fileName() + ":" + line;
    }

    public String fileName() {
        return file == null ? "" : file.substring(Math.max(file.lastIndexOf('/'), file.lastIndexOf('\\')) + 1);
    }
}
