package dev.warpline.record.watch;

import dev.warpline.capture.Recovery;
import dev.warpline.record.RunningRecordings;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * A job that can be attached to, as {@code warpline attach} sees it.
 *
 * @param trace the one that the job itself records into
 * @param captures the folder of each of its recorders on this host
 */
public record RunningJob(Path trace, List<Path> captures) {
    private static final String HOW_TO_START =
            "Start the job as `warpline record --standby PROGRAM ...`, which costs next"
                    + " to nothing until you attach. A program that is already running can't be joined later.";

    private static final long POLL_NS = 50_000_000;
    /** A recorder waits for the last step and its results, and then stores them. */
    private static final long MAX_DELAY_NS = 120_000_000_000L;

    /** Takes the traces of a window, one from each recorder, which are gone once it returns. */
    @FunctionalInterface
    public interface Receiver {
        void accept(List<Path> traces) throws IOException;
    }

    /** @param pid of any of the job's processes, or of one that started them */
    public static RunningJob of(long pid) throws IOException {
        if (Platform.IS_WINDOWS) {
            throw new Problem("attach does not work on Windows.", "Record with --duty, or --delay and --duration.");
        }
        ProcessHandle process = ProcessHandle.of(pid)
                .orElseThrow(() -> new Problem(
                        "There is no process " + pid + " on this host.",
                        "Give the pid of the job or of one of its ranks, as `ps` shows it."));
        try {
            Files.newInputStream(Path.of("/proc/" + pid + "/maps")).close();
        } catch (AccessDeniedException e) {
            throw new Problem(
                    "Process " + pid + " belongs to " + process.info().user().orElse("another user")
                            + ", and only a job's own user or root can attach to it.",
                    "Run `warpline attach` as that user.");
        }
        TraceFolder trace = RunningRecordings.find(process)
                .orElseThrow(() -> new Problem("Process " + pid + " is not on standby.", HOW_TO_START));
        List<Path> captures = Recovery.captureFolders(trace).stream()
                .filter(RunningJob::isOffered)
                .toList();
        if (captures.isEmpty()) {
            throw new Problem(
                    "Process " + pid + " is not on standby: it is recorded in full, and " + trace.path()
                            + " can be read now.",
                    HOW_TO_START);
        }
        return new RunningJob(trace.path(), captures);
    }

    private static boolean isOffered(Path capture) {
        return Files.exists(capture.resolve(AttachRequest.OFFER));
    }

    public void record(long durationNs, Progress progress, Receiver receiver) throws IOException {
        List<AttachRequest> requests = new ArrayList<>();
        try {
            for (Path capture : captures) {
                AttachRequest request = AttachRequest.of(capture, durationNs);
                requests.add(request);
                // After Ctrl-C, the window then closes at once.
                request.file().toFile().deleteOnExit();
                Files.createFile(request.file());
            }
            await(requests, durationNs, progress);
            receiver.accept(requests.stream().map(AttachRequest::trace).toList());
        } catch (NoSuchFileException e) {
            if (captures.stream().allMatch(RunningJob::isOffered)) {
                throw e;
            }
            throw ended();
        } finally {
            for (AttachRequest request : requests) {
                Files.deleteIfExists(request.file());
            }
        }
    }

    private void await(List<AttachRequest> requests, long durationNs, Progress progress) throws IOException {
        long start = System.nanoTime();
        for (AttachRequest request : requests) {
            while (!Files.exists(request.trace())) {
                long waited = System.nanoTime() - start;
                if (!Files.exists(request.file())) {
                    throw ended();
                }
                if (Files.exists(request.failure())) {
                    throw new Problem(
                            "The job's recorder could not store the window: " + Files.readString(request.failure())
                                    + ".",
                            "Free some space in " + request.file().getParent() + ", and attach again.");
                }
                if (waited > durationNs + MAX_DELAY_NS) {
                    throw new Problem(
                            "The job's recorder does not answer.",
                            "If it is stopped, continue it. If it was killed, the job can't be attached to any more.");
                }
                progress.update("Recording", Math.min(1, (double) waited / (double) durationNs));
                LockSupport.parkNanos(POLL_NS);
            }
        }
    }

    private Problem ended() {
        return new Problem(
                "The job ended before the window did.",
                "What was traced until then is in its own trace, " + trace + ".");
    }
}
