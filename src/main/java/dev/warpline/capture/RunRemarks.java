package dev.warpline.capture;

import dev.warpline.capture.CaptureFile.Header;
import dev.warpline.trace.Platform;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Row;
import dev.warpline.trace.Setting;
import dev.warpline.trace.TraceSink;
import java.util.Map;

/** The losses and notices that concern a capture as a whole, and not its records. */
record RunRemarks(TraceSink sink, RecorderFile recorder) {
    private static final long NO_SPACE = 28;
    private static final long FILE_TOO_LARGE = 27;
    private static final Map<Long, String> FATAL_SIGNALS = Map.of(
            1L, "SIGHUP",
            3L, "SIGQUIT",
            4L, "SIGILL (illegal instruction)",
            6L, "SIGABRT (aborted)",
            7L, "SIGBUS (bus error)",
            8L, "SIGFPE (arithmetic error)",
            9L, "SIGKILL, which the system also sends when memory runs out",
            11L, "SIGSEGV (segmentation fault)",
            15L, "SIGTERM",
            24L, "SIGXCPU (its limit of CPU time)");

    /** Of 48 bits, so that it survives in JSON and spreadsheets. */
    static long processId(RecorderFile recorder, long pid, long start) {
        return ProcessContext.mix(ProcessContext.mix(Long.parseUnsignedLong(recorder.id(), 16), pid), start) >>> 15;
    }

    void addCaptureLosses(long process, CaptureFile file, CaptureFile.Position position) {
        long error = file.get(Header.DROP_ERROR);
        if (file.get(Header.DROPPED) > 0) {
            String why = error == 0
                    ? "the capture reached its size limit before they could be stored. Raise --capture-limit."
                    : "the capture could not grow ("
                            + (error == NO_SPACE
                                    ? "disk full"
                                    : error == FILE_TOO_LARGE ? "ulimit -f" : "errno " + error)
                            + "). Free some space, or choose another disk with --capture-dir.";
            sink.loss(
                    process,
                    error == 0 ? "capture_full" : "disk_full",
                    file.get(Header.DROPPED),
                    file.get(Header.FIRST_DROP_TIME),
                    file.get(Header.LAST_DROP_TIME),
                    "records were dropped: " + why);
        }
        if (position.damagedChunks > 0) {
            sink.loss(
                    process,
                    "damaged",
                    position.damagedChunks,
                    "pieces of the capture were damaged, perhaps by a stray write in the program.");
        }
    }

    /** A shell would have said so, but it sees only Warpline's status. It says nothing of Ctrl-C or a closed pipe. */
    void addFatalSignal(ProcessInfo program) {
        String signal = FATAL_SIGNALS.get(program.exitStatus - 128);
        if (signal != null && !Platform.IS_WINDOWS) {
            sink.notice(program.process, "killed", "The program was killed by " + signal + ".");
        }
    }

    void add(boolean storedProgram, boolean usedGpu, int liveProcesses, long unreadableFiles) {
        sink.setting(Row.NULL, Setting.RECORDER, "warpline");
        if (unreadableFiles > 0) {
            sink.loss(
                    Row.NULL,
                    "no_capture",
                    unreadableFiles,
                    "processes were not recorded: the disk was full when they started, or they were killed at once."
                            + " Free some space, or choose another disk with --capture-dir.");
        }
        if (liveProcesses > 0) {
            sink.loss(
                    Row.NULL,
                    "left_running",
                    liveProcesses,
                    "processes were still running when the program ended, and were recorded no further.");
        }
        if (!storedProgram) {
            addUnseenProgram(unreadableFiles == 0);
        }
        // A program that failed may never have come to its GPU work.
        if (!usedGpu && recorder.number("status") <= 0 && (storedProgram || Platform.IS_WINDOWS)) {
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
