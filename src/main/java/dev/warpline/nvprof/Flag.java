package dev.warpline.nvprof;

import static dev.warpline.nvprof.Flag.Fate.NOTED;
import static dev.warpline.nvprof.Flag.Fate.REFUSED;
import static dev.warpline.nvprof.Flag.Fate.WORKS;

import dev.warpline.system.Words;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Every flag of nvprof 12.9, and what Warpline does about it. A flag's long name is its constant's. */
enum Flag {
    PRINT_SUMMARY("-s", "", WORKS, "Totals of GPU work, API calls and NVTX ranges. The default."),
    PRINT_GPU_SUMMARY("", "", WORKS, "Totals of GPU work."),
    PRINT_API_SUMMARY("", "", WORKS, "Totals of API calls."),
    PRINT_SUMMARY_PER_GPU("", "", WORKS, "Totals of GPU work, a table for each device."),
    PRINT_GPU_TRACE("", "", WORKS, "A row for each kernel, copy and memset."),
    PRINT_API_TRACE("", "", WORKS, "A row for each API call and NVTX marker."),
    PRINT_OPENACC_SUMMARY("", "", WORKS, "Totals of OpenACC events, which only nvprof's own files hold."),
    OPENACC_SUMMARY_MODE(
            "", "exclusive|inclusive", WORKS, "Whether an OpenACC event's time leaves out those inside it."),
    DEPENDENCY_ANALYSIS("", "", WORKS, "Each name's time on the critical path, and its time waiting for the GPU."),
    CSV("", "", WORKS, "Tables as CSV."),
    NORMALIZED_TIME_UNIT("-u", "s|ms|us|ns|col|auto", WORKS, "The unit of time; col picks one for each column."),
    DEMANGLING("", "on|off", WORKS, "Readable C++ names. On by default."),
    LOG_FILE("", "FILE", WORKS, "Print to FILE instead of stderr; %1 is stdout."),
    QUIET("", "", WORKS, "Print nothing but errors."),
    EXPORT_PROFILE("-o --output-profile", "FILE", WORKS, "Save the run for nvvp or -i, and print no summary."),
    FORCE_OVERWRITE("-f", "", WORKS, "Let -o replace a file."),
    IMPORT_PROFILE("-i", "FILE", WORKS, "Report on any trace that Warpline reads."),
    PROFILE_FROM_START("", "on|off", WORKS, "With off, wait for cudaProfilerStart."),
    PROFILE_CHILD_PROCESSES("", "", WORKS, "Profile the program's children too."),
    PROFILE_API_TRACE("", "none|runtime|driver|all", WORKS, "Which API calls to show."),
    TRACE("", "gpu,api", WORKS, "Show GPU work, API calls or both."),
    CONCURRENT_KERNELS("", "on|off", WORKS, "With off, kernels run one at a time."),
    UNIFIED_MEMORY_PROFILING("", "per-process-device|off", WORKS, "Page migrations and faults. On by default."),
    TRACK_MEMORY_ALLOCATIONS("", "on|off", WORKS, "Put allocations in the file of -o."),
    SYSTEM_PROFILING("", "on|off", WORKS, "Each device's clocks, temperature, power and fan."),
    TIMEOUT("-t", "SECONDS", WORKS, "End the program this long after its first GPU call, then report."),
    PROCESS_NAME("", "NAME", WORKS, "A label for the process."),
    CONTEXT_NAME("", "NAME", WORKS, "A label for each context; %i is its id."),
    STREAM_NAME("", "NAME", WORKS, "A label for each stream; %i is its id."),
    CPU_PROFILING("", "on|off", WORKS, "Sample CPU stacks."),
    CPU_PROFILING_FREQUENCY("", "HZ", WORKS, "Samples a second, 100 by default."),
    CPU_PROFILING_MAX_DEPTH("", "N", WORKS, "Show this many levels; 0 is all."),
    CPU_PROFILING_MODE("", "flat|top-down|bottom-up", WORKS, "The shape of the CPU profile; bottom-up by default."),
    CPU_PROFILING_PERCENTAGE_THRESHOLD("", "N", WORKS, "Hide functions below this percentage."),
    CPU_PROFILING_THREAD_MODE("", "separated|aggregated", WORKS, "A CPU profile for each thread, or one for all."),
    CPU_PROFILING_SHOW_LIBRARY("", "on|off", WORKS, "Show each function's library or file."),
    METRICS("-m", "NAMES", WORKS, "Read these metrics of every kernel, or all, with Nsight Compute."),
    QUERY_METRICS("", "", WORKS, "List the metrics."),
    ANALYSIS_METRICS("", "", WORKS, "Read what `warpline report counters` and `report stalls` need. Use it with -o."),
    DEVICES("", "IDS", WORKS, "Read metrics only on these devices."),
    KERNELS("", "PATH", WORKS, "Read metrics only of these: a name, or context:stream:name:invocation."),
    HELP("-h", "", WORKS, "Print this."),
    VERSION("-V", "", WORKS, "Print the version."),

    PRINT_DEPENDENCY_ANALYSIS_TRACE("", "", NOTED, "--dependency-analysis gives the totals by name."),
    CPU_PROFILING_SCOPE("", "function|instruction", NOTED, "CPU samples are counted by function."),
    CPU_PROFILING_UNWIND_STACK(
            "", "on|off", NOTED, "Stacks are always unwound. --cpu-profiling-mode flat hides the callers."),
    CPU_PROFILING_SHOW_CCFF("", "on|off", NOTED, Reason.COMPILER_REMARKS),
    CPU_PROFILING_EXPLAIN_CCFF("", "FILE", NOTED, Reason.COMPILER_REMARKS),
    CPU_THREAD_TRACING(
            "", "on|off", NOTED, "Calls to pthreads are not traced. --cpu-profiling on shows where threads wait."),
    KERNEL_LATENCY_TIMESTAMPS(
            "", "on|off", NOTED, "Queue and submit times are kept where the driver gives them unasked."),
    ANNOTATE_MPI("", "off|openmpi|mpich", NOTED, "MPI calls are not traced. Put NVTX ranges around them."),
    DEVICE_BUFFER_SIZE("", "MB", NOTED, Reason.BUFFERS),
    DEVICE_CDP_BUFFER_SIZE("", "MB", NOTED, Reason.BUFFERS),
    PROFILING_SEMAPHORE_POOL_SIZE("", "N", NOTED, Reason.BUFFERS),
    OPENACC_PROFILING("", "on|off", NOTED, Reason.DIRECTIVES),
    PRINT_OPENACC_TRACE("", "", NOTED, Reason.DIRECTIVES),
    PRINT_OPENACC_CONSTRUCTS("", "", NOTED, Reason.DIRECTIVES),
    OPENMP_PROFILING("", "on|off", NOTED, Reason.DIRECTIVES),
    PRINT_OPENMP_SUMMARY("", "", NOTED, Reason.DIRECTIVES),
    AGGREGATE_MODE("", "on|off", NOTED, Reason.SHAPES_COUNTERS),
    REPLAY_MODE("", "MODE", NOTED, Reason.SHAPES_COUNTERS),
    EVENT_COLLECTION_MODE("", "MODE", NOTED, Reason.SHAPES_COUNTERS),
    CONTINUOUS_SAMPLING_INTERVAL("", "MS", NOTED, Reason.SHAPES_COUNTERS),
    PC_SAMPLING_PERIOD("", "N", NOTED, Reason.SHAPES_COUNTERS),
    SKIP_KERNEL_REPLAY_SAVE_RESTORE("", "on|off", NOTED, Reason.SHAPES_COUNTERS),

    EVENTS("-e", "NAMES", REFUSED, Reason.EVENTS),
    QUERY_EVENTS("", "", REFUSED, Reason.EVENTS),
    SOURCE_LEVEL_ANALYSIS(
            "-a", "NAMES", REFUSED, "Use --analysis-metrics -o FILE, and then `warpline report stalls FILE`."),
    PROFILE_ALL_PROCESSES(
            "", "", REFUSED, "Warpline must start the program. Start it, or a shell, with --profile-child-processes."),
    PRINT_NVLINK_TOPOLOGY("", "", REFUSED, Reason.WIRING),
    PRINT_PCI_TOPOLOGY("", "", REFUSED, Reason.WIRING);

    private final String aliases;
    /** Empty for a switch; choices with bars between them; or a name for what is expected. */
    final String value;

    final Fate fate;
    /** What it does, or why it does not. */
    final String text;

    enum Fate {
        WORKS,
        NOTED,
        REFUSED
    }

    private static final class Reason {
        static final String COMPILER_REMARKS = "Warpline does not read compilers' remarks.";
        static final String BUFFERS = "Warpline sizes its own buffers, and reports any records that it loses.";
        static final String DIRECTIVES =
                "OpenACC and OpenMP events are not recorded or listed. Their kernels and copies are.";
        static final String SHAPES_COUNTERS =
                "Nsight Compute reads the counters, and always replays each kernel and sums over the device.";
        static final String EVENTS =
                "Raw events went with the interface that nvprof used. Use --metrics; --query-metrics lists them.";
        static final String WIRING = "Warpline does not record how devices are wired. Use `nvidia-smi topo -m`.";

        private Reason() {}
    }

    Flag(String aliases, String value, Fate fate, String text) {
        this.aliases = aliases;
        this.value = value;
        this.fate = fate;
        this.text = text;
    }

    static Optional<Flag> named(String word) {
        return Arrays.stream(values())
                .filter(flag -> flag.spellings().contains(word))
                .findFirst();
    }

    List<String> spellings() {
        return List.of((aliases + " " + this).strip().split(" "));
    }

    boolean accepts(String word) {
        return switch (value) {
            case "gpu,api" -> word.matches("(gpu|api)(,(gpu|api))*");
            case "N", "SECONDS" -> word.matches("\\d{1,9}");
            case "HZ" -> word.matches("[1-9]\\d{0,2}(Hz)?");
            default -> value.contains("|") ? List.of(value.split("\\|")).contains(word) : !word.isEmpty();
        };
    }

    @Override
    public String toString() {
        return "--" + Words.of(this).replace('_', '-');
    }
}
