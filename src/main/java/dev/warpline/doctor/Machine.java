package dev.warpline.doctor;

import dev.warpline.system.CommandLines;
import dev.warpline.system.Platform;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The machine as the user's programs meet it. The doctor looks at nothing else, so a test can make one up.
 *
 * @param root what /proc, /etc and /usr are below
 * @param installation Warpline's own folder
 * @param scratch an empty folder, in which every command runs
 * @param limit for each command
 */
public record Machine(
        Map<String, String> environment,
        Path workingFolder,
        Path root,
        boolean isWindows,
        Path installation,
        Path scratch,
        Duration limit) {
    private static final int MAX_READ_BYTES = 4 << 20;

    public String variable(String name) {
        return environment.entrySet().stream()
                .filter(entry -> isWindows
                        ? entry.getKey().equalsIgnoreCase(name)
                        : entry.getKey().equals(name))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("");
    }

    /** With a variable changed, or for an empty value unset. */
    public Machine with(String name, String value) {
        Map<String, String> changed = new HashMap<>(environment);
        changed.compute(name, (_, _) -> value.isEmpty() ? null : value);
        return new Machine(changed, workingFolder, root, isWindows, installation, scratch, limit);
    }

    /** As a shell takes them before a command. */
    public String assignmentsOf(String namePattern) {
        return environment.keySet().stream()
                .filter(name -> name.matches(namePattern))
                .sorted()
                .map(name -> name + "=" + CommandLines.quoteOne(variable(name)) + " ")
                .collect(Collectors.joining());
    }

    /** The entries of a variable such as PATH. */
    public List<Path> folders(String name) {
        return Arrays.stream(variable(name).split(File.pathSeparator))
                .map(entry -> isWindows ? entry.replaceAll("[\"<>|*?]", "").strip() : entry)
                .filter(entry -> !entry.isEmpty())
                .map(workingFolder::resolve)
                .toList();
    }

    public Optional<Path> which(String name) {
        Stream<Path> places = Platform.slashed(name).contains("/")
                ? Stream.of(workingFolder.resolve(name))
                : folders("PATH").stream().map(folder -> folder.resolve(name));
        return places.flatMap(file -> isWindows ? Stream.of(Path.of(file + ".exe"), file) : Stream.of(file))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    public ProcessResult run(Object... words) {
        return run(Arrays.stream(words).map(String::valueOf).toList());
    }

    public ProcessResult run(List<String> command) {
        return ProcessResult.run(command, environment, scratch, limit);
    }

    /** Runs the doctor's own native program. */
    public ProcessResult ask(Object... question) {
        return run(Stream.concat(Stream.of(probe()), Stream.of(question)).toArray());
    }

    public Path probe() {
        return installation.resolve(Platform.IS_WINDOWS ? "lib/warpline-probe.exe" : "lib/warpline-probe");
    }

    /** Its start, or nothing where it can't be read: most of what the doctor looks for is not there. */
    public static String read(Path file) {
        return Platform.peek(file, MAX_READ_BYTES);
    }

    public static Stream<Path> list(Path folder, String namePattern) {
        Pattern wanted = Pattern.compile(namePattern);
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> wanted.matcher(nameOf(file)).matches()).sorted().toList().stream();
        } catch (IOException | UncheckedIOException e) {
            return Stream.of();
        }
    }

    public static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException e) {
            return path.normalize();
        }
    }

    public static String nameOf(Path path) {
        return String.valueOf(path.getFileName());
    }

    public static Path folderOf(Path path) {
        Path parent = path.getParent();
        return parent == null ? path : parent;
    }
}
