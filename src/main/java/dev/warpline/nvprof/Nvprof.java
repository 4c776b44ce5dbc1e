package dev.warpline.nvprof;

import dev.warpline.importers.ncu.Ncu;
import dev.warpline.nvprof.Results.Profiled;
import dev.warpline.record.Starter;
import dev.warpline.session.Traces;
import dev.warpline.store.Database;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** Stands in for NVIDIA's nvprof: its command line, its text and its exit statuses. */
public record Nvprof(
        PrintWriter out,
        PrintWriter err,
        Map<String, String> environment,
        Traces traces,
        Supplier<Starter> launcher,
        Runnable releaseOutput) {
    /** Returns the status to exit with. */
    public int run(List<String> words) throws IOException {
        try {
            return run(Options.parse(words));
        } catch (Problem problem) {
            new Printer(err, Printer.NO_PROCESS).error(problem);
            return problem instanceof Stop stop ? stop.status : 1;
        } finally {
            out.flush();
            err.flush();
        }
    }

    private int run(Options options) throws IOException {
        if (options.has(Flag.HELP)) {
            Help.printUsage(out);
            return 0;
        }
        if (options.has(Flag.VERSION)) {
            Help.printVersion(out);
            return 0;
        }
        if (options.has(Flag.QUERY_METRICS)) {
            Metrics.printAvailable(Ncu.find(environment), out);
            return 0;
        }
        Metrics.asked(options);
        Macros macros = new Macros(
                environment, Platform.hostName(), ProcessHandle.current().pid());
        checkNames(options, macros);
        try (Logs logs = new Logs(options, out, err)) {
            if (!options.has(Flag.IMPORT_PROFILE)) {
                if (!logs.usesStdout()) {
                    releaseOutput.run();
                }
                return options.readsCounters()
                        ? new CounterRun(options, macros, logs).run(launcher)
                        : new LiveRun(options, macros, logs, traces.progress()).run(launcher);
            }
            try (Database database = open(options.value(Flag.IMPORT_PROFILE, ""))) {
                report(new Results(database, options, macros), logs.printer(macros));
            }
            return 0;
        }
    }

    /** Finds a wrong macro before any work is done. */
    private static void checkNames(Options options, Macros macros) {
        for (Flag flag :
                List.of(Flag.LOG_FILE, Flag.EXPORT_PROFILE, Flag.PROCESS_NAME, Flag.CONTEXT_NAME, Flag.STREAM_NAME)) {
            String name = options.value(flag, "");
            if (flag != Flag.LOG_FILE || !Macros.isStream(name)) {
                boolean takesId = flag == Flag.CONTEXT_NAME || flag == Flag.STREAM_NAME;
                macros.expand(name, takesId ? OptionalLong.of(0) : OptionalLong.empty());
            }
        }
    }

    private static void report(Results whole, Printer printer) {
        whole.options().notes().forEach(printer::warning);
        List<Profiled> processes = whole.processes();
        if (processes.size() <= 1) {
            Results results =
                    whole.select(processes.stream().mapToLong(Profiled::process).findFirst());
            results.printWarnings(printer);
            results.printTables(printer);
            return;
        }
        for (Profiled process : processes) {
            Printer own = printer.forProcess(process.pid());
            Results results = whole.select(OptionalLong.of(process.process()));
            own.banner("Profiling application: " + process.command());
            results.printWarnings(own);
            results.printTables(own);
        }
    }

    private Database open(String file) {
        try {
            return traces.open(Path.of(file)).database();
        } catch (Problem problem) {
            throw new Stop(Stop.IMPORT_FAILED, String.valueOf(problem.getMessage()), problem.fix());
        }
    }
}
