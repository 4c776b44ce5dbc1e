package dev.warpline.capture;

import dev.warpline.store.TraceFolder;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finishes what dead recorders have left of a trace. */
public final class Recovery {
    private Recovery() {}

    /** @return warnings about what is still missing from the trace */
    public static List<String> finish(TraceFolder trace, Progress progress) {
        List<String> warnings = new ArrayList<>();
        try {
            for (RecorderFile recorder : RecorderFile.unfinished(trace)) {
                finish(trace, recorder, progress).ifPresent(warnings::add);
            }
        } catch (IOException e) {
            warnings.add("The end of this trace could not be stored: " + Problem.reason(e) + ". It is kept, and the"
                    + " next command will try again; make sure that the trace's folder is writable and has room.");
        }
        return warnings;
    }

    public static boolean isFinished(TraceFolder trace) throws IOException {
        return RecorderFile.unfinished(trace).isEmpty();
    }

    /** For whatever a user has named. */
    public static boolean isUnfinishedTrace(Path path) throws IOException {
        return TraceFolder.isTrace(path) && !isFinished(new TraceFolder(path));
    }

    /** The capture folders on this host that belong to the trace's unfinished recorders. */
    public static List<Path> captureFolders(TraceFolder trace) throws IOException {
        return RecorderFile.unfinished(trace).stream()
                .map(RecorderFile::captureFolder)
                .filter(folder -> folder != null && Files.isDirectory(folder))
                .toList();
    }

    /** Whether a recorder on this host is still adding to the trace. If none is, their captures are removed. */
    public static boolean isInUseElseDiscard(TraceFolder trace) throws IOException {
        for (RecorderFile recorder : RecorderFile.unfinished(trace)) {
            Path folder = recorder.captureFolder();
            if (folder != null && Files.isDirectory(folder)) {
                try (Capture capture = Capture.inherit(trace, folder, recorder)) {
                    if (capture == null) {
                        return true;
                    }
                    capture.discard();
                }
            }
        }
        return false;
    }

    private static Optional<String> finish(TraceFolder trace, RecorderFile recorder, Progress progress)
            throws IOException {
        Path folder = recorder.captureFolder();
        if (folder == null || !Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
            return Optional.of("This trace is unfinished, and its last moments are missing. They were left in "
                    + recorder.text("capture") + " on " + recorder.text("host") + "; if that folder still exists,"
                    + " open the trace there to finish it.");
        }
        try (Capture capture = Capture.inherit(trace, folder, recorder)) {
            if (capture == null || capture.catchUp()) {
                return Optional.of("This trace is still being recorded, so its latest work is missing.");
            }
            capture.finish(
                    RecorderFile.RECOVERED,
                    progress,
                    sink -> sink.notice(
                            Row.NULL,
                            "recovered",
                            "Warpline was stopped while it recorded. The trace was finished later from what the"
                                    + " program had written."));
            return Optional.empty();
        } catch (CheckpointFormat.Refused e) {
            return Optional.of("This trace is unfinished, and its last moments are missing. " + e.getMessage()
                    + ". They are kept in " + folder
                    + "; to finish the trace, open it once with the version that recorded it.");
        }
    }
}
