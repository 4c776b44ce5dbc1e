package dev.warpline.nvprof;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Every flag of nvprof 12.9, and what Warpline does about it. A flag's long name is its constant's. */
enum Flag {
    PRINT_SUMMARY("-s", "", works("Totals of GPU work, API calls and NVTX ranges. The default.")),
    PRINT_GPU_SUMMARY("", "", works("Totals of GPU work.")),
    PRINT_API_SUMMARY("", "", works("Totals of API calls.")),
    PRINT_SUMMARY_PER_GPU("", "", works("Totals of GPU work, a table for each device.")),
    PRINT_GPU_TRACE("", "", works("A row for each kernel, copy and memset.")),
    PRINT_API_TRACE("", "", works("A row for each API call and NVTX marker.")),
    PRINT_OPENACC_SUMMARY("", "", works("Totals of OpenACC events, which only nvprof's own files hold.")),
    OPENACC_SUMMARY_MODE(
            "", "exclusive|inclusive", works("Whether an OpenACC event's time leaves out those inside it.")),
    DEPENDENCY_ANALYSIS("", "", works("Each name's time on the critical path, and its time waiting for the GPU.")),
    CSV("", "", works("Tables as CSV.")),
    NORMALIZED_TIME_UNIT("-u", "s|ms|us|ns|col|auto", works("The unit of time; col picks one for each column.")),
    DEMANGLING("", "on|off", works("Readable C++ names. On by default.")),
    LOG_FILE("", "FILE", works("Print to FILE instead of stderr; %1 is stdout.")),
    QUIET("", "", works("Print nothing but errors.")),
    EXPORT_PROFILE("-o --output-profile", "FILE", works("Save the run for nvvp or -i, and print no summary.")),
    FORCE_OVERWRITE("-f", "", works("Let -o replace a file.")),
    IMPORT_PROFILE("-i", "FILE", works("Report on any trace that Warpline reads.")),
    PROFILE_FROM_START("", "on|off", works("With off, wait for cudaProfilerStart.")),
    PROFILE_CHILD_PROCESSES("", "", works("Profile the program's children too.")),
    PROFILE_API_TRACE("", "none|runtime|driver|all", works("Which API calls to show.")),
    TRACE("", "gpu,api", works("Show GPU work, API calls or both.")),
    CONCURRENT_KERNELS("", "on|off", works("With off, kernels run one at a time.")),
    UNIFIED_MEMORY_PROFILING("", "per-process-device|off", works("Page migrations and faults. On by default.")),
    TRACK_MEMORY_ALLOCATIONS("", "on|off", works("Put allocations in the file of -o.")),
    SYSTEM_PROFILING("", "on|off", works("Each device's clocks, temperature, power and fan.")),
    TIMEOUT("-t", "SECONDS", works("End the program this long after its first GPU call, then report.")),
    PROCESS_NAME("", "NAME", works("A label for the process.")),
    CONTEXT_NAME("", "NAME", works("A label for each context; %i is its id.")),
    STREAM_NAME("", "NAME", works("A label for each stream; %i is its id.")),
    CPU_PROFILING("", "on|off", works("Sample CPU stacks.")),
    CPU_PROFILING_FREQUENCY("", "HZ", works("Samples a second, 100 by default.")),
    CPU_PROFILING_MAX_DEPTH("", "N", works("Show this many levels; 0 is all.")),
    CPU_PROFILING_MODE("", "flat|top-down|bottom-up", works("The shape of the CPU profile; bottom-up by default.")),
    CPU_PROFILING_PERCENTAGE_THRESHOLD("", "N", works("Hide functions below this percentage.")),
    CPU_PROFILING_THREAD_MODE("", "separated|aggregated", works("A CPU profile for each thread, or one for all.")),
    CPU_PROFILING_SHOW_LIBRARY("", "on|off", works("Show each function's library or file.")),
    HELP("-h", "", works("Print this.")),
    VERSION("-V", "", works("Print the version.")),

    PRINT_DEPENDENCY_ANALYSIS_TRACE("", "", noted("--dependency-analysis gives the totals by name.")),
    CPU_PROFILING_SCOPE("", "function|instruction", noted("CPU samples are counted by function.")),
    CPU_PROFILING_UNWIND_STACK(
            "", "on|off", noted("Stacks are always unwound. --cpu-profiling-mode flat hides the callers.")),
    CPU_PROFILING_SHOW_CCFF("", "on|off", noted(Reason.COMPILER_REMARKS)),
    CPU_PROFILING_EXPLAIN_CCFF("", "FILE", noted(Reason.COMPILER_REMARKS)),
    CPU_THREAD_TRACING(
            "", "on|off", noted("Calls to pthreads are not traced. --cpu-profiling on shows where threads wait.")),
    KERNEL_LATENCY_TIMESTAMPS(
            "", "on|off", noted("Queue and submit times are kept where the driver gives them unasked.")),
    ANNOTATE_MPI("", "off|openmpi|mpich", noted("MPI calls are not traced. Put NVTX ranges around them.")),
    DEVICE_BUFFER_SIZE("", "MB", noted(Reason.BUFFERS)),
    DEVICE_CDP_BUFFER_SIZE("", "MB", noted(Reason.BUFFERS)),
    PROFILING_SEMAPHORE_POOL_SIZE("", "N", noted(Reason.BUFFERS)),
    OPENACC_PROFILING("", "on|off", noted(Reason.DIRECTIVES)),
    PRINT_OPENACC_TRACE("", "", noted(Reason.DIRECTIVES)),
    PRINT_OPENACC_CONSTRUCTS("", "", noted(Reason.DIRECTIVES)),
    OPENMP_PROFILING("", "on|off", noted(Reason.DIRECTIVES)),
    PRINT_OPENMP_SUMMARY("", "", noted(Reason.DIRECTIVES)),
    DEVICES("", "IDS", noted(Reason.SHAPES_COUNTERS)),
    KERNELS("", "PATH", noted(Reason.SHAPES_COUNTERS)),
    AGGREGATE_MODE("", "on|off", noted(Reason.SHAPES_COUNTERS)),
    REPLAY_MODE("", "MODE", noted(Reason.SHAPES_COUNTERS)),
    EVENT_COLLECTION_MODE("", "MODE", noted(Reason.SHAPES_COUNTERS)),
    CONTINUOUS_SAMPLING_INTERVAL("", "MS", noted(Reason.SHAPES_COUNTERS)),
    PC_SAMPLING_PERIOD("", "N", noted(Reason.SHAPES_COUNTERS)),
    SKIP_KERNEL_REPLAY_SAVE_RESTORE("", "on|off", noted(Reason.SHAPES_COUNTERS)),

    METRICS("-m", "NAMES", refused(Reason.COUNTERS)),
    EVENTS("-e", "NAMES", refused(Reason.COUNTERS)),
    QUERY_METRICS("", "", refused(Reason.COUNTERS)),
    QUERY_EVENTS("", "", refused(Reason.COUNTERS)),
    ANALYSIS_METRICS("", "", refused(Reason.COUNTERS)),
    SOURCE_LEVEL_ANALYSIS("-a", "NAMES", refused(Reason.COUNTERS)),
    PROFILE_ALL_PROCESSES(
            "", "", refused("Warpline must start the program. Start it, or a shell, with --profile-child-processes.")),
    PRINT_NVLINK_TOPOLOGY("", "", refused(Reason.WIRING)),
    PRINT_PCI_TOPOLOGY("", "", refused(Reason.WIRING));

    private final String aliases;
    private final String value;

    @SuppressWarnings("ImmutableEnumChecker") // A record of an enum and a string.
    private final Treatment treatment;

    enum Fate {
        WORKS,
        NOTED,
        REFUSED
    }

    private record Treatment(Fate fate, String text) {}

    private static final class Reason {
        static final String COMPILER_REMARKS = "Warpline does not read compilers' remarks.";
        static final String BUFFERS = "Warpline sizes its own buffers, and reports any records that it loses.";
        static final String DIRECTIVES =
                "OpenACC and OpenMP events are not recorded or listed. Their kernels and copies are.";
        static final String SHAPES_COUNTERS =
                "It shapes only the collection of hardware counters, which Warpline does not collect.";
        static final String COUNTERS =
                "Warpline collects no hardware counters: they need privileges, and CUDA 13 removed the"
                        + " interface that nvprof used. Use Nsight Compute (`ncu`).";
        static final String WIRING = "Warpline does not record how devices are wired. Use `nvidia-smi topo -m`.";

        private Reason() {}
    }

    /** @param value empty for a switch; choices with bars between them; or a name for what is expected */
    Flag(String aliases, String value, Treatment treatment) {
        this.aliases = aliases;
        this.value = value;
        this.treatment = treatment;
    }

    static Optional<Flag> named(String word) {
        return Arrays.stream(values())
                .filter(flag -> flag.spellings().contains(word))
                .findFirst();
    }

    List<String> spellings() {
        return List.of((aliases + " " + this).strip().split(" "));
    }

    String value() {
        return value;
    }

    boolean accepts(String word) {
        return switch (value) {
            case "gpu,api" -> word.matches("(gpu|api)(,(gpu|api))*");
            case "N", "SECONDS" -> word.matches("\\d{1,9}");
            case "HZ" -> word.matches("[1-9]\\d{0,2}(Hz)?");
            default -> value.contains("|") ? List.of(value.split("\\|")).contains(word) : !word.isEmpty();
        };
    }

    Fate fate() {
        return treatment.fate();
    }

    /** What it does, or why it does not. */
    String text() {
        return treatment.text();
    }

    @Override
    public String toString() {
        return "--" + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static Treatment works(String effect) {
        return new Treatment(Fate.WORKS, effect);
    }

    private static Treatment noted(String reason) {
        return new Treatment(Fate.NOTED, reason);
    }

    private static Treatment refused(String reason) {
        return new Treatment(Fate.REFUSED, reason);
    }
}
