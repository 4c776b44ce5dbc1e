package dev.warpline.record.watch;

import dev.warpline.analysis.Scope;
import dev.warpline.capture.Capture;
import dev.warpline.record.Job;
import dev.warpline.record.RecordOptions;
import dev.warpline.session.Session;
import dev.warpline.session.Traces;
import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.CommandLines;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Saves what a trigger caught as a trace of its own, inside the run's, and tells the user. Ranks with their own recorders
 * add to the same trace, and the first to find it whole tells of it.
 */
final class Incidents {
    private static final int MAX_OF_A_KIND = 100;
    private static final long WAIT_FOR_RANKS_NS = 5_000_000_000L;

    private final Capture capture;
    private final long recorders;
    private final Consumer<List<String>> alerts;
    private final Map<String, Integer> counts = new HashMap<>();
    private final List<Untold> untold = new ArrayList<>();

    private record Untold(String trigger, Path trace, long deadlineNs, Function<Scope, List<String>> describe) {}

    Incidents(Capture capture, @Nullable Job job, Consumer<List<String>> alerts) {
        this.capture = capture;
        this.alerts = alerts;
        recorders = job == null ? 1 : job.size() == Row.NULL ? Long.MAX_VALUE : job.size();
    }

    /** @param describe gives lines, of which the first can stand alone */
    void save(String trigger, long fromNs, Function<Scope, List<String>> describe) {
        int number = counts.merge(trigger, 1, Integer::sum);
        if (number > MAX_OF_A_KIND) {
            if (number == MAX_OF_A_KIND + 1) {
                tell(
                        trigger,
                        List.of("--trigger " + trigger + " has fired " + MAX_OF_A_KIND + " times, and saves no more."));
            }
            return;
        }
        Path trace = capture.trace().path().resolve("triggers").resolve(trigger + "-" + number + ".warpline");
        try {
            capture.saveExcerpt(trace, fromNs, trigger.equals(RecordOptions.STALL));
            untold.add(new Untold(trigger, trace, System.nanoTime() + WAIT_FOR_RANKS_NS, describe));
        } catch (IOException | RuntimeException e) {
            tellFailure(trigger, e);
        }
    }

    void poll(long nowNs) {
        for (Untold one : List.copyOf(untold)) {
            try {
                long saved = Folders.list(new TraceFolder(one.trace).partLists(), ".json")
                        .size();
                if (saved >= recorders || nowNs > one.deadlineNs) {
                    untold.remove(one);
                    describe(one);
                }
            } catch (IOException | RuntimeException e) {
                untold.remove(one);
                tellFailure(one.trigger, e);
            }
        }
    }

    private void describe(Untold one) throws IOException {
        Path alert = one.trace.resolve("alert.txt");
        if (alert.toFile().createNewFile()) {
            try (Session session = new Traces(Progress.NONE, _ -> {}).open(one.trace)) {
                List<String> lines = new ArrayList<>(one.describe.apply(session.scope(Scope.Filter.NONE)));
                lines.add("Its trace: " + CommandLines.quoteOne(one.trace));
                Files.write(alert, lines);
                tell(one.trigger, lines);
            }
        }
    }

    /** Whatever goes wrong here, the recording goes on. */
    private void tellFailure(String trigger, Exception failure) {
        String reason = failure instanceof IOException io ? Problem.reason(io) : String.valueOf(failure.getMessage());
        tell(trigger, List.of("--trigger " + trigger + " fired, but its trace could not be made or read: " + reason));
    }

    private void tell(String trigger, List<String> lines) {
        alerts.accept(lines);
        String brief = lines.size() > 1 ? lines.getFirst() + " " + lines.getLast() : lines.getFirst();
        capture.poll(sink -> sink.notice(Row.NULL, trigger.replace('-', '_'), brief));
    }
}
