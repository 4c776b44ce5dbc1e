package dev.warpline.nvprof;

import dev.warpline.importers.Gauge;
import dev.warpline.importers.Ops;
import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.trace.Table;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;

/** A trace as the flags ask to see it, one process at a time. */
record Results(Database database, Options options, Macros macros) {
    /** A process of the trace that has something to show. */
    record Profiled(long process, long pid, String command) {}

    List<Profiled> processes() {
        String samples = options.is(Flag.CPU_PROFILING, "on") ? " UNION SELECT process FROM samples" : "";
        return database.list(
                """
                SELECT process, coalesce(min(pid), 0), coalesce(min(command), '')
                FROM (SELECT process FROM gpu_ops UNION SELECT process FROM calls
                      UNION SELECT process FROM kernel_profiles WHERE process IS NOT NULL
                      UNION SELECT process FROM ranges WHERE source IN ('nvtx', 'openacc')%s)
                LEFT JOIN processes USING (process) GROUP BY process ORDER BY min(start_ns), process""".formatted(samples), row -> new Profiled(row.number(1), row.numberOrZero(2), row.textOrEmpty(3)));
    }

    /** What the flags keep, of one process or of all. */
    Results select(OptionalLong process) {
        Database kept = database;
        for (Table table : Table.values()) {
            String owner =
                    table.has("process") && process.isPresent() ? Sql.is("process", process.getAsLong()) : "true";
            // What was lost by no process in particular concerns each.
            String shared =
                    List.of(Table.LOSSES, Table.NOTICES, Table.KERNEL_PROFILES).contains(table)
                            ? " OR process IS NULL"
                            : "";
            String condition = "(" + owner + shared + ") AND " + kept(table);
            kept = kept.where(table, condition);
        }
        return new Results(kept, options, macros);
    }

    /** The trace with the labels of {@code --process-name} and {@code --stream-name}, for a file to hold. */
    Database labelled() {
        Database labelled = database;
        if (options.has(Flag.PROCESS_NAME)) {
            String name = Sql.text(macros.expand(options.value(Flag.PROCESS_NAME, "")));
            labelled = labelled.replacing(
                    Table.PROCESSES,
                    "SELECT * REPLACE (" + name + " AS command) FROM " + database.rowsOf(Table.PROCESSES));
        }
        if (options.has(Flag.STREAM_NAME)) {
            Names names = new Names(database, options, macros);
            List<String> labels = database.list(
                    "SELECT DISTINCT stream FROM gpu_ops WHERE stream IS NOT NULL",
                    row -> "WHEN stream = " + row.numberOrZero(1) + " THEN "
                            + Sql.text(names.stream(row.numberOrZero(1))));
            labelled = labelled.replacing(
                    Table.STREAMS,
                    "SELECT DISTINCT process, device, stream, CASE WHEN false THEN '' " + String.join(" ", labels)
                            + " END AS name, false AS out_of_order FROM " + database.rowsOf(Table.GPU_OPS));
        }
        return labelled;
    }

    void printWarnings(Printer printer) {
        database.forEach(
                "SELECT sum(count)::BIGINT, coalesce(detail, cause) FROM losses GROUP BY 2 ORDER BY 2",
                row -> printer.warning(String.format(Locale.ROOT, "%,d %s", row.numberOrZero(1), row.text(2))));
        // nvprof has its own words for a run with no GPU work.
        database.forEach(
                "SELECT DISTINCT message FROM notices WHERE code NOT IN ('no_gpu', 'interrupted', 'counters_only', 'hardware_counters') ORDER BY 1",
                row -> printer.warning(row.textOrEmpty(1)));
        if (options.is(Flag.SYSTEM_PROFILING, "on")
                && database.number("SELECT count(*) FROM counters WHERE " + Gauge.IS_ANY) == 0) {
            printer.warning("There are no readings for --system-profiling. They come from NVIDIA's devices alone,"
                    + " ten a second, so a very short run has none.");
        }
    }

    void printTables(Printer printer) {
        Names names = new Names(database, options, macros);
        // Nsight Compute's launches have no times worth showing. Counters that were added to a trace are shown on
        // request.
        boolean onlyMetrics = options.readsCounters()
                || database.number("SELECT count(*) FROM notices WHERE code = 'counters_only'") > 0;
        if (onlyMetrics || (hasOwnCounters() && !options.has(Flag.PRINT_GPU_TRACE))) {
            new MetricTable(database, options, names, printer).print();
            if (onlyMetrics) {
                return;
            }
            printer.banner("Trace result:");
        } else {
            printer.banner("Profiling result:");
        }
        if (options.printsTrace()) {
            new TraceTable(database, options, names).print(printer);
            new SystemProfile(database, options, names, printer)
                    .print(Boolean.toString(options.is(Flag.SYSTEM_PROFILING, "on")));
        } else {
            new Summary(database, options, names, printer).print();
        }
        if (options.has(Flag.DEPENDENCY_ANALYSIS)) {
            new DependencyAnalysis(database, names).print(printer, options);
        }
        if (options.is(Flag.CPU_PROFILING, "on")) {
            new CpuProfile(database, options, printer).print();
        }
    }

    private boolean hasOwnCounters() {
        return database.number("SELECT count(*) FROM kernel_profiles WHERE added_ms IS NULL") > 0;
    }

    private String kept(Table table) {
        String traced = options.value(Flag.TRACE, "gpu,api");
        boolean migrations = !options.is(Flag.UNIFIED_MEMORY_PROFILING, "off");
        return switch (table) {
            case GPU_OPS -> !traced.contains("gpu") ? "false" : migrations ? "true" : "kind <> 'migration'";
            case COUNTERS ->
                "((" + (migrations && traced.contains("gpu")) + " AND " + Ops.IS_FAULTS + ") OR ("
                        + options.keepsGauges() + " AND " + Gauge.IS_ANY + "))";
            case RANGES -> "source IN ('nvtx', 'openacc')";
            case ALLOCATIONS -> Boolean.toString(options.is(Flag.TRACK_MEMORY_ALLOCATIONS, "on"));
            case SAMPLES -> Boolean.toString(options.is(Flag.CPU_PROFILING, "on"));
            case CALLS ->
                switch (traced.contains("api") ? options.value(Flag.PROFILE_API_TRACE, "all") : "none") {
                    case "none" -> "false";
                    case "runtime" -> "api IS DISTINCT FROM 'cuda_driver'";
                    case "driver" -> "api IS DISTINCT FROM 'cuda'";
                    default -> "true";
                };
            default -> "true";
        };
    }
}
