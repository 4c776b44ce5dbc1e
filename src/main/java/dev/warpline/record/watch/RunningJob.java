package dev.warpline.record.watch;

import dev.warpline.capture.Recovery;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/**
 * A job that can be attached to, as {@code warpline attach} sees it.
 *
 * @param trace the one that the job itself records into
 * @param captures the folder of each of its recorders on this host
 */
public record RunningJob(Path trace, List<Path> captures) {
    /** A capture folder, in a line of a process's memory map. */
    private static final Pattern MAPPED = Pattern.compile("(?m) (/.*/warpline-\\p{XDigit}{16})/[^/\\n]+$");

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
        Set<Path> mapped = capturesOf(process);
        List<Path> offered = mapped.stream().filter(RunningJob::isOffered).toList();
        if (offered.isEmpty()) {
            throw new Problem(
                    "Process " + pid + " is not on standby"
                            + (mapped.isEmpty() ? "." : ": Warpline traces all of it, and its trace can be read now."),
                    HOW_TO_START);
        }
        Set<String> traces = new TreeSet<>();
        for (Path capture : offered) {
            traces.add(Files.readString(capture.resolve(AttachRequest.OFFER)));
        }
        if (traces.size() > 1) {
            throw new Problem(
                    "Process " + pid + " has started several jobs, which record " + String.join(", ", traces) + ".",
                    "Give the pid of one of them.");
        }
        Path trace = Path.of(traces.iterator().next());
        Set<Path> all = new TreeSet<>(offered);
        for (Path capture : Recovery.captureFolders(new TraceFolder(trace))) {
            if (isOffered(capture)) {
                all.add(capture.toRealPath());
            }
        }
        return new RunningJob(trace, List.copyOf(all));
    }

    private static boolean isOffered(Path capture) {
        return Files.exists(capture.resolve(AttachRequest.OFFER));
    }

    private static Set<Path> capturesOf(ProcessHandle process) throws IOException {
        Set<Path> found = new TreeSet<>();
        try {
            addMapped(process, found);
        } catch (AccessDeniedException e) {
            throw new Problem(
                    "Process " + process.pid() + " belongs to "
                            + process.info().user().orElse("another user")
                            + ", and only a job's own user or root can attach to it.",
                    "Run `warpline attach` as that user.");
        }
        for (ProcessHandle child : process.descendants().toList()) {
            try {
                addMapped(child, found);
            } catch (IOException endedOrAnothers) {
                // It is no part of what this user can record.
            }
        }
        return found;
    }

    private static void addMapped(ProcessHandle process, Set<Path> found) throws IOException {
        String map =
                new String(Files.readAllBytes(Path.of("/proc/" + process.pid() + "/maps")), StandardCharsets.UTF_8);
        MAPPED.matcher(map).results().forEach(line -> found.add(Path.of(line.group(1))));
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
