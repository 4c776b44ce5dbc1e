package dev.warpline.record;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.system.Processes;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A running program that has called one of the libraries in api/, at the other end of standard input and output.
 *
 * <p>An answer is a NUL, which ends whatever standard error has said, then texts that each end in NUL. Changes to the
 * environment are NAME=VALUE, and an empty text ends them. A program that records says "attached" and the time,
 * and later "detached".
 */
public final class Caller extends Starter {
    private static final Pattern OPENCL_DRIVER =
            Pattern.compile("/lib(pocl|nvidia-opencl|amdocl64|igdrcl|intelocl|RusticlOpenCL|MesaOpenCL)\\.so"
                    + "|/(?i:pocl|nvopencl64|amdocl64|igdrcl64|intelocl64|OpenCLOn12)\\.dll");

    final boolean cudaHasStarted;

    private final BufferedReader in = new BufferedReader(new InputStreamReader(System.in, ISO_8859_1));
    private final OutputStream out = new FileOutputStream(FileDescriptor.out);

    /** Its environment is this process's, but for LD_PRELOAD, which the launcher keeps from Java. */
    public Caller(long pid, boolean cudaHasStarted, String preloaded) throws IOException {
        super(pid);
        this.cudaHasStarted = cudaHasStarted;
        if (Platform.IS_WINDOWS) {
            System.getenv().forEach((name, value) -> inherit(Launcher.asBytes(name + "=" + value)));
            return;
        }
        for (String entry :
                Files.readString(Path.of("/proc/self/environ"), ISO_8859_1).split("\0")) {
            inherit(entry);
        }
        environment.put("LD_PRELOAD", Launcher.asBytes(preloaded));
    }

    boolean openClHasStarted() {
        return OPENCL_DRIVER.matcher(mappedFiles()).find();
    }

    boolean hasAgent() {
        return mappedFiles().contains("/" + System.mapLibraryName("warpline"));
    }

    private String mappedFiles() {
        return Platform.IS_WINDOWS ? String.join("\n", WindowsModules.of(pid)) : Processes.file(pid, "maps");
    }

    void send(Map<String, String> changes) throws IOException {
        List<String> texts = new ArrayList<>();
        changes.forEach((name, value) -> texts.add(name + "=" + value));
        texts.add("");
        answer(texts);
    }

    void answer(List<String> texts) throws IOException {
        out.write(("\0" + String.join("\0", texts) + "\0").getBytes(ISO_8859_1));
    }

    @Override
    Event start(List<String> command, Map<String, String> changes) throws IOException {
        send(changes);
        String[] words = String.valueOf(in.readLine()).split(" ");
        if (!words[0].equals("attached")) {
            throw new Problem("The program did not begin to record.", "Start it with `warpline PROGRAM`.");
        }
        return new Event(pid, Long.parseLong(words[1]));
    }

    @Override
    Event awaitEvent() throws IOException {
        if (in.readLine() == null) {
            throw new EOFException("the program has ended, or called exec");
        }
        return new Event(-1, System.nanoTime());
    }
}
