package dev.warpline.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.net.URISyntaxException;

/** Warpline for programs on Java 8 or later. It all works with nothing recording. */
public final class Warpline {
    private static final int PUSH = 0;
    private static final int POP = 1;
    private static final int START = 2;
    private static final int STOP = 3;
    private static final byte[] NO_TEXT = {0};
    private static final boolean IS_RECORDED = System.getenv("WARPLINE_AGENT_CAPTURE") != null && load(home());
    private static final Range OPEN_RANGE = () -> tell(POP);

    /** A named stretch of one thread. Close it on the thread that began it. */
    public interface Range extends AutoCloseable {
        @Override
        void close();
    }

    private Warpline() {}

    /** For {@code try (Warpline.Range step = Warpline.range("step")) { ... }}. */
    public static Range range(String name) {
        if (IS_RECORDED) {
            act(PUSH, (name + '\0').getBytes(UTF_8));
        }
        return OPEN_RANGE;
    }

    /** With {@code --profile-from-start off}, only what lies between this and {@link #stop} is recorded. */
    public static void start() {
        tell(START);
    }

    public static void stop() {
        tell(STOP);
    }

    /**
     * Applies the settings files, then these settings, such as {@code "launch-blocking=true"} or
     * {@code "env.NAME=value"}. Native libraries see the variables; {@link System#getenv} keeps its own copy.
     *
     * @throws IllegalStateException if a setting is wrong, or comes after CUDA or OpenCL has started
     */
    public static void configure(String... settings) {
        String home = home();
        if (!load(home)) {
            throw new IllegalStateException(
                    "Warpline's installation was not found. Set WARPLINE_HOME to the folder that holds bin/warpline.");
        }
        StringBuilder texts = new StringBuilder(home).append('\0');
        for (String setting : settings) {
            texts.append(setting).append('\0');
        }
        byte[] failure = apply(texts.toString().getBytes(UTF_8));
        if (failure != null) {
            throw new IllegalStateException(new String(failure, UTF_8).trim());
        }
    }

    private static void tell(int action) {
        if (IS_RECORDED) {
            act(action, NO_TEXT);
        }
    }

    private static String home() {
        for (String variable : new String[] {"WARPLINE_AGENT_HOME", "WARPLINE_HOME"}) {
            if (System.getenv(variable) != null) {
                return System.getenv(variable);
            }
        }
        try {
            File jar = new File(Warpline.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            return jar.getParent() + "/../..";
        } catch (URISyntaxException | IllegalArgumentException e) {
            return "";
        }
    }

    private static boolean load(String home) {
        try {
            System.load(new File(home, "lib/" + System.mapLibraryName("warpline")).getAbsolutePath());
            return true;
        } catch (UnsatisfiedLinkError e) {
            return false;
        }
    }

    private static native void act(int action, byte[] text);

    private static native byte[] apply(byte[] texts);
}
