package dev.warpline.record;

import dev.warpline.system.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The program's standard error where that is a regular file, which can be read without disturbing the stream. */
public final class ErrorFile {
    private static final int MAX_BYTES = 1 << 20;

    private final @Nullable Path file;
    private final long start;

    /** What the file already holds is of earlier runs. */
    ErrorFile(@Nullable Path stream) {
        file = stream != null && Files.isRegularFile(stream) ? stream : null;
        start = file == null ? 0 : file.toFile().length();
    }

    /** The end of what has been added since. Empty for a terminal, a pipe, or a file that can't be read. */
    public String added() {
        if (file == null) {
            return "";
        }
        try {
            return Platform.tail(file, start, MAX_BYTES);
        } catch (IOException e) {
            return "";
        }
    }
}
