package dev.warpline.cli;

import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.FormatOption;
import dev.warpline.cli.options.SettingFlags;
import dev.warpline.cli.options.TimeConverter;
import dev.warpline.doctor.Diagnosis;
import dev.warpline.doctor.DiagnosisPrinter;
import dev.warpline.doctor.Doctor;
import dev.warpline.doctor.Explainer;
import dev.warpline.doctor.Machine;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.settings.Assignment;
import dev.warpline.record.settings.Settings;
import dev.warpline.store.Folders;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "doctor",
        description = "Find out why a GPU toolchain does not work. Exits 3 if it finds an error.",
        customSynopsis = "warpline doctor [OPTIONS] [PROGRAM]")
final class DoctorCommand implements Subcommand {
    private static final int FAULT = 3;

    @Parameters(
            arity = "0..1",
            paramLabel = "PROGRAM",
            description = "A script or executable to look at too. It is not run.")
    private @Nullable Path program;

    @Option(names = "--config", paramLabel = "FILE", description = "Check only this .theanorc or .pytensorrc.")
    private @Nullable Path config;

    @Option(
            names = "--explain",
            paramLabel = "LOG",
            description = "Only explain the errors in this output; - reads it pasted.")
    private @Nullable Path log;

    @Option(names = "--python", paramLabel = "PROGRAM", description = "Your interpreter (default: python on PATH).")
    private @Nullable String python;

    @Option(names = "--theano", paramLabel = "VERSION", description = "Assume this Theano, not the interpreter's.")
    private @Nullable String theano;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "The limit for each command that it runs (default 60s).")
    private long timeoutNs = Duration.ofMinutes(1).toNanos();

    @Mixin
    private final FormatOption output = new FormatOption();

    @Override
    public int run(Console console) throws IOException {
        checkUsage();
        Map<String, String> environment = new HashMap<>(System.getenv());
        Diagnosis diagnosis = log != null ? Explainer.explain(log) : examine(console, environment);
        String allClear = log != null
                ? "No error that the doctor knows is in it. `warpline doctor` checks the machine itself."
                : "No fault found.";
        new DiagnosisPrinter(diagnosis, console.out, environment).print(output.format, allClear);
        return diagnosis.hasErrors() ? FAULT : 0;
    }

    private void checkUsage() {
        if ((log != null ? 1 : 0) + (config != null ? 1 : 0) + (program != null ? 1 : 0) > 1) {
            throw new Problem.Usage("--explain, --config and PROGRAM are different questions.", "Give one at a time.");
        }
        if (theano != null && !theano.matches("\\d{1,3}\\.\\d.*")) {
            throw new Problem.Usage("--theano " + theano + " is not a version.", "Give one like 0.8.2.");
        }
        if (timeoutNs == 0) {
            throw new Problem.Usage("--timeout 0 leaves no time to try anything.", "Give a time like 30s.");
        }
        if (program != null && !Files.isRegularFile(program)) {
            throw new Problem(program + " is not a file.", "Name a script or an executable by its path.");
        }
        if (config != null && config.toString().endsWith(".toml")) {
            throw new Problem.Usage(
                    "--config takes a .theanorc or a .pytensorrc here.",
                    "`warpline config --config " + config + "` checks Warpline's own settings.");
        }
    }

    private Diagnosis examine(Console console, Map<String, String> environment) throws IOException {
        Settings.FileUse files = config == null ? Settings.FileUse.ALL : Settings.FileUse.NONE;
        RecordOptions options = SettingFlags.fromFiles(files, console);
        environment.putAll(options.variables);
        Map<String, String> places = new HashMap<>();
        for (Assignment given : options.settings) {
            places.put(
                    given.name().replace(Assignment.VARIABLE, ""),
                    given.origin().place());
        }
        Doctor.Request request = new Doctor.Request(python, theano, program, options.cupti, places);
        Path scratch = Files.createTempDirectory(Platform.temporaryFolder(environment), "warpline-doctor-");
        try {
            Machine machine = new Machine(
                    environment,
                    Path.of("").toAbsolutePath(),
                    Path.of("/"),
                    Platform.IS_WINDOWS,
                    Platform.installation().toAbsolutePath(),
                    scratch,
                    Duration.ofNanos(timeoutNs));
            console.progress.countSeconds("Examining");
            return config != null ? Doctor.examineFile(config, machine, request) : Doctor.examine(machine, request);
        } finally {
            Folders.delete(scratch);
        }
    }
}
