package dev.warpline.record;

import dev.warpline.capture.Capture;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Problem;
import dev.warpline.system.Processes;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the recordings on this host, by the captures that their processes have mapped. */
public final class RunningRecordings {
    private static final Pattern CAPTURE = Pattern.compile("(/.*)/");
    private static final String HOW_TO_START = "Start the program as `warpline PROGRAM`, or name its trace.";

    private RunningRecordings() {}

    /** The process may be one of the program's, or one that started it, such as Warpline itself. */
    public static TraceFolder of(long pid) {
        ProcessHandle process = ProcessHandle.of(pid)
                .orElseThrow(() -> new Problem(
                        "There is no process " + pid + ", and no trace of that name.",
                        "Name a trace, or a running program's PID."));
        return find(process)
                .orElseThrow(() ->
                        new Problem("Process " + pid + " is not being recorded, or is another user's.", HOW_TO_START));
    }

    public static Optional<TraceFolder> find(ProcessHandle process) {
        List<TraceFolder> own = tracesOf(Stream.of(process));
        return single(own.isEmpty() ? tracesOf(process.descendants()) : own);
    }

    public static TraceFolder only() {
        return single(tracesOf(ProcessHandle.allProcesses()))
                .orElseThrow(() -> new Problem("Nothing of yours is being recorded on this host.", HOW_TO_START));
    }

    private static Optional<TraceFolder> single(List<TraceFolder> traces) {
        if (traces.size() > 1) {
            throw new Problem(
                    traces.stream()
                            .map(trace -> trace.path().toString())
                            .collect(Collectors.joining(", ", "Several recordings are running: ", ".")),
                    "Name one of them, or one of its processes.");
        }
        return traces.stream().findFirst();
    }

    private static List<TraceFolder> tracesOf(Stream<ProcessHandle> processes) {
        return processes
                .map(process -> Processes.file(process.pid(), "maps"))
                .flatMap(maps -> maps.lines().filter(line -> line.endsWith(".capture")))
                .flatMap(line -> CAPTURE.matcher(line).results())
                .map(found -> Capture.traceOf(Path.of(found.group(1))))
                .flatMap(Optional::stream)
                .distinct()
                .toList();
    }
}
