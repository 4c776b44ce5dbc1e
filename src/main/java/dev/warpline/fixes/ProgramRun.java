package dev.warpline.fixes;

import dev.warpline.analysis.Figures;
import dev.warpline.fixes.Trial.Failed;
import dev.warpline.record.ChildStarter;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.Recording;
import dev.warpline.record.StepClock;
import dev.warpline.report.output.Text;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Processes;
import dev.warpline.system.Progress;
import dev.warpline.system.Signals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One run of the program, which is killed when it halts, hangs or overruns the budget. */
final class ProgramRun {
    private static final long POLL_NS = 20_000_000;

    private static final int MAX_QUOTE = 300;

    private static final Pattern EXCEPTION =
            Pattern.compile("^(\\[rank\\d+]: )?[\\w.]*(Error|Exception|Unsupported)\\b");
    private static final Pattern OUT_OF_MEMORY = Pattern.compile("(?i)out of memory|OutOfMemory|MemoryError|bad_alloc"
            + "|RESOURCE_EXHAUSTED|(can't|cannot) allocate memory|MEM_OBJECT_ALLOCATION_FAILURE");
    private static final Pattern PEAK_RESIDENT = Pattern.compile("VmHWM:\\s+(\\d+)");

    final StepClock clock;
    final long startNs = System.nanoTime();

    private final Path folder;
    private final ChildStarter starter;
    private volatile boolean isOver;
    private volatile @Nullable Failed cutShort;
    private volatile double peakResidentBytes = Double.NaN;
    private int status;

    /**
     * When to give up.
     *
     * @param patienceNs the longest that a step, or start-up, may take
     * @param longestNs the same for the whole run, so that one slow candidate leaves time for the others
     */
    record Limits(long deadlineNs, long patienceNs, long longestNs) {}

    ProgramRun(Path folder) throws IOException {
        this.folder = Files.createDirectory(folder);
        clock = new StepClock(folder.resolve("clock"));
        starter = new ChildStarter(folder.resolve("output"));
    }

    /** @param steer is called again and again while the program runs */
    TraceFolder run(List<String> command, RecordOptions options, Limits limits, Runnable steer) throws IOException {
        options.output = folder.resolve("run.warpline");
        clock.addTo(options);
        Thread watcher = Thread.ofPlatform().daemon().unstarted(() -> watch(limits, steer));
        try {
            Recording.Result result = Recording.run(starter, options, command, Progress.NONE, _ -> watcher.start());
            status = result.status();
            if (result.warning() != null) {
                throw new IOException("the trace in " + folder + " could not be finished");
            }
            return result.trace();
        } finally {
            isOver = true;
            kill();
        }
    }

    void kill() {
        starter.kill();
    }

    private void watch(Limits limits, Runnable steer) {
        long hits = 0;
        long movedNs = startNs;
        while (!isOver && cutShort == null && clock.state() == StepClock.State.RUNNING) {
            LockSupport.parkNanos(POLL_NS);
            steer.run();
            long now = System.nanoTime();
            long seen = clock.steps() > 0
                    ? clock.steps()
                    : clock.marks().stream().mapToLong(StepClock.Mark::hits).sum();
            movedNs = seen == hits ? movedNs : now;
            hits = seen;
            if (now - limits.deadlineNs > 0) {
                cutShort = new Failed(Verdict.OUT_OF_TIME, "The budget ran out" + place() + ".");
            } else if (now - movedNs > limits.patienceNs) {
                cutShort = new Failed(
                        Verdict.HUNG, "It stood still for " + Figures.time(limits.patienceNs) + place() + ".");
            } else if (now - startNs > limits.longestNs) {
                cutShort = new Failed(
                        Verdict.SLOWER,
                        "It was ended" + place() + ", having run for " + Figures.time(limits.longestNs) + ".");
            }
        }
        PEAK_RESIDENT
                .matcher(Processes.file(clock.pid(), "status"))
                .results()
                .forEach(peak -> peakResidentBytes = 1024.0 * Long.parseLong(peak.group(1)));
        kill();
    }

    private String place() {
        if (clock.steps() > 0) {
            return " after " + Figures.count(clock.steps(), "step");
        }
        return clock.marks().isEmpty() ? " before the first step" : "";
    }

    /** Of a program that ran to its own end. */
    long lengthNs() {
        return starter.lengthNs();
    }

    double peakResidentBytes() {
        return peakResidentBytes;
    }

    /** Whether the program got to its own end, and did not fail. */
    boolean ranToItsEnd() {
        return cutShort == null && status == 0;
    }

    /** Whether it stopped neither where it was told to nor at its own end. */
    boolean hasFailed() {
        return switch (clock.state()) {
            case HALTED -> false;
            case HALTED_EARLY -> clock.notes(clock.pid()).containsKey("raised");
            case RUNNING -> !ranToItsEnd();
        };
    }

    boolean wasCutShort() {
        return cutShort != null;
    }

    /** Why it did not get as far as it should have. */
    Failed failure() throws IOException {
        Failed known = cutShort;
        if (known != null) {
            return known;
        }
        List<String> lines = starter.lastLines();
        String last = lines.stream()
                .filter(EXCEPTION.asPredicate())
                .findFirst()
                .orElse(lines.isEmpty() ? "" : lines.getFirst());
        int signal = Signals.inStatus(status);
        String how = clock.state() == StepClock.State.HALTED_EARLY || status == 0
                ? "It ended"
                : signal > 0 ? "It was killed by " + Signals.name(signal) : "It failed with exit status " + status;
        return new Failed(
                OUT_OF_MEMORY.matcher(last).find() ? Verdict.OUT_OF_MEMORY : Verdict.FAILED,
                how
                        + (clock.steps() == 0 ? "" : place())
                        + (last.isEmpty() ? "." : ", and said: " + Text.cut(last, MAX_QUOTE)));
    }
}
