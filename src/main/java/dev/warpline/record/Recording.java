package dev.warpline.record;

import dev.warpline.capture.Capture;
import dev.warpline.live.MetricsFile;
import dev.warpline.record.watch.Watch;
import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.system.Processes;
import dev.warpline.system.Progress;
import dev.warpline.trace.ProcessInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run of a program under the agent, from its start to a finished trace. */
public final class Recording {
    private static final long POLL_MILLISECONDS = 40;
    private static final long STRAGGLER_MILLISECONDS = 200;
    private static final int MAX_EXCEPTIONS = 16;
    private static final int MAX_EXCEPTION_BYTES = 1 << 18;
    private static final int NOT_FOUND = 2;
    private static final Pattern REMOTE_DISK = Pattern.compile("nfs.*|cifs|smb.*|lustre|gpfs|beegfs|ceph|fuse\\..*");

    /**
     * How a run ended.
     *
     * @param status the program's, or 128 + N after signal N
     * @param exceptions if it failed, the words of the uncaught exceptions of its Python processes
     * @param warning set where the trace could not be finished
     * @param metricsWarning set where the metrics file could not be kept up
     */
    public record Result(
            TraceFolder trace,
            long pid,
            int status,
            String exceptions,
            @Nullable String warning,
            @Nullable String metricsWarning) {}

    /** The program could not be started. A shell's statuses apply: 127 if it was not found, else 126. */
    public static final class NotStarted extends Problem {
        public final int status;

        NotStarted(String program, long errno) {
            super(
                    errno == NOT_FOUND
                            ? program + " is neither a program that was found nor one of Warpline's commands."
                            : program + " can't be run: "
                                    + (errno == 13 ? "permission denied." : "error " + errno + "."),
                    errno == NOT_FOUND
                            ? "Check its name and its #! line; write ./NAME for one in this folder. `warpline --help`"
                                    + " lists the commands."
                            : "Make it executable, or name its interpreter first, as in `warpline python train.py`.");
            status = errno == NOT_FOUND ? 127 : 126;
        }
    }

    private Recording() {}

    /** Hears of a run while it goes on. */
    @FunctionalInterface
    public interface Listener {
        void started(long pid);

        /** Called again and again for each running process that has called a GPU API. */
        default void usesGpu(ProcessInfo process) {}

        /** A trigger has something to tell. */
        default void alert(List<String> lines) {}
    }

    public static Result run(
            Starter launcher, RecordOptions options, List<String> command, Progress progress, Listener listener)
            throws IOException {
        if (options.metricsFile != null) {
            MetricsFile.checked(options.metricsFile);
        }
        OutputFolder output = OutputFolder.create(options, command);
        try (Capture capture = createCapture(options, command, output);
                DeviceSampler sampler = new DeviceSampler(DeviceSampler.NVML)) {
            capture.keepLast(options.keepLastNs);
            capture.onTraceRemoved(() -> output.keepSettings(output.remake(), options));
            if (options.deviceSamples) {
                capture.onDevice(sampler::watch);
            }
            AgentEnvironment environment;
            Starter.Event start;
            Runnable watch;
            try {
                watch = options.watchesSteps() ? new Watch(options, capture, listener::alert)::poll : () -> {};
                environment = new AgentEnvironment(launcher.environment, options, capture.folder(), launcher.pid);
                start = launcher.startOrFail(command, environment.changes());
            } catch (IOException | Problem e) {
                capture.discard();
                output.undo();
                throw e;
            }
            capture.programStarted(start.value(), start.timeNs());
            listener.started(start.value());
            output.keep();
            output.keepSettings(output.trace, options);
            MetricsProcess metrics = new MetricsProcess(options.metricsFile, output.trace);
            int status = follow(launcher, capture, sampler, watch, start.value(), listener);
            String exceptions = status == 0 ? "" : exceptions(capture.folder());
            String warning = null;
            try {
                capture.finish(progress, environment::addNotices);
            } catch (IOException e) {
                warning = whyUnfinished(capture, e);
            } catch (UncheckedIOException e) {
                warning = whyUnfinished(capture, Objects.requireNonNull(e.getCause()));
            }
            String metricsWarning = warning == null ? metrics.finish() : null;
            return new Result(capture.trace(), start.value(), status, exceptions, warning, metricsWarning);
        }
    }

    /** warpline_errors.py leaves these files. The first to fail often brings the others down. */
    private static String exceptions(Path capture) {
        try {
            return Folders.list(capture, ".exception").stream()
                    .sorted(Comparator.comparingLong(file -> file.toFile().lastModified()))
                    .limit(MAX_EXCEPTIONS)
                    .map(file -> Platform.peek(file, MAX_EXCEPTION_BYTES))
                    .collect(Collectors.joining());
        } catch (IOException removed) {
            return "";
        }
    }

    private static String whyUnfinished(Capture capture, IOException cause) {
        String fact = "The trace " + capture.trace().path() + " could not be finished: " + Problem.reason(cause) + ". ";
        if (!capture.canBeFinishedLater()) {
            capture.discard();
            return fact + "It or its capture folder was deleted during the run, so the rest is lost. Record again.";
        }
        return fact + "What is missing from it is kept in " + capture.folder() + ". "
                + Problem.remedy(cause, "Free some space, and see that the trace's folder is writable.")
                + " Then the next command that opens the trace will finish it.";
    }

    private static Capture createCapture(RecordOptions options, List<String> command, OutputFolder output)
            throws IOException {
        Path parent = captureParent(options);
        try {
            return Capture.create(output.trace, parent, command, options.isPartial(), options.captureLimitBytes);
        } catch (IOException e) {
            output.undo();
            throw RecorderUnavailable.unlessNamed(
                    options.captureFolder != null,
                    "The capture can't be made in " + parent,
                    "Name a writable folder on a local disk with --capture-dir.",
                    e);
        }
    }

    /** The folder for files that a running program maps. */
    public static Path captureParent(RecordOptions options) {
        return options.captureFolder != null ? options.captureFolder : localTemporaryFolder();
    }

    /** A mapped file on a network disk would stall the program's launches. */
    private static Path localTemporaryFolder() {
        try {
            Path chosen = Platform.temporaryFolder(System.getenv());
            return REMOTE_DISK.matcher(Files.getFileStore(chosen).type()).matches()
                    ? Platform.temporaryFolder()
                    : chosen;
        } catch (IOException | InvalidPathException e) {
            return Platform.temporaryFolder();
        }
    }

    /** Stores the capture until the program ends, and returns its status. */
    private static int follow(
            Starter launcher, Capture capture, DeviceSampler sampler, Runnable watch, long pid, Listener listener) {
        HostMemory host = new HostMemory(Path.of("/"));
        BlockingQueue<Starter.Event> ended = new ArrayBlockingQueue<>(1);
        Thread.ofPlatform().daemon().start(() -> ended.add(awaitEnd(launcher, pid)));
        try {
            Starter.Event end;
            while ((end = ended.poll(POLL_MILLISECONDS, TimeUnit.MILLISECONDS)) == null) {
                capture.poll(sink -> {
                    sampler.drainTo(sink);
                    host.poll(capture.processes(), sink);
                });
                capture.gpuUsers().forEach(listener::usesGpu);
                watch.run();
            }
            if (end.value() >= 0) {
                capture.programEnded((int) end.value(), end.signal(), end.wasInterrupted(), end.timeNs());
            }
            long status = end.value();
            // Ctrl-C ends a program's workers a moment after it.
            capture.poll(sink -> {
                sampler.drainTo(sink);
                host.finish(capture.processes(), pid, status, sink);
            });
            for (long waited = 0; waited < STRAGGLER_MILLISECONDS && capture.hasLiveProcesses(); waited += 10) {
                Thread.sleep(10);
            }
            return (int) status;
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Starter.Event awaitEnd(Starter launcher, long pid) {
        try {
            return launcher.awaitEvent();
        } catch (IOException e) {
            // The launcher was killed. The program runs on, and so does its recording.
            while (isRunning(pid)) {
                LockSupport.parkNanos(POLL_MILLISECONDS * 1_000_000);
            }
            return new Starter.Event(-1, 0);
        }
    }

    /** An orphan can stay a zombie for good, where nothing reaps it. */
    private static boolean isRunning(long pid) {
        String status = Processes.file(pid, "stat");
        return Platform.IS_WINDOWS ? Processes.exists(pid) : !status.isEmpty() && !status.matches("(?s).*\\) Z [^)]*");
    }
}
