package dev.warpline.session;

import dev.warpline.capture.RecorderFile;
import dev.warpline.capture.Recovery;
import dev.warpline.store.PartInventory;
import dev.warpline.store.Preview;
import dev.warpline.store.Snapshot;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Platform;
import dev.warpline.system.Progress;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Takes one {@link Snapshot} after another of a trace that is being recorded. It only reads files, from any host. */
public final class Follower {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    /** Twice the longest time between a recorder's commits. */
    private static final Duration ABANDONED = Duration.ofMinutes(10);

    private static final Duration ANSWER_POLL = Duration.ofMillis(50);
    private static final Duration END_POLL = Duration.ofMillis(250);

    private final TraceFolder trace;
    private final @Nullable String host;
    private final @Nullable Duration reach;
    private Set<String> recorders = Set.of();
    private Status status = Status.RECORDING;
    private long sinceMillis;

    /** How the recording stood at the last snapshot. */
    public enum Status {
        RECORDING,
        /** A recorder gave no preview, so the snapshot has only what it has stored. */
        SILENT,
        ENDED
    }

    private Follower(TraceFolder trace, @Nullable String host, @Nullable Duration reach) {
        this.trace = trace;
        this.host = host;
        this.reach = reach;
    }

    public static Follower ofAll(TraceFolder trace) {
        return new Follower(trace, null, null);
    }

    /** For the last events of one host, since hosts' clocks differ: this one, if it takes part. */
    public static Follower ofRecent(TraceFolder trace, Duration reach) throws IOException {
        TreeSet<String> hosts =
                new TreeSet<>(RecorderFile.hostsOfUnfinished(trace).values());
        return new Follower(
                trace, hosts.contains(Platform.hostName()) ? Platform.hostName() : hosts.pollFirst(), reach);
    }

    /** Null for all. */
    public @Nullable String host() {
        return host;
    }

    public Status status() {
        return status;
    }

    public Snapshot next() throws IOException {
        Map<String, String> hosts = new HashMap<>(RecorderFile.hostsOfUnfinished(trace));
        hosts.values().removeIf(other -> host != null && !other.equals(host));
        recorders = hosts.keySet();
        Set<String> answered = askForPreviews();
        if (!answered.containsAll(stillRecording())) {
            // It may have been killed.
            Recovery.finish(trace, Progress.NONE);
        }
        Set<String> running = stillRecording();
        if (running.isEmpty() || (answered.isEmpty() && isAbandoned())) {
            status = Status.ENDED;
        } else {
            status = answered.containsAll(running) ? Status.RECORDING : Status.SILENT;
        }
        if (reach != null && status == Status.RECORDING) {
            // By the disk's clock, which stamps the parts too.
            sinceMillis = Math.max(sinceMillis, stampOf(running.iterator().next()) - reach.toMillis());
        }
        return new Snapshot(trace, answered, sinceMillis);
    }

    /** This process's so far. */
    public static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }

    /** How long to rest, so that the work since {@link #cpuTime} was read takes at most this share of a core. */
    public static Duration pauseAfter(Duration cpuBefore, double share, Duration least) {
        return Duration.ofNanos(
                Math.max(least.toNanos(), (long) (cpuTime().minus(cpuBefore).toNanos() / share)));
    }

    /** Waits this long, or until the recording ends. */
    public void await(Duration time, Runnable meanwhile) {
        long until = System.nanoTime() + time.toNanos();
        while (System.nanoTime() < until && !stillRecording().isEmpty()) {
            LockSupport.parkNanos(END_POLL.toNanos());
            meanwhile.run();
        }
    }

    private Set<String> askForPreviews() {
        Map<String, Long> asked = new HashMap<>();
        for (String recorder : recorders) {
            try {
                long before = stampOf(recorder);
                Preview.request(trace, recorder).toFile().createNewFile();
                asked.put(recorder, before);
            } catch (IOException readOnly) {
                // Its parts will have to do.
            }
        }
        Set<String> answered = new HashSet<>();
        for (long until = System.nanoTime() + PATIENCE.toNanos(); !asked.isEmpty() && System.nanoTime() < until; ) {
            LockSupport.parkNanos(ANSWER_POLL.toNanos());
            for (Map.Entry<String, Long> one : Map.copyOf(asked).entrySet()) {
                String recorder = one.getKey();
                if (!RecorderFile.isUnfinished(trace, recorder)) {
                    Preview.request(trace, recorder).toFile().delete();
                    asked.remove(recorder);
                } else if (stampOf(recorder) != one.getValue()) {
                    answered.add(recorder);
                    asked.remove(recorder);
                }
            }
        }
        return answered;
    }

    private long stampOf(String recorder) {
        return Preview.file(trace, recorder).toFile().lastModified();
    }

    private Set<String> stillRecording() {
        Set<String> running = new HashSet<>(recorders);
        running.removeIf(recorder -> !RecorderFile.isUnfinished(trace, recorder));
        return running;
    }

    /** As when its host went down. */
    private boolean isAbandoned() {
        long due = System.currentTimeMillis() - ABANDONED.toMillis();
        return trace.path().toFile().lastModified() < due
                && PartInventory.of(trace).allParts().stream()
                        .allMatch(part -> part.toFile().lastModified() < due);
    }
}
