package dev.warpline.system;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Other processes on this host. */
public final class Processes {
    private Processes() {}

    /** If only as a zombie. */
    public static boolean exists(long pid) {
        return Platform.IS_WINDOWS
                ? ProcessHandle.of(pid).filter(ProcessHandle::isAlive).isPresent()
                : Files.exists(Path.of("/proc/" + pid));
    }

    /** A file of /proc, such as {@code maps}. Empty where the process is gone or another user's. */
    public static String file(long pid, String name) {
        return Platform.peek(Path.of("/proc/" + pid, name), Integer.MAX_VALUE);
    }

    /** Gives a tool no input, and waits for its exit status. */
    public static int await(Process tool, Runnable meanwhile) throws IOException {
        try {
            tool.getOutputStream().close();
            while (!tool.waitFor(100, TimeUnit.MILLISECONDS)) {
                meanwhile.run();
            }
            return tool.exitValue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        } finally {
            tool.destroy();
        }
    }
}
