package dev.warpline.record;

import dev.warpline.record.settings.Assignment;
import dev.warpline.record.settings.Settings;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What {@code warpline.configure()} and {@code warpline.record()} do.
 *
 * @param given the settings that the call itself names
 * @param notes takes what the user should be told
 */
public record InCode(Caller caller, Settings settings, List<Assignment> given, Consumer<String> notes) {
    private static final String BLOCKING = "launch-blocking";

    /** Whether the launcher has given this process the files' values already, and its flags on top of them. */
    public static boolean wasLaunched(Map<String, String> environment) {
        return environment.containsKey(AgentEnvironment.HOME);
    }

    public void configure() throws IOException {
        RecordOptions options = settings.options();
        boolean setsBlocking = options.settings.stream()
                .anyMatch(value ->
                        value.name().equals(BLOCKING) && !value.origin().equals(Assignment.Origin.DEFAULT));
        options.launchBlocking = setsBlocking ? options.launchBlocking : blocksOpenCl();
        refuseIfLate(options);
        options.staysInOpenCl = true;
        Map<String, String> changes = new AgentEnvironment(caller.environment, options).changes();
        for (Assignment value : given) {
            // Later calls in this process then see it, above the files.
            changes.put(Launcher.asBytes(Settings.variableFor(value)), Launcher.asBytes(value.shown()));
            if (caller.environment.containsKey(AgentEnvironment.CAPTURE)
                    && !isForProgram(value)
                    && !value.name().equals(Assignment.PRESET)) {
                notes.accept(value.name() + " does not change the recording that is under way. Give it as a flag, or"
                        + " in warpline.toml.");
            }
        }
        caller.send(changes);
    }

    private void refuseIfLate(RecordOptions options) {
        options.variables.forEach((name, value) -> {
            if (caller.cudaHasStarted && name.startsWith("CUDA_") && !isInForce(name, value)) {
                throw new Problem(
                        "It is too late to set " + name + "=" + value + ": CUDA has already started in this process,"
                                + " and does not look at it again once it is in use.",
                        "Call configure before anything touches the GPU (torch.cuda.is_available() does); in a"
                                + " notebook, restart the kernel first. Or start the program with `warpline run`.");
            }
        });
        if (options.launchBlocking != blocksOpenCl() && caller.openClHasStarted()) {
            throw new Problem(
                    "It is too late to change launch-blocking: OpenCL has already started in this process.",
                    "Call configure before the first OpenCL call; in a notebook, restart the kernel first. Or start"
                            + " the program with `warpline run`.");
        }
    }

    /** Records until the caller detaches, into a trace that is named after {@code name}. */
    public void record(String name, Progress progress) throws IOException {
        for (Assignment value : given) {
            if (isForProgram(value)) {
                throw new Problem(
                        value.name() + " can't be set for one recording: it holds for the whole process.",
                        "Give it to warpline.configure(), before the GPU is first used.");
            }
        }
        checkOpenCl();
        Recording.Result result = Recording.run(caller, lateOptions(), List.of(name), progress, _ -> {});
        Stream.of(result.warning(), result.metricsWarning())
                .filter(Objects::nonNull)
                .forEach(notes);
        caller.answer(List.of(Launcher.asBytes(result.trace().path().toAbsolutePath())));
    }

    private void checkOpenCl() {
        if (caller.openClHasStarted() && !caller.hasAgent()) {
            String fact = "OpenCL has already started in this process, and takes a profiler only as it starts.";
            String fix = "Call warpline.configure() before the first OpenCL call (in a notebook, restart the kernel"
                    + " first), or start the program with `warpline python ...`.";
            if (!caller.cudaHasStarted) {
                throw new Problem(fact, fix);
            }
            notes.accept("Only CUDA will be recorded: " + fact + " " + fix);
        }
    }

    /** The process keeps the variables that it has, and the trace claims no others. */
    private RecordOptions lateOptions() {
        RecordOptions options = settings.options();
        List<String> missed = new ArrayList<>();
        options.variables.forEach((name, value) -> {
            if (!isInForce(name, value)) {
                missed.add(Assignment.VARIABLE + name);
            }
        });
        if (!missed.isEmpty() && !wasLaunched(caller.environment)) {
            notes.accept("The settings give " + String.join(", ", missed) + ", which this process does not have. Call"
                    + " warpline.configure() at its start to apply them.");
        }
        if (options.launchBlocking != blocksOpenCl()) {
            missed.add(BLOCKING);
        }
        options.settings = options.settings.stream()
                .filter(value -> !missed.contains(value.name()))
                .toList();
        options.variables.clear();
        options.launchBlocking = blocksOpenCl();
        options.staysInOpenCl = true;
        // CUPTI takes this request once in a process, and could not be rid of it between recordings.
        options.unifiedMemory = false;
        return options;
    }

    private boolean isInForce(String name, String value) {
        String absent = name.equals("CUDA_LAUNCH_BLOCKING") ? "0" : null;
        return Launcher.asBytes(value).equals(caller.environment.getOrDefault(Launcher.asBytes(name), absent));
    }

    private boolean blocksOpenCl() {
        return "1".equals(caller.environment.get(AgentEnvironment.BLOCKING));
    }

    private static boolean isForProgram(Assignment value) {
        return value.name().equals(BLOCKING) || value.name().startsWith(Assignment.VARIABLE);
    }
}
