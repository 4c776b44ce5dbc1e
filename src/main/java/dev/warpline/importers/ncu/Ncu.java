package dev.warpline.importers.ncu;

import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.system.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The user's own Nsight Compute. */
public record Ncu(Path program) {
    public static final String HOW_TO_INSTALL =
            "Install it with the CUDA toolkit, or with `conda install -c conda-forge"
                    + " nsight-compute`, and put its folder on PATH.";

    private static final int MAX_OUTPUT_BYTES = 1 << 18;

    /** On PATH, or else in the CUDA toolkit, whose folder often is not. */
    public static Optional<Ncu> find(Map<String, String> environment) {
        return find(environment, Path.of("/"));
    }

    /** The same on a machine whose files are under this root. */
    public static Optional<Ncu> find(Map<String, String> environment, Path root) {
        Stream<String> toolkits = Platform.CUDA_ROOTS.stream()
                .filter(environment::containsKey)
                .map(name -> environment.get(name) + "/bin");
        return Stream.of(
                        Stream.of(environment.getOrDefault("PATH", "").split(File.pathSeparator)),
                        toolkits,
                        Stream.of(root.resolve("usr/local/cuda/bin").toString()))
                .flatMap(folders -> folders)
                .filter(folder -> !folder.isEmpty())
                .map(folder -> new File(folder, Platform.IS_WINDOWS ? "ncu.bat" : "ncu"))
                .filter(file -> file.isFile() && file.canExecute())
                .findFirst()
                .map(file -> new Ncu(file.toPath().toAbsolutePath()));
    }

    /** Runs it on no program, with its output in a new file of that folder. */
    public Path print(List<String> arguments, Path folder) throws IOException {
        Path output = Files.createTempFile(folder, "ncu", ".txt");
        ProcessBuilder builder = new ProcessBuilder(command(arguments));
        // It writes numbers as the locale does.
        builder.environment().put("LC_ALL", "C");
        Process ncu = builder.redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        if (Processes.await(ncu, () -> {}) != 0) {
            throw new Problem(
                    program + " failed: " + errorIn(Platform.peek(output, MAX_OUTPUT_BYTES)),
                    "It reads only whole reports, of its own version or an older one.");
        }
        return output;
    }

    /** A configuration file of the user's could add any option. */
    public List<String> command(List<String> arguments) {
        return Stream.concat(Stream.of(program.toString(), "--config-file", "off"), arguments.stream())
                .toList();
    }

    /** The first error in its output, or else the last line. */
    public static String errorIn(String output) {
        return output.lines()
                .filter(line -> line.startsWith("==ERROR=="))
                .findFirst()
                .or(() -> output.lines().filter(line -> !line.isBlank()).reduce((_, last) -> last))
                .map(line -> line.replaceFirst("^==\\w+== ", "").strip())
                .orElse("it said nothing.");
    }
}
