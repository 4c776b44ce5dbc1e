package dev.warpline.record;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warpline.system.Platform;
import dev.warpline.system.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts a program that is Warpline's to end: away from the terminal, with no input, and its output in a file. */
public final class ChildStarter extends Starter {
    /** Before the name of a variable that the launcher changed for Java. */
    private static final String USERS = "WARPLINE_USER_";

    private static final int OUTPUT_TAIL_BYTES = 16 * 1024;
    private static final int NOT_FOUND = 2;
    private static final int NOT_ALLOWED = 13;
    private static final long KILL_DEADLINE_NS = 10_000_000_000L;
    private static final long KILL_PAUSE_NS = 10_000_000;

    private final Path output;
    private final ProcessBuilder builder = new ProcessBuilder();
    private volatile @Nullable Process process;
    private boolean isKilled;
    private volatile long startNs;
    private volatile long endNs;
    /** Every process of the run inherits this, even one that has left its parent. */
    private volatile String tag = "";

    public ChildStarter(Path output) {
        super(ProcessHandle.current().pid());
        this.output = output;
        builder.redirectInput(new File("/dev/null")).redirectErrorStream(true).redirectOutput(output.toFile());
        Map<String, String> variables = builder.environment();
        System.getenv().forEach((name, copy) -> {
            if (name.startsWith(USERS)) {
                variables.remove(name);
                variables.remove(name.substring(USERS.length()));
                if (!copy.isEmpty()) {
                    variables.put(name.substring(USERS.length()), copy.substring(1));
                }
            }
        });
        variables.forEach((name, value) -> inherit(Launcher.asBytes(name + "=" + value)));
    }

    /** A session of its own keeps Ctrl-C from the program, whose handler might save a checkpoint. */
    @Override
    synchronized Event start(List<String> command, Map<String, String> changes) throws IOException {
        if (isKilled) {
            throw new IOException("interrupted");
        }
        changes.forEach((name, value) -> builder.environment().put(asText(name), asText(value)));
        List<Path> places = places(command.getFirst());
        if (places.stream().noneMatch(Files::isExecutable)) {
            return new Event(places.isEmpty() ? -NOT_FOUND : -NOT_ALLOWED, 0);
        }
        tag = AgentEnvironment.CAPTURE + "=" + builder.environment().get(AgentEnvironment.CAPTURE) + "\0";
        startNs = System.nanoTime();
        Process started = builder.command(Stream.concat(Stream.of("setsid", "--"), command.stream())
                        .toList())
                .start();
        process = started;
        return new Event(started.pid(), startNs);
    }

    private List<Path> places(String program) {
        String path = program.contains("/") ? "" : builder.environment().getOrDefault("PATH", "/bin:/usr/bin");
        return Stream.of(path.split(":"))
                .map(folder -> Path.of(folder).resolve(program))
                .filter(Files::isRegularFile)
                .toList();
    }

    private static String asText(String bytes) {
        return new String(bytes.getBytes(ISO_8859_1), UTF_8);
    }

    @Override
    Event awaitEvent() {
        Process started = process;
        int status = started == null ? -1 : started.onExit().join().exitValue();
        endNs = System.nanoTime();
        return new Event(status, endNs);
    }

    /** Once the program has ended. */
    public long lengthNs() {
        return endNs - startNs;
    }

    /** Of its output, the latest first. */
    public List<String> lastLines() throws IOException {
        return Platform.tail(output, 0, OUTPUT_TAIL_BYTES)
                .lines()
                .filter(line -> !line.isBlank())
                .toList()
                .reversed();
    }

    /** Kills all of the run's processes, the first one first, so that no parent goes on to its next command. */
    public void kill() {
        // Waits for a start that is under way, and refuses a later one.
        synchronized (this) {
            isKilled = true;
        }
        Process started = process;
        long deadline = System.nanoTime() + KILL_DEADLINE_NS;
        while (started != null && System.nanoTime() < deadline) {
            Set<ProcessHandle> left = new LinkedHashSet<>();
            if (started.isAlive()) {
                left.add(started.toHandle());
                started.descendants().forEach(left::add);
            }
            ProcessHandle.allProcesses().filter(this::isOfThisRun).forEach(left::add);
            if (left.isEmpty()) {
                return;
            }
            left.forEach(ProcessHandle::destroyForcibly);
            LockSupport.parkNanos(KILL_PAUSE_NS);
        }
    }

    private boolean isOfThisRun(ProcessHandle other) {
        return Processes.file(other.pid(), "environ").contains(tag);
    }
}
