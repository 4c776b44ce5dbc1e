package dev.warpline.nvprof;

import dev.warpline.export.Export;
import dev.warpline.export.ExportFormat;
import dev.warpline.nvprof.Results.Profiled;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.Recording;
import dev.warpline.record.Starter;
import dev.warpline.session.Session;
import dev.warpline.store.Database;
import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import dev.warpline.system.Signals;
import dev.warpline.trace.ProcessInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

/** Runs a program as nvprof does: into a temporary trace, with banners, then tables or a file for each process. */
final class LiveRun implements Recording.Listener {

    private final Options options;
    private final Logs logs;
    private final Progress progress;
    private final Timeout timeout;
    private final Set<Long> announced = new HashSet<>();
    private Macros macros;

    LiveRun(Options options, Macros macros, Logs logs, Progress progress) {
        this.options = options;
        this.macros = macros;
        this.logs = logs;
        this.progress = progress;
        timeout = new Timeout(options.number(Flag.TIMEOUT, 0));
    }

    /** Returns the status to exit with. */
    int run(Supplier<Starter> launcher) throws IOException {
        logs.check(macros);
        checkExport(options, macros);
        Path folder = Files.createTempDirectory(Platform.temporaryFolder(macros.environment()), "warpline-nvprof-");
        Path trace = folder.resolve("run.warpline");
        Recording.Result ended;
        try {
            ended = Recording.run(launcher.get(), recordOptions(trace), options.program(), progress, this);
        } catch (IOException | Problem e) {
            Folders.delete(folder);
            if (e instanceof Recording.NotStarted failure) {
                throw new Stop(
                        Stop.PROGRAM_NOT_FOUND,
                        failure.status == 127
                                ? "application not found: " + options.program().getFirst()
                                : String.valueOf(failure.getMessage()),
                        "Check its name, its permissions and its #! line; write ./NAME for one in this folder.");
            }
            throw e;
        }
        try (Session session = new Session(TraceFolder.open(trace))) {
            Optional.ofNullable(ended.warning()).ifPresent(logs.printer(macros)::warning);
            report(session.database());
        } catch (Problem problem) {
            // The run may have taken hours.
            throw new Problem(
                    String.valueOf(problem.getMessage()),
                    problem.fix() + " The run is kept in " + trace + ", for -i or `warpline convert`.",
                    problem);
        }
        if (ended.warning() == null) {
            Folders.delete(folder);
        }
        return timeout.hasStruck() || ended.status() == 0 ? 0 : explain(ended.status(), logs.errors(macros));
    }

    @Override
    public void started(long pid) {
        macros = macros.forProcess(pid);
        options.notes().forEach(logs.printerOrStderr(macros)::warning);
        logs.flush();
    }

    @Override
    public void usesGpu(ProcessInfo process) {
        if (announce(process.pid, Objects.toString(process.command, ""))) {
            timeout.start(process.pid);
        }
        for (long stopped : timeout.stopOverdue()) {
            printerOf(stopped).banner("Execution timeout, stopping the application...");
            logs.flush();
        }
    }

    private boolean announce(long pid, String command) {
        boolean isNew = announced.add(pid);
        if (isNew) {
            printerOf(pid).banner("NVPROF is profiling process " + pid + ", command: " + command);
            logs.flush();
        }
        return isNew;
    }

    private Printer printerOf(long pid) {
        return logs.printerOrStderr(macros.forProcess(pid)).forProcess(pid);
    }

    private RecordOptions recordOptions(Path trace) {
        RecordOptions record = new RecordOptions();
        record.output = trace;
        record.profileFromStart = !options.is(Flag.PROFILE_FROM_START, "off");
        record.children = options.has(Flag.PROFILE_CHILD_PROCESSES);
        record.allCalls =
                options.value(Flag.TRACE, "api").contains("api") && !options.is(Flag.PROFILE_API_TRACE, "none");
        record.serialKernels = options.is(Flag.CONCURRENT_KERNELS, "off");
        record.unifiedMemory = !options.is(Flag.UNIFIED_MEMORY_PROFILING, "off");
        record.sampleRate =
                options.is(Flag.CPU_PROFILING, "on") ? options.number(Flag.CPU_PROFILING_FREQUENCY, 100) : 0;
        // No table of nvprof's shows where a call came from.
        record.stacks = false;
        return record;
    }

    private void report(Database database) {
        Results whole = new Results(database, options, macros);
        List<Profiled> processes = whole.processes();
        if (processes.isEmpty()) {
            Printer printer = logs.printer(macros);
            whole.printWarnings(printer);
            printer.warning("No CUDA application was profiled, exiting");
            if (options.is(Flag.PROFILE_FROM_START, "off")) {
                printer.banner("With --profile-from-start off, only work after cudaProfilerStart counts.");
            } else if (!options.has(Flag.PROFILE_CHILD_PROCESSES)) {
                printer.banner("If a child process does the work, add --profile-child-processes.");
            }
        }
        for (Profiled process : processes) {
            announce(process.pid(), process.command());
            Macros own = macros.forProcess(process.pid());
            Printer printer = logs.printer(own).forProcess(process.pid());
            Results results = new Results(database, options, own).select(OptionalLong.of(process.process()));
            if (options.printsTables()) {
                printer.banner("Profiling application: " + process.command());
            }
            results.printWarnings(printer);
            if (options.printsTables()) {
                results.printTables(printer);
            }
            if (options.has(Flag.EXPORT_PROFILE)) {
                export(results, printer);
            }
        }
    }

    private void export(Results results, Printer printer) {
        Path file = Path.of(results.macros().expand(options.value(Flag.EXPORT_PROFILE, "")));
        checkReplaceable(options, file);
        new Export(results.labelled(), file, progress)
                .writeAs(ExportFormat.NVPROF)
                .forEach(printer::warning);
        printer.banner("Generated result file: " + file.toAbsolutePath().normalize());
    }

    /** What can be known of the file before the program has a pid. */
    static void checkExport(Options options, Macros macros) {
        if (!options.has(Flag.EXPORT_PROFILE)) {
            return;
        }
        String name = options.value(Flag.EXPORT_PROFILE, "");
        Path file = Path.of(macros.expand(name));
        if (!Macros.namesProcess(name)) {
            checkReplaceable(options, file);
        }
        macros.checkFolderOf(Flag.EXPORT_PROFILE, name);
    }

    static void checkReplaceable(Options options, Path file) {
        if (Files.isDirectory(file)) {
            throw new Problem(file + " is a folder.", "Give -o the name of a file.");
        }
        if (Files.isRegularFile(file) && !options.has(Flag.FORCE_OVERWRITE)) {
            throw Problem.exists(file);
        }
    }

    static int explain(int status, Printer errors) {
        int signal = Signals.inStatus(status);
        errors.banner(
                signal > 0
                        ? "Error: Application received signal " + signal
                        : "Error: Application returned non-zero code " + status);
        return signal > 0 ? signal : Stop.PROGRAM_FAILED;
    }
}
