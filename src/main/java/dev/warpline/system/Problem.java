package dev.warpline.system;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A failure that the user can act on. It is shown as its message, never as a stack trace. */
public class Problem extends RuntimeException {
    private final String fix;

    /**
     * @param fact what happened and why
     * @param fix what to do about it
     */
    public Problem(String fact, String fix) {
        this(fact, fix, null);
    }

    public Problem(String fact, String fix, @Nullable Throwable cause) {
        super(fact, cause);
        this.fix = fix;
    }

    /** Any failure, in words for the user. */
    public static Problem of(Throwable failure) {
        return switch (failure) {
            case Problem problem -> problem;
            case OutOfMemoryError _ ->
                new Problem("Warpline ran out of memory.", "Give it more, as with WARPLINE_JAVA_OPTIONS=-Xmx8g.");
            default ->
                new Problem(
                        "Warpline has met a fault of its own: " + failure,
                        "Please report it, with the output of the same command under WARPLINE_DEBUG=1.");
        };
    }

    public static Problem unreadable(Path file, IOException cause, String fix) {
        return new Problem(file + " can't be read: " + reason(cause) + ".", fix, cause);
    }

    /** For an output that {@code -f} would replace. */
    public static Problem exists(Path output) {
        return new Problem(output + " exists already.", "Add -f to replace it, or choose another name.");
    }

    public String fix() {
        return fix;
    }

    /** The system's reason in words: Java leaves it out of the commonest exceptions. */
    public static String reason(IOException failure) {
        return switch (failure) {
            case AccessDeniedException _ -> "permission denied";
            case NoSuchFileException _ -> "no such file or folder";
            case NotDirectoryException _ -> "not a folder";
            case FileAlreadyExistsException _ -> "a file is in the way";
            case FileSystemException system when system.getReason() != null -> system.getReason();
            default -> String.valueOf(failure.getMessage());
        };
    }

    /** What to do where a limit of the shell's is the cause, which freeing space or another folder would not cure. */
    public static String remedy(IOException failure, String otherwise) {
        return switch (reason(failure)) {
            case "File too large" -> "Raise the limit on file size (ulimit -f).";
            case "Too many open files" -> "Raise the limit on open files (ulimit -n).";
            default -> otherwise;
        };
    }

    /** A wrong command line, which exits with 2 where other problems exit with 1. */
    public static final class Usage extends Problem {
        public Usage(String fact, String fix) {
            super(fact, fix);
        }
    }
}
