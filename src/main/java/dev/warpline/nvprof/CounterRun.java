package dev.warpline.nvprof;

import dev.warpline.counters.NcuFailures;
import dev.warpline.counters.NcuRun;
import dev.warpline.importers.Imports;
import dev.warpline.importers.NvprofMetric;
import dev.warpline.importers.ncu.Ncu;
import dev.warpline.nvprof.Results.Profiled;
import dev.warpline.record.Starter;
import dev.warpline.session.Session;
import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs a program for {@code --metrics} or {@code --analysis-metrics}: under the user's ncu, and to its own end. */
record CounterRun(Options options, Macros macros, Logs logs) {
    /** Returns the status to exit with. */
    int run(Supplier<Starter> launcher) throws IOException {
        logs.check(macros);
        LiveRun.checkExport(options, macros);
        Ncu ncu = Ncu.find(macros.environment()).orElseThrow(NcuFailures::notFound);
        Path folder = Files.createTempDirectory(Platform.temporaryFolder(macros.environment()), "warpline-nvprof-");
        try {
            NcuRun run = new NcuRun(ncu, folder);
            int status = launcher.get().run(run.command(ncuOptions(ncu), options.program()), _ -> {
                options.notes().forEach(logs.printerOrStderr(macros)::warning);
                logs.flush();
            });
            Optional<Problem> failure = NcuFailures.in(run.log());
            if (run.hasReport()) {
                report(run);
            } else if (failure.isEmpty()) {
                logs.printer(macros).line("No events/metrics were profiled.");
            }
            if (failure.isPresent()) {
                throw failure.get();
            }
            return status == 0 ? 0 : LiveRun.explain(status, logs.errors(macros));
        } finally {
            Folders.delete(folder);
        }
    }

    private List<String> ncuOptions(Ncu ncu) throws IOException {
        List<String> words = new ArrayList<>(options.has(Flag.ANALYSIS_METRICS) ? NcuRun.ANALYSIS : List.of());
        if (options.has(Flag.METRICS)) {
            List<NvprofMetric> metrics =
                    Metrics.wantsAll(options) ? Metrics.available(Optional.of(ncu)) : Metrics.asked(options);
            String inputs = metrics.stream()
                    .flatMap(metric -> metric.inputs().stream())
                    .distinct()
                    .collect(Collectors.joining(","));
            // ncu takes this option once.
            String others = words.isEmpty() ? "--metrics=gpu__time_duration.sum" : words.removeLast();
            words.add(others + "," + inputs);
        }
        words.add("--target-processes=" + (options.has(Flag.PROFILE_CHILD_PROCESSES) ? "all" : "application-only"));
        words.add("--profile-from-start=" + options.value(Flag.PROFILE_FROM_START, "on"));
        if (!options.value(Flag.DEVICES, "all").equals("all")) {
            words.add("--devices=" + options.value(Flag.DEVICES, ""));
        }
        words.add(kernelFilter());
        return words;
    }

    /** nvprof takes a name, or context:stream:name:invocation. */
    private String kernelFilter() {
        String given = options.value(Flag.KERNELS, "");
        String[] parts = (given.contains(":") ? given : "::" + given + ":").split(":", -1);
        if (parts.length != 4) {
            throw Stop.usage("--kernels takes a name, or context:stream:name:invocation, and not " + given);
        }
        String name = "regex:^(?!.*(" + NcuRun.NOT_REPLAYABLE + ")).*(" + parts[2] + ")";
        return Stream.of(parts[0], parts[1], parts[3]).allMatch(String::isEmpty)
                ? "--kernel-name=" + name
                : "--kernel-id=" + String.join(":", parts[0], parts[1], name, parts[3]);
    }

    private void report(NcuRun run) throws IOException {
        TraceFolder trace = TraceFolder.create(run.folder().resolve("run.warpline"));
        try (TraceWriter writer = new TraceWriter(trace, "import")) {
            Imports.readNcuReport(run.ncu(), run.report(), run.folder(), writer);
        }
        try (Session session = new Session(trace)) {
            List<Profiled> processes = new Results(session.database(), options, macros).processes();
            String command = String.join(" ", options.program());
            for (Profiled process : processes) {
                Macros own = macros.forProcess(process.pid());
                Printer printer = logs.printer(own).forProcess(process.pid());
                String name = processes.size() == 1 ? command : process.command();
                printer.banner("NVPROF is profiling process " + process.pid() + ", command: " + name);
                if (options.printsTables()) {
                    Results results =
                            new Results(session.database(), options, own).select(OptionalLong.of(process.process()));
                    printer.banner("Profiling application: " + name);
                    results.printWarnings(printer);
                    results.printTables(printer);
                }
                if (options.has(Flag.EXPORT_PROFILE) && process.equals(processes.getLast())) {
                    export(run.report(), own, printer);
                }
            }
        }
    }

    private void export(Path report, Macros own, Printer printer) throws IOException {
        Path file = Path.of(own.expand(options.value(Flag.EXPORT_PROFILE, "")));
        LiveRun.checkReplaceable(options, file);
        Files.copy(report, file, StandardCopyOption.REPLACE_EXISTING);
        printer.warning("The file is a report of Nsight Compute, which nvvp can't open. Use -i, `warpline report"
                + " counters FILE` or `warpline view FILE`.");
        printer.banner("Generated result file: " + file.toAbsolutePath().normalize());
    }
}
