package dev.warpline.capture;

import dev.warpline.capture.CaptureFile.Header;
import dev.warpline.capture.decode.ProcessContext;
import dev.warpline.system.Platform;
import dev.warpline.system.Signals;
import dev.warpline.trace.Notice;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Row;
import dev.warpline.trace.Setting;
import dev.warpline.trace.TraceSink;
import java.util.Map;

/** The losses and notices that concern a capture as a whole, and not its records. */
record RunDiagnostics(TraceSink sink, RecorderFile recorder) {
    /** A fact of the recorder's. */
    static final String TRACE_REMOVED = "trace_removed";

    private static final Map<String, String> MEANINGS = Map.of(
            "SIGILL", " (illegal instruction)",
            "SIGABRT", " (aborted)",
            "SIGBUS", " (bus error)",
            "SIGFPE", " (arithmetic error)",
            "SIGKILL", ", which the system also sends when memory runs out",
            "SIGSEGV", " (segmentation fault)",
            "SIGXCPU", " (its limit of CPU time)",
            "SIGXFSZ", " (its limit on file size, ulimit -f)");

    /** Of 48 bits, so that it survives in JSON and spreadsheets. */
    static long processId(RecorderFile recorder, long pid, long start) {
        return ProcessContext.mix(ProcessContext.mix(Long.parseUnsignedLong(recorder.id(), 16), pid), start) >>> 15;
    }

    void addCaptureLosses(long process, CaptureFile file, CaptureFile.Position position) {
        long error = file.get(Header.DROP_ERROR);
        if (file.get(Header.DROPPED) > 0) {
            CaptureError why = error == 0
                    ? new CaptureError(
                            "capture_full",
                            "the capture reached its size limit before they could be stored. Raise --capture-limit.")
                    : CaptureError.of(error);
            sink.loss(
                    process,
                    why.cause(),
                    file.get(Header.DROPPED),
                    file.get(Header.FIRST_DROP_TIME),
                    file.get(Header.LAST_DROP_TIME),
                    "records were dropped: " + why.text());
        }
        if (position.damagedChunks > 0) {
            sink.loss(
                    process,
                    "damaged",
                    position.damagedChunks,
                    "pieces of the capture were damaged, perhaps by a stray write in the program.");
        }
    }

    /** A shell would have said so, but it sees only Warpline's status. */
    void addFatalSignal(ProcessInfo program) {
        if (recorder.number("signal") > 0) {
            String signal = Signals.name(recorder.number("signal"));
            sink.notice(
                    program.process,
                    Signals.QUIET.contains(signal) ? Notice.INTERRUPTED : Notice.KILLED,
                    "The program was killed by " + signal + MEANINGS.getOrDefault(signal, "") + ".");
        } else if (recorder.number("interrupted") > 0 && recorder.number("status") != 0) {
            // Python and launchers of ranks often turn the signal into a status of their own.
            sink.notice(program.process, Notice.INTERRUPTED, "The program ended after Ctrl-C.");
        }
    }

    void add(Checkpoint run, int liveProcesses) {
        sink.setting(Row.NULL, Setting.RECORDER, "warpline");
        run.unrecorded.forEach((errno, count) -> sink.loss(
                Row.NULL,
                "no_capture",
                count,
                errno == 0
                        ? "processes were not recorded: they were killed as they started."
                        : "processes were not recorded, nor any that they started: "
                                + CaptureError.of(errno).text()));
        if (run.captureWasRemoved) {
            sink.loss(
                    Row.NULL,
                    "capture_removed",
                    1,
                    "capture folder was removed or emptied during the run, and an unknown number of processes with it."
                            + " Name a folder that nothing clears with --capture-dir.");
        }
        if (!recorder.text(TRACE_REMOVED).isEmpty()) {
            sink.notice(
                    Row.NULL,
                    "trace_removed",
                    "The trace was deleted or moved during the run, and was made again for the rest. If it was moved,"
                            + " `cp -rn MOVED/. TRACE` brings its parts back.");
        }
        if (liveProcesses > 0) {
            sink.loss(
                    Row.NULL,
                    "left_running",
                    liveProcesses,
                    "processes were still running when the program ended, and were recorded no further.");
        }
        boolean sawAll = run.unrecorded.isEmpty() && !run.captureWasRemoved;
        if (!run.storedProgram) {
            addUnseenProgram(sawAll);
        }
        // A program that failed may never have come to its GPU work.
        if (sawAll && !run.usedGpu && recorder.number("status") <= 0 && (run.storedProgram || Platform.IS_WINDOWS)) {
            sink.notice(
                    Row.NULL,
                    "no_gpu",
                    recorder.text("partial").isEmpty()
                            ? "No CUDA or OpenCL call was seen. If the program should use a GPU, check that it finds"
                                    + " one, and that it passes its environment on to its child processes."
                            : "No CUDA or OpenCL call was seen while recording was on. Check --delay and --duration,"
                                    + " and that with --profile-from-start off the program calls cudaProfilerStart.");
        }
    }

    private void addUnseenProgram(boolean explain) {
        ProcessInfo program = new ProcessInfo();
        program.pid = recorder.number("pid");
        program.process = processId(recorder, program.pid, 0);
        program.host = recorder.text("host");
        program.command = recorder.text("command");
        program.startNs = recorder.number("start");
        program.endNs = recorder.number("end");
        program.exitStatus = recorder.number("status");
        sink.add(program);
        addFatalSignal(program);
        // On Windows nothing loads the agent but Python, CUDA and OpenCL.
        if (explain && !Platform.IS_WINDOWS) {
            sink.notice(
                    program.process,
                    "not_loaded",
                    "Warpline's agent was not loaded into the program, so only its children were recorded. It may be"
                            + " statically linked, 32-bit or set-uid; profile a dynamically linked 64-bit build.");
        }
    }
}
