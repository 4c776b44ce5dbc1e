package dev.warpline.nvprof;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A command line as nvprof reads it: values are separate words, and flags end at {@code --} or at the program. */
record Options(Map<Flag, String> values, List<String> program) {
    private static final Flag[] SUMMARIES = {
        Flag.PRINT_SUMMARY,
        Flag.PRINT_GPU_SUMMARY,
        Flag.PRINT_API_SUMMARY,
        Flag.PRINT_SUMMARY_PER_GPU,
        Flag.PRINT_OPENACC_SUMMARY
    };
    private static final List<Flag> ONLY_LIVE = List.of(
            Flag.PROFILE_FROM_START,
            Flag.PROFILE_CHILD_PROCESSES,
            Flag.CONCURRENT_KERNELS,
            Flag.TIMEOUT,
            Flag.CPU_PROFILING_FREQUENCY,
            Flag.PROCESS_NAME);

    private static final List<Flag> NOT_WITH_COUNTERS = List.of(
            Flag.TIMEOUT, Flag.PRINT_API_TRACE, Flag.DEPENDENCY_ANALYSIS, Flag.CPU_PROFILING, Flag.SYSTEM_PROFILING);

    static Options parse(List<String> words) {
        Map<Flag, String> values = new EnumMap<>(Flag.class);
        int next = 0;
        while (next < words.size() && words.get(next).startsWith("-")) {
            String word = words.get(next++);
            if (word.equals("--")) {
                break;
            }
            Flag flag = Flag.named(word).orElseThrow(() -> Stop.usage("Encountered invalid option : " + word));
            if (flag.fate == Flag.Fate.REFUSED) {
                throw new Stop(Stop.USAGE, word + " is not supported.", flag.text);
            }
            if (flag.value.isEmpty()) {
                values.put(flag, "");
            } else if (next == words.size()) {
                throw Stop.usage("Missing argument for option : " + word);
            } else if (flag.accepts(words.get(next))) {
                values.merge(
                        flag,
                        words.get(next++),
                        (earlier, later) -> flag == Flag.METRICS ? earlier + "," + later : later);
            } else {
                throw new Stop(
                        Stop.USAGE,
                        "Encountered invalid option : " + words.get(next),
                        word + " takes " + flag.value + ".");
            }
        }
        Options options = new Options(values, List.copyOf(words.subList(next, words.size())));
        if (!options.has(Flag.HELP, Flag.VERSION, Flag.QUERY_METRICS)) {
            options.check();
        }
        return options;
    }

    /** Whether any of them was given. */
    boolean has(Flag... flags) {
        return Arrays.stream(flags).anyMatch(values::containsKey);
    }

    boolean is(Flag flag, String value) {
        return value.equals(values.get(flag));
    }

    String value(Flag flag, String otherwise) {
        return values.getOrDefault(flag, otherwise);
    }

    int number(Flag flag, int otherwise) {
        return Integer.parseInt(value(flag, Integer.toString(otherwise)).replace("Hz", ""));
    }

    boolean printsTrace() {
        return has(Flag.PRINT_GPU_TRACE, Flag.PRINT_API_TRACE);
    }

    boolean readsCounters() {
        return has(Flag.METRICS, Flag.ANALYSIS_METRICS);
    }

    boolean printsTables() {
        return !has(Flag.EXPORT_PROFILE) || printsTrace() || has(SUMMARIES) || has(Flag.DEPENDENCY_ANALYSIS);
    }

    /** A saved run shows the clocks and power that it holds; a live one only on request. */
    boolean keepsGauges() {
        return value(Flag.SYSTEM_PROFILING, has(Flag.IMPORT_PROFILE) ? "on" : "off")
                .equals("on");
    }

    /** Whether the summary has the part that this flag asks for alone. */
    boolean summarises(Flag part) {
        return has(part, Flag.PRINT_SUMMARY) || !has(SUMMARIES);
    }

    /** A warning for each flag that will change nothing. */
    List<String> notes() {
        List<String> notes = new ArrayList<>();
        for (Flag flag : values.keySet()) {
            if (flag.fate == Flag.Fate.NOTED) {
                notes.add(flag + " has no effect. " + flag.text);
            } else if ((flag == Flag.DEVICES || flag == Flag.KERNELS)
                    && (!readsCounters() || has(Flag.IMPORT_PROFILE))) {
                notes.add(flag + " has no effect. It only chooses where a live run reads metrics.");
            } else if (NOT_WITH_COUNTERS.contains(flag) && readsCounters() && !has(Flag.IMPORT_PROFILE)) {
                notes.add(flag + " has no effect while metrics are read. Use it in a run of its own.");
            } else if (ONLY_LIVE.contains(flag) && has(Flag.IMPORT_PROFILE)) {
                notes.add(flag + " has no effect with -i, since no program runs.");
            } else if (flag.name().startsWith("CPU_PROFILING_") && !is(Flag.CPU_PROFILING, "on")) {
                notes.add(flag + " has no effect without --cpu-profiling on.");
            } else if (is(flag, "on") && flag == Flag.TRACK_MEMORY_ALLOCATIONS && !has(Flag.EXPORT_PROFILE)) {
                notes.add(flag + " has no effect without -o, since no table lists allocations.");
            } else if (flag == Flag.PROCESS_NAME && !has(Flag.EXPORT_PROFILE)) {
                notes.add(flag + " has no effect without -o, since no table names the process.");
            } else if (flag == Flag.CONTEXT_NAME && has(Flag.EXPORT_PROFILE)) {
                notes.add(flag + " labels contexts in the GPU trace, but not in the file of -o.");
            } else if (is(flag, "on") && flag == Flag.CPU_PROFILING && !printsTables()) {
                notes.add(flag + " has no effect with -o alone, since the file holds no samples. Add -s.");
            }
        }
        return notes;
    }

    private void check() {
        if (printsTrace() && has(SUMMARIES)) {
            throw Stop.usage("Use either the print summary options or the print trace options.");
        }
        if (has(Flag.IMPORT_PROFILE) && has(Flag.EXPORT_PROFILE)) {
            throw new Stop(
                    Stop.USAGE,
                    "-i can't be used with -o.",
                    "To convert a trace, use `warpline convert IN OUT --to nvprof`.");
        }
        if (has(Flag.IMPORT_PROFILE) && !program.isEmpty()) {
            throw Stop.usage("-i reports on a saved run, so it can't be used with a program: " + program.getFirst());
        }
        if (!has(Flag.IMPORT_PROFILE) && program.isEmpty()) {
            throw new Stop(
                    Stop.NO_PROGRAM, "no application specified.", "Name a program to run, or a saved run with -i.");
        }
        if (has(Flag.PROFILE_CHILD_PROCESSES) && !has(Flag.IMPORT_PROFILE)) {
            Stream.of(Flag.EXPORT_PROFILE, Flag.LOG_FILE)
                    .filter(flag ->
                            has(flag) && !Macros.isStream(value(flag, "")) && !Macros.namesProcess(value(flag, "")))
                    .forEach(flag -> {
                        throw Stop.usage("With --profile-child-processes, the name of " + flag
                                + " needs %p, for a file to each process.");
                    });
        }
    }
}
