package dev.warpline.cli;

import dev.warpline.cli.console.Console;
import dev.warpline.record.Launcher;
import dev.warpline.record.RecorderUnavailable;
import dev.warpline.record.Recording;
import dev.warpline.session.Session;
import dev.warpline.system.Problem;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line. */
@Command(
        name = "warpline",
        description = "Shows where a CUDA or OpenCL program's time goes, with no change to the program.",
        customSynopsis = {"warpline [OPTIONS] PROGRAM [ARGS...]", "       warpline COMMAND ..."},
        footer = "%n`warpline record --help` lists the options, and `warpline COMMAND --help` a command's.")
public final class Main {
    private static final int FAILURE = 1;
    private static final int WRONG_USAGE = 2;
    private static final int BROKEN_PIPE = 141;
    /** Never a command's status: on Linux those are 0 to 255. */
    private static final int LEFT_TO_LAUNCHER = Integer.MIN_VALUE;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private Main() {}

    /** The launcher has its own list of those that start no program. */
    private static Map<String, Supplier<Subcommand>> commands() {
        Map<String, Supplier<Subcommand>> commands = new LinkedHashMap<>();
        commands.put("record", RecordCommand::new);
        commands.put("attach", AttachCommand::new);
        commands.put("report", ReportCommand::new);
        commands.put("view", ViewCommand::new);
        commands.put("live", LiveCommand::new);
        commands.put("sql", SqlCommand::new);
        commands.put("diff", DiffCommand::new);
        commands.put("try-fixes", TryFixesCommand::new);
        commands.put("analyze-kernels", AnalyzeKernelsCommand::new);
        commands.put("convert", ConvertCommand::new);
        commands.put("merge", MergeCommand::new);
        commands.put("model", ModelCommand::new);
        commands.put("nvprof", NvprofCommand::new);
        commands.put("run", RunCommand::new);
        commands.put("config", ConfigCommand::new);
        commands.put("in-code", InCodeCommand::new);
        commands.put("doctor", DoctorCommand::new);
        commands.put("demo", DemoCommand::new);
        commands.put("completion", CompletionCommand::new);
        commands.put("man-page", ManPageCommand::new);
        commands.put("warm-up", WarmUpCommand::new);
        return commands;
    }

    /** Describing a command to picocli takes time, so only those that are wanted are. */
    static CommandLine parser(Predicate<String> isWanted) {
        CommandLine parser = new CommandLine(new Main());
        commands().forEach((name, command) -> {
            if (isWanted.test(name)) {
                parser.addSubcommand(command.get());
            }
        });
        parser.getSubcommands()
                .values()
                .forEach(one -> one.getCommandSpec().usageMessage().sortOptions(false));
        return parser;
    }

    /** The jar's manifest has it from pom.xml. */
    static String version() {
        return Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "unreleased");
    }

    public static void main(String[] arguments) throws IOException {
        if (arguments.length > 1 && List.of("report", "sql").contains(arguments[0])) {
            Session.startEngine();
        }
        String channel = System.getProperty("warpline.channel");
        if (channel == null) {
            OutputStream out = new FileOutputStream(FileDescriptor.out);
            System.exit(run(List.of(arguments), out, new FileOutputStream(FileDescriptor.err)));
        }
        Launcher launcher = new Launcher(channel);
        Console console =
                new Console(new FileOutputStream(launcher.stdout), new FileOutputStream(launcher.stderr), launcher);
        int status = run(launcher.arguments(), console);
        if (status != LEFT_TO_LAUNCHER) {
            launcher.finish();
        }
        System.exit(status);
    }

    /** Runs a command that starts no program, inside this JVM. Internal: it is here for tests. */
    public static int run(List<String> arguments, OutputStream out, OutputStream err) {
        return run(arguments, new Console(out, err, null));
    }

    private static int run(List<String> arguments, Console console) {
        try {
            int status = execute(arguments, console);
            console.out.out().flush();
            return status;
        } catch (Exception | VirtualMachineError | LinkageError failure) {
            return explain(failure, console);
        } finally {
            console.progress.clear();
            console.err.out().flush();
        }
    }

    private static int execute(List<String> arguments, Console console) throws Exception {

        String first = arguments.isEmpty() ? "--help" : arguments.getFirst();
        List<String> words = new ArrayList<>(arguments.isEmpty() ? List.of(first) : arguments);
        boolean isGeneral = List.of("-h", "--help", "--version").contains(first);
        if (!isGeneral && !commands().containsKey(first)) {
            words.addFirst("record");
        }
        console.namesProgram = List.of("record", "run").contains(words.getFirst())
                || (first.equals("nvprof") && !words.contains("-i") && !words.contains("--import-profile"));
        CommandLine parser = parser(name -> isGeneral || name.equals(words.getFirst()));
        parser.setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true).setOverwrittenOptionsAllowed(true);
        parser.setStopAtPositional(List.of("record", "run", "try-fixes").contains(words.getFirst()));
        CommandLine command = parser.parseArgs(words.toArray(String[]::new))
                .asCommandLineList()
                .getLast();
        if (command.isVersionHelpRequested()) {
            console.out.out().println("warpline " + version());
            return 0;
        }
        if (command.isUsageHelpRequested()) {
            command.usage(console.out.out(), CommandLine.Help.Ansi.OFF);
            return arguments.isEmpty() ? WRONG_USAGE : 0;
        }
        return command.<Subcommand>getCommand().run(console);
    }

    private static int explain(Throwable failure, Console console) {
        if (System.getenv("WARPLINE_DEBUG") != null) {
            failure.printStackTrace(console.err.out());
        }
        if (failure instanceof Console.OutputFailed
                && String.valueOf(failure.getMessage())
                        .matches("Broken pipe|The pipe (is being closed|has been ended)")) {
            return BROKEN_PIPE;
        }
        Problem problem = asProblem(failure);
        if (console.launcherCanTakeOver() && !isRefusal(failure)) {
            // It reads the reason from the JVM's own standard error.
            System.err.println(failure instanceof Problem ? failure.getMessage() : rootReason(failure));
            return LEFT_TO_LAUNCHER;
        }
        String prefix = "warpline: ";
        for (String line : String.valueOf(problem.getMessage()).lines().toList()) {
            console.err.say(prefix, line);
            prefix = "  ";
        }
        console.err.say("  ", problem.fix());
        return switch (problem) {
            case Recording.NotStarted notStarted -> notStarted.status;
            case Problem.Usage _ -> WRONG_USAGE;
            default -> FAILURE;
        };
    }

    /** Whether the user has asked for something wrong, as against Warpline being unable to work. */
    private static boolean isRefusal(Throwable failure) {
        return switch (failure) {
            case Problem problem ->
                !(problem instanceof RecorderUnavailable) && !RecorderUnavailable.isShortage(problem);
            case CommandLine.ParameterException _, InvalidPathException _, Console.OutputFailed _ -> true;
            default -> false;
        };
    }

    private static String rootReason(Throwable failure) {
        if (failure.getCause() != null) {
            return rootReason(failure.getCause());
        }
        return failure instanceof IOException io ? Problem.reason(io) : failure.toString();
    }

    private static Problem asProblem(Throwable failure) {
        return switch (failure) {
            case CommandLine.ParameterException wrong ->
                new Problem.Usage(
                        wrong.getMessage() + ".",
                        "See `" + wrong.getCommandLine().getCommandSpec().qualifiedName() + " --help`.");
            case Console.OutputFailed output ->
                new Problem("The output can't be written: " + output.getMessage() + ".", "Send it somewhere else.");
            case UncheckedIOException unchecked when unchecked.getCause() != null -> asProblem(unchecked.getCause());
            case IOException io ->
                new Problem(
                        "A file could not be read or written: " + Problem.reason(io)
                                + (io instanceof FileSystemException file ? " (" + file.getFile() + ")." : "."),
                        Problem.remedy(io, "Check its permissions and the room on its disk."));
            case InvalidPathException path -> new Problem.Usage(path.getMessage() + ".", "Name another file.");
            default -> Problem.of(failure);
        };
    }
}
