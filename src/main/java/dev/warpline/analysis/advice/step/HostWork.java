package dev.warpline.analysis.advice.step;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.advice.Finding;
import dev.warpline.analysis.advice.Fix;
import dev.warpline.analysis.advice.Framework;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Rules on what keeps the loop's thread from launching. */
final class HostWork {
    /** A line that takes longer than this for each of its launches does work of its own. */
    private static final double MAX_DISPATCH_NS = 300_000;

    /** Results that are larger than this were fetched to be worked on, not to be logged. */
    private static final double FETCHED_BYTES = 16_384;

    private static final int MIN_LAUNCHES = 10;
    /** A last, shorter batch and an evaluation each bring one. */
    private static final int MIN_RECOMPILES = 3;
    /** A stack that launches this often in a step is in a loop over data, since each layer has stacks of its own. */
    static final int MANY_TURNS = 32;

    private static final Pattern READING =
            Pattern.compile("\\b(float|int|item|tolist|print|(np|numpy)\\.(as)?array|device_get|block_until_ready)\\(");

    private static final Finding.Kind[] SYMPTOMS = {
        Finding.Kind.LAUNCH_BOUND, Finding.Kind.WAIT_IN_LOOP, Finding.Kind.HOST_WORK, Finding.Kind.SMALL_BATCHES
    };

    private HostWork() {}

    static void check(Step step, Consumer<Proposal> out) {
        debugging(step, out);
        garbage(step, out);
        interpreterLock(step, out);
        threads(step, out);
        saving(step, out);
        unjitted(step, out);
        gloo(step, out);
        ElementLoop.check(step, out);
        if (step.launches > 0) {
            computing(step, out);
            launching(step, out);
            waitingOnJax(step, out);
        } else {
            recompiling(step, out);
        }
    }

    /** A cause that takes much of the step is why the host is slow. */
    private static Proposal asCause(Step step, Proposal proposal) {
        return proposal.savingNs > step.idleNs() / 3 ? proposal.explaining(SYMPTOMS) : proposal;
    }

    private static void debugging(Step step, Consumer<Proposal> out) {
        // Anomaly detection keeps a traceback for each operator, and checks each gradient.
        List<Activity> tracing =
                Step.select(step.main, one -> one.isInside("fx/traceback") && !one.isInside("_dynamo/"));
        boolean detects = step.isOn("torch_anomaly_detection") || Timed.total(tracing) > 0.03 * step.ns;
        List<Share> idle = step.shares(Cause.HOST);
        if (detects) {
            double saving = step.launches == 0
                    ? 2 * Timed.total(tracing)
                    : step.ns
                            - Math.max(
                                    0.8 * step.busyNs,
                                    Math.min(step.hostNs / 2, 1.5 * step.launches * Step.DISPATCH_NS));
            out.accept(new Proposal(
                            step,
                            Fix.STOP_DETECTING_ANOMALIES,
                            tracing.isEmpty() ? idle : tracing,
                            Math.min(saving, 0.9 * step.ns))
                    .explaining(SYMPTOMS)
                    .explaining(Finding.Kind.SMALL_COPIES, Finding.Kind.INPUT));
        } else if (step.isOn("jax_disable_jit")) {
            out.accept(new Proposal(step, Fix.ENABLE_JIT, idle, 0.9 * step.idleNs())
                    .rough()
                    .explaining(SYMPTOMS));
        } else if (step.isOn("jax_debug_nans")) {
            out.accept(new Proposal(step, Fix.STOP_CHECKING_NANS, idle, 0.8 * step.idleNs())
                    .rough()
                    .explaining(SYMPTOMS));
        }
    }

    private static void garbage(Step step, Consumer<Proposal> out) {
        double pausedNs = step.host.real("gc_ns") / (double) step.period.steps() / (double) step.period.processes();
        List<Activity> asking = Step.select(step.main, one -> one.source().contains("gc.collect("));
        pausedNs = Math.max(pausedNs, Timed.total(asking));
        // The mean step leaves out rare slow ones, and those are the ones with a collection.
        double wholeNs = step.isLoop() ? (double) step.period.span().length() / (double) step.period.steps() : step.ns;
        double saving = Math.min(pausedNs, wholeNs - step.busyNs);
        // With no loop, a program's set-up is what it collects after.
        if (step.isLoop() || saving > step.ns / 4) {
            out.accept(asCause(
                    step,
                    new Proposal(step, Fix.COLLECT_LESS, asking.isEmpty() ? step.shares(Cause.HOST) : asking, saving)
                            .outOf(wholeNs)
                            .with("time_ns", pausedNs)
                            .with("is_asked_for", !asking.isEmpty())));
        }
    }

    private static void interpreterLock(Step step, Consumer<Proposal> out) {
        List<Activity> waiting = Step.select(step.main, one -> one.state().equals("gil"));
        if (waiting.isEmpty()) {
            return;
        }
        long process = waiting.getFirst().process();
        List<Activity> holding = Step.select(
                step.activities,
                one -> one.process() == process
                        && !one.isMain()
                        && one.isReady()
                        && one.site().file() != null);
        // Autograd's thread waits for the lock too, while the loop's thread waits for that.
        List<Activity> all = Step.select(
                step.activities,
                one -> one.process() == process
                        && one.state().equals("gil")
                        && (one.isMain() || one.site().file() == null));
        double saving = Math.min(step.idleNs(), Math.min(Timed.total(all), Timed.total(holding)));
        out.accept(asCause(
                step,
                new Proposal(step, Fix.LEAVE_THE_GIL, holding, saving)
                        .with("waiting_ns", Timed.total(waiting))
                        .from(0.1)));
    }

    private static void threads(Step step, Consumer<Proposal> out) {
        double cores = (double) step.count("cores");
        List<Activity> ready = Step.select(step.activities, one -> one.isReady() && !one.isInside("_worker_loop"));
        double threads = (double) Timed.grouped(ready, Activity::thread).stream()
                .filter(thread -> Timed.total(thread) > step.ns / 20)
                .count();
        // In a pool far larger than the machine, threads sleep between their turns, so few of them seem ready.
        if (Timed.grouped(ready, Activity::thread).size() > 2 * cores) {
            threads = Math.max(threads, (double) step.count("torch_threads"));
        }
        List<Activity> queued = Step.select(ready, one -> one.state().equals("runnable"));
        if (cores > 0 && threads > 1.5 * cores + 1 && Timed.total(queued) > Timed.total(ready) / 5) {
            long processes = Timed.grouped(ready, Activity::process).stream()
                    .filter(process -> Timed.total(process) > step.ns / 5)
                    .count();
            // XLA sizes its own pools by the cores, and has no setting for them.
            if (step.framework == Framework.JAX && processes <= 1) {
                return;
            }
            double saving = step.idleNs() * 0.8 * (1 - cores / threads);
            out.accept(asCause(
                    step,
                    new Proposal(step, Fix.USE_FEWER_THREADS, queued, saving)
                            .at(Timed.line(
                                    Step.select(step.main, one -> one.state().matches("runnable|lock"))))
                            .with("threads", threads)
                            .with("cores", cores)
                            .with("value", Math.max(1, (long) cores / Math.max(1, processes)))
                            .rough()));
        }
    }

    /** A jitted function is called from C++, so JAX's own Python runs only to trace or to dispatch single operations. */
    private static void unjitted(Step step, Consumer<Proposal> out) {
        List<Activity> dispatching = Step.select(
                step.main,
                one -> one.isInside("jax/_src/")
                        && !one.isInside("device_put")
                        && !READING.matcher(one.source()).find());
        double time = Timed.total(dispatching);
        if (Timed.total(Step.select(dispatching, Activity::isReady)) > 0.3 * step.ns
                && step.recurs(Timed.line(dispatching))) {
            double saving = step.launches == 0 ? 0.8 * time : Math.min(time, step.idleNs());
            out.accept(new Proposal(step, Fix.JIT_STEP, dispatching, saving)
                    .from(0.3)
                    .explaining(SYMPTOMS));
        }
    }

    /** Collectives on the CPU have no kernels: the loop sleeps while Gloo's threads work. */
    private static void gloo(Step step, Consumer<Proposal> out) {
        List<Activity> waiting = Step.select(
                step.main,
                one -> one.state().equals("lock")
                        && (one.isInside("torch/distributed/")
                                || (step.launches == 0 && one.isInside("_engine_run_backward"))));
        double working = Timed.total(Step.select(step.activities, one -> one.communicates() && one.isReady()));
        if (working > Timed.total(waiting) / 4) {
            out.accept(new Proposal(
                            step, Fix.OVERLAP_COMMUNICATION, waiting, Math.min(step.idleNs(), Timed.total(waiting)))
                    .rough()
                    .from(0.15));
        }
    }

    /** The GPU's idle time on lines that do more than launch. */
    private static List<Share> computingLines(Step step) {
        Map<String, Double> launches = new HashMap<>();
        step.work.forEach(one -> launches.merge(String.valueOf(one.site().location()), one.count(), Double::sum));
        return Step.select(
                step.shares(Cause.HOST),
                share -> share.site().file() != null
                        && share.ns()
                                > MAX_DISPATCH_NS
                                        * launches.getOrDefault(share.site().location(), 0.0));
    }

    static double computingNs(Step step) {
        return Timed.total(computingLines(step));
    }

    /** With GPU work, the replay prices this. */
    private static void recompiling(Step step, Consumer<Proposal> out) {
        double time = step.host.real("recompiling_ns");
        if (step.period.facts().numberOrZero("recompiles") >= MIN_RECOMPILES) {
            out.accept(new Proposal(step, Fix.COMPILE_ONCE, step.compiling, time)
                    .outOf(step.ns + time)
                    .with("time_ns", time));
        }
    }

    /** JAX waits for a result on a lock, and not in a call that the replay could take away. */
    private static void waitingOnJax(Step step, Consumer<Proposal> out) {
        if (step.framework != Framework.JAX || !step.isLoop()) {
            return;
        }
        List<Activity> waiting = Step.select(
                step.main,
                one -> one.state().equals("lock")
                        && READING.matcher(one.source()).find());
        double saving = Math.min(Timed.total(waiting), step.ns - Math.max(step.busyNs, step.hostNs));
        out.accept(new Proposal(step, Fix.READ_RESULT_LATER, waiting, saving).from(0.1));
    }

    private static void saving(Step step, Consumer<Proposal> out) {
        List<Activity> saving = Step.select(step.main, one -> one.isInside("saving"));
        Proposal saves = new Proposal(
                        step, Fix.SAVE_LESS_OFTEN, saving, Math.min(step.idleNs(), 0.95 * Timed.total(saving)))
                .from(0.15)
                .explaining(SYMPTOMS)
                .explaining(Finding.Kind.INPUT, Finding.Kind.PAGEABLE, Finding.Kind.SMALL_COPIES);
        if (saves.matters() && step.recurs(Timed.line(saving))) {
            out.accept(saves);
        }
    }

    private static void computing(Step step, Consumer<Proposal> out) {
        List<Share> lines =
                Step.select(computingLines(step), line -> line.ns() > step.ns / 100 && step.recurs(line.site()));
        double time = Timed.total(lines);
        double fetched = step.bytes("DtoH");
        if (fetched > FETCHED_BYTES && time > step.time(Cause.COPIES)) {
            double fetching = Math.min(step.time(Cause.COPIES), Timed.total(step.copies("DtoH")));
            out.accept(new Proposal(step, Fix.COMPUTE_ON_DEVICE, lines, 0.95 * (time + fetching))
                    .with("bytes", fetched)
                    .from(0.2)
                    .explaining(Finding.Kind.WAIT_IN_LOOP, Finding.Kind.PAGEABLE));
        } else {
            out.accept(new Proposal(step, Fix.MOVE_WORK_OFF_LOOP, lines, 0.95 * time).from(0.4));
        }
    }

    /** Evidence on where a launch-bound step's launches come from, since each source has its own fix. */
    static Map<String, Object> whatLaunches(Step step) {
        double generating = Work.launches(step.work(one -> one.isInside("generation/utils")));
        // The loops of an optimizer and of cuDNN's recurrent layers are not the user's.
        double looping = Work.launches(step.work(one -> one.count() >= MANY_TURNS
                && !one.isInside("torch/optim/")
                && !one.operator().contains("_rnn")));
        return Map.of(
                "generates",
                generating > step.launches / 2,
                "loops",
                step.isLoop() && (looping > step.launches / 2 || step.launches < MIN_LAUNCHES));
    }

    /** For steps whose launches are too few, or too far apart, for the replay's rule. */
    private static void launching(Step step, Consumer<Proposal> out) {
        List<Work> kernels = step.work(one -> one.isKernel() && !one.row().flag("in_graph"));
        double count = Work.launches(kernels);
        double dispatchNs = step.time(Cause.HOST) + step.time(Cause.LAUNCH) - computingNs(step);
        if (step.framework.dispatches() && count >= MIN_LAUNCHES && dispatchNs < MAX_DISPATCH_NS * count) {
            out.accept(new Proposal(step, Fix.LAUNCH_TOGETHER, kernels, 0.9 * dispatchNs)
                    .with("count", count)
                    .with("host_ns", (dispatchNs + Timed.total(kernels)) / count)
                    .with("kernel_ns", Timed.total(kernels) / count)
                    .from(0.4));
        }
    }
}
