package dev.warpline.fixes;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.advice.Candidate;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.fixes.Trial.Measured;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.Recording;
import dev.warpline.record.StepClock;
import dev.warpline.record.StepClock.Orders;
import dev.warpline.session.Session;
import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs the user's program: first traced, to find its steps, and then timed, with each set of changes. */
final class ProgramTrials implements Trials, AutoCloseable {
    private static final Duration MIN_PATIENCE = Duration.ofSeconds(20);
    /** A run has hung if it ends no step in so many times the whole of the first one. */
    private static final int PATIENCE_IN_RUNS = 3;

    private static final int PATIENCES_IN_BUDGET = 6;

    private final TryFixes.Request request;
    private final Consumer<String> progress;
    private final StepPlan plan;
    private final long deadlineNs;
    private final Path folder;
    private @Nullable ProgramRun current;
    private boolean isClosed;
    private @Nullable Survey survey;
    private long runNs;
    private long patienceNs;
    private int runs;

    /** What a traced run has shown. */
    record Survey(Orders orders, Facts facts) {}

    ProgramTrials(TryFixes.Request request, long deadlineNs, Consumer<String> progress) throws IOException {
        this.request = request;
        this.deadlineNs = deadlineNs;
        this.progress = progress;
        plan = new StepPlan(request.steps());
        folder = Files.createTempDirectory(Recording.captureParent(request.settings()), "warpline-fixes-");
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** The first recording, which all later runs go by. */
    Survey survey() throws IOException {
        progress.accept("Recording a few steps");
        ProgramRun run = newRun();
        survey = survey(run, List.of()).orElse(null);
        if (survey == null) {
            throw new Problem(
                    "The program showed no loop of " + StepPlan.MIN_STEPS + " steps or more. "
                            + run.failure().reason(),
                    run.wasCutShort()
                            ? "Give it a larger --budget."
                            : run.hasFailed()
                                    ? "See that it runs by itself, with no input."
                                    : "Steps are told by an optimizer, by calls of a model or a jitted function, or by launches of"
                                            + " kernels. Without those, --candidate-env times whole runs.");
        }
        runNs = System.nanoTime() - run.startNs;
        patienceNs = Math.max(
                Math.min(MIN_PATIENCE.toNanos(), request.budgetNs() / PATIENCES_IN_BUDGET), PATIENCE_IN_RUNS * runNs);
        debug(survey.facts);
        return survey;
    }

    private Optional<Survey> survey(ProgramRun run, List<Candidate> changes) throws IOException {
        StepClock clock = run.clock;
        AtomicBoolean isHalting = new AtomicBoolean();
        TraceFolder trace = run.run(request.command(), options(changes), limits(changes), () -> {
            if (!isHalting.get()) {
                plan.enough(clock.marks(), clock::notes).ifPresent(mark -> {
                    isHalting.set(true);
                    clock.give(Orders.haltAtNext(mark));
                });
            }
        });
        // A program that fails late can be timed up to there, but a change must not fail at all.
        if (changes.isEmpty() ? run.wasCutShort() : run.hasFailed()) {
            return Optional.empty();
        }
        try (Session session = new Session(trace)) {
            Scope scope = session.scope(Scope.Filter.NONE);
            Phases phases = Phases.of(scope);
            long fromNs = phases == null ? 0 : phases.steadyFromNs();
            // Only the user's own candidates can help a program that is no framework's and has no loop.
            boolean timesWholeRuns =
                    survey == null ? !request.own().isEmpty() : survey.orders.equals(StepPlan.WHOLE_RUN);
            Optional<Orders> whole = Optional.of(StepPlan.WHOLE_RUN).filter(_ -> timesWholeRuns && run.ranToItsEnd());
            return (survey != null && timesWholeRuns
                            ? whole
                            : plan.orders(clock.marks(), phases).or(() -> whole))
                    .map(orders -> new Survey(
                            orders,
                            Facts.of(scope, fromNs, clock.notes(orders.mark().pid()))
                                    .withWaits(scope)));
        }
    }

    @Override
    public Trial run(List<Candidate> changes) {
        progress.accept("Timing: " + Result.name(changes));
        try {
            Survey own = Objects.requireNonNull(survey);
            // Such a run traces no steps of its own, and a change may launch other kernels, or launch them more often.
            if (own.orders.stop() == own.orders.end() && !changes.isEmpty()) {
                ProgramRun run = newRun();
                own = survey(run, changes).orElse(null);
                if (own == null) {
                    return run.failure();
                }
            } else if (changes.size() == 1 && changes.getFirst().needsWarmCache()) {
                time(own, changes);
            }
            return own.orders.equals(StepPlan.WHOLE_RUN) ? timeWholeRuns(own, changes) : time(own, changes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Trial timeWholeRuns(Survey own, List<Candidate> changes) throws IOException {
        long startNs = System.nanoTime();
        long[] ends = new long[StepPlan.WHOLE_RUNS + 1];
        for (int count = 1; count < ends.length; count++) {
            ProgramRun run = newRun();
            runUntraced(run, own.orders, changes);
            if (!run.ranToItsEnd()) {
                return run.failure();
            }
            ends[count] = ends[count - 1] + run.lengthNs();
        }
        runNs = changes.isEmpty() ? System.nanoTime() - startNs : runNs;
        return new Measured(Timing.of(ends), 0, own.facts.with("peak_bytes", own.facts.get("device_peak_bytes")));
    }

    private TraceFolder runUntraced(ProgramRun run, Orders orders, List<Candidate> changes) throws IOException {
        run.clock.give(orders);
        RecordOptions options = options(changes);
        options.profileFromStart = false;
        options.sampleRate = 0;
        options.tensors = false;
        options.operators = false;
        return run.run(request.command(), options, limits(changes), () -> {});
    }

    private Trial time(Survey own, List<Candidate> changes) throws IOException {
        ProgramRun run = newRun();
        TraceFolder trace = runUntraced(run, own.orders, changes);
        if (run.clock.state() != StepClock.State.HALTED) {
            return run.failure();
        }
        Facts facts = own.facts;
        if (own.orders.stop() > own.orders.end()) {
            try (Session session = new Session(trace)) {
                facts = Facts.of(session.scope(Scope.Filter.NONE), 0, run.clock.notes(run.clock.pid()));
            }
        }
        if (Double.isNaN(facts.get("peak_bytes"))) {
            facts = facts.with(
                    "peak_bytes",
                    own.facts.get("kernels") > 0 ? own.facts.get("device_peak_bytes") : run.peakResidentBytes());
        }
        debug(facts);
        runNs = changes.isEmpty() ? System.nanoTime() - run.startNs : runNs;
        long[] times = run.clock.times();
        return new Measured(Timing.of(times), times[0] - run.startNs, facts);
    }

    private void debug(Facts facts) {
        if (System.getenv("WARPLINE_DEBUG") != null) {
            progress.accept("Facts: " + new TreeMap<>(facts.numbers()));
        }
    }

    private ProgramRun.Limits limits(List<Candidate> changes) {
        return survey == null || changes.stream().anyMatch(Candidate::isSlow)
                ? new ProgramRun.Limits(deadlineNs, Long.MAX_VALUE, Long.MAX_VALUE)
                : new ProgramRun.Limits(deadlineNs, patienceNs, 2 * patienceNs);
    }

    private RecordOptions options(List<Candidate> changes) {
        RecordOptions options = new RecordOptions();
        options.cupti = request.settings().cupti;
        options.captureFolder = folder;
        options.deviceSamples = false;
        options.unifiedMemory = false;
        options.variables.put("PYTHONHASHSEED", System.getenv().getOrDefault("PYTHONHASHSEED", "0"));
        options.variables.putAll(request.settings().variables);
        List<String> names = new ArrayList<>();
        for (Candidate change : changes) {
            options.variables.putAll(change.variables());
            names.addAll(change.variables().keySet());
        }
        options.keptVariables = names;
        options.variables.put("WARPLINE_FIXES_VARIABLES", String.join(" ", names));
        options.variables.put(
                "WARPLINE_FIXES_SWITCHES",
                changes.stream().map(Candidate::switches).collect(Collectors.joining(" ")));
        return options;
    }

    @Override
    public boolean hasTimeFor(int more) {
        return deadlineNs - System.nanoTime() > more * runNs;
    }

    Path folder() {
        return folder;
    }

    /** The last one's files go, since a trace may be large. */
    private synchronized ProgramRun newRun() throws IOException {
        Folders.delete(folder.resolve("run-" + runs));
        if (isClosed) {
            throw new IOException("interrupted");
        }
        current = new ProgramRun(folder.resolve("run-" + ++runs));
        return current;
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        if (current != null) {
            current.kill();
        }
        try {
            Folders.delete(folder);
        } catch (IOException | UncheckedIOException stillBeingWritten) {
            // What is left is in the folder for temporary files.
        }
    }
}
