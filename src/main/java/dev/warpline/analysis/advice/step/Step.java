package dev.warpline.analysis.advice.step;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.advice.Framework;
import dev.warpline.analysis.graph.Catalog;
import dev.warpline.analysis.graph.Site;
import dev.warpline.analysis.graph.Sites;
import dev.warpline.analysis.operators.Kind;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.store.Values;
import dev.warpline.system.Background;
import dev.warpline.trace.Row;
import dev.warpline.trace.Setting;
import dev.warpline.trace.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The facts of the mean step, and how long it would take with less work for the GPU or the host. */
final class Step {
    /** The least that a framework takes to launch a kernel. */
    static final double DISPATCH_NS = 10_000;

    /** A GPU that is this busy has a host that is ahead of it, even if the trace shows no wait. */
    private static final double SATURATED = 0.9;

    private static final int MIN_KERNELS_BETWEEN = 5;

    final Period period;
    final Framework framework;
    final Sites sites;
    final List<Share> shares;
    final List<Work> work;
    /** Without start-up and compiling, whose stacks and threads would pass for the program's own. */
    final List<Activity> activities;
    /** The main threads' start-up and compiling. */
    final List<Activity> compiling;

    /** The row of host.sql. */
    final Values host;

    /** The thread that runs the loop. */
    final List<Activity> main;

    /** Its length. That of a run with no loop leaves out start-up and compiling. */
    final double ns;

    final double busyNs;
    final double launches;

    /** The time in which the host does not wait for the GPU. */
    final double hostNs;

    private final Database database;
    private final Map<String, String> settings = new HashMap<>();

    Step(Scope scope) {
        database = scope.database();
        Catalog catalog = scope.context().graphs().catalog;
        Period read = Period.of(scope);
        period = read;
        framework = Framework.of(catalog);
        sites = catalog.sites;
        // Every recording waits for these.
        try (Background background = new Background()) {
            Supplier<List<Work>> launched = background.start(() -> Work.read(database, read, catalog.sites));
            Supplier<List<Activity>> sampled = background.start(() -> Activity.read(database, read, catalog.sites));
            shares = Share.read(database, period);
            host = database.row(period.query("host"));
            work = launched.get();
            activities = select(sampled.get(), one -> !one.startsUp());
            compiling = select(sampled.get(), one -> one.startsUp() && one.isMain());
        }
        database.forEach(
                "SELECT name, max(value) FROM settings GROUP BY name",
                row -> settings.put(row.textOrEmpty(1), row.textOrEmpty(2)));
        main = mainThread();
        Phases loop = period.loop();
        ns = loop != null
                ? (double) loop.stepNs()
                : (double) period.span().length() - Timed.total(select(shares, share -> !counts(share.cause())));
        busyNs = time(Cause.KERNELS) + time(Cause.COPIES);
        launches = Work.launches(work);
        hostNs = hostTime();
    }

    /** Of a run with no loop, start-up does not count, nor what went unrecorded before and after its calls. */
    boolean counts(@Nullable Cause cause) {
        return isLoop()
                || (cause != Cause.COMPILE
                        && cause != Cause.NOT_TRACED
                        && (cause != Cause.UNKNOWN || host.real("calls") == 0));
    }

    /** Those in a direction such as {@code DtoH}. */
    List<Work> copies(String direction) {
        return work(one -> direction.equals(one.row().text("direction")));
    }

    double bytes(String direction) {
        return copies(direction).stream().mapToDouble(Work::bytes).sum();
    }

    /** Whether the loop's thread keeps coming back to the line between kernels, or between other lines. Set-up does not. */
    boolean recurs(Site line) {
        List<Activity> there = select(main, one -> one.site().isAt(line));
        if (isLoop() || there.isEmpty()) {
            return isLoop();
        }
        Span span = Activity.spanOf(there);
        if (launches == 0) {
            return (double) span.length() > (1 + Proposal.MIN_SHARE) * Timed.total(there);
        }
        String between = Sql.between("start_ns", span.start(), span.end());
        return database.number("SELECT count(*) FROM gpu_ops WHERE kind = 'kernel' AND " + between)
                >= MIN_KERNELS_BETWEEN;
    }

    private List<Activity> mainThread() {
        long launching = host.number("process");
        List<Activity> ready =
                select(activities, one -> one.isMain() && one.isReady() && !one.isInside("_worker_loop"));
        long process = launching != Row.NULL || ready.isEmpty()
                ? launching
                : Timed.heaviest(ready, Activity::process).getFirst().process();
        return select(activities, one -> one.isMain() && one.process() == process);
    }

    private double hostTime() {
        double parts = (double) period.steps() * (double) period.processes();
        double waits = host.real("waits_ns") / parts;
        if (framework == Framework.JAX) {
            // It waits on a lock, which another thread releases.
            waits = Math.max(waits, Timed.total(select(main, one -> one.state().equals("lock"))));
        }
        waits = Math.min(waits, busyNs);
        if (busyNs > SATURATED * ns && waits < (1 - SATURATED) * ns) {
            return Math.min(ns, ns - busyNs + launches * DISPATCH_NS);
        }
        double profiling = 0;
        if (settings.containsKey(Setting.RECORDER)) {
            // Under a framework, recording a call takes about as long as a launch. A host that never waits is the
            // limit.
            profiling = Math.min(host.real("launch_ns") * host.real("calls") / parts, 2 * waits);
        } else if (framework == Framework.PYTORCH) {
            // PyTorch's profiler slows each launch so much that the host seems never to be ahead.
            profiling = Math.min(4 * launches * DISPATCH_NS, (ns - waits) / 2);
        }
        return Math.max(ns - busyNs, ns - waits - profiling);
    }

    static <T> List<T> select(List<T> rows, Predicate<T> wanted) {
        return rows.stream().filter(wanted).toList();
    }

    List<Work> work(Predicate<Work> wanted) {
        return select(work, wanted);
    }

    List<Share> shares(Cause cause) {
        return select(shares, share -> share.cause() == cause);
    }

    double time(Cause cause) {
        return Timed.total(shares(cause));
    }

    /** Whether counters tell how well the kernel's accesses to memory coalesce. */
    boolean hasMeasuredAccesses(String kernel) {
        return database.stores(Table.KERNEL_PROFILES)
                && database.number("SELECT count(ideal_sectors) FROM kernel_counters WHERE name = " + Sql.text(kernel))
                        > 0;
    }

    double idleNs() {
        return Math.max(0, ns - busyNs);
    }

    boolean isLoop() {
        return period.loop() != null;
    }

    boolean isOn(String setting) {
        return "true".equals(settings.get(setting));
    }

    boolean isOff(String setting) {
        return "false".equals(settings.get(setting));
    }

    /** 0 where it is unknown. */
    long count(String setting) {
        String value = settings.getOrDefault(setting, "");
        return value.matches("\\d{1,9}") ? Long.parseLong(value) : 0;
    }

    /** The time of collectives that no other kernel hides. */
    double exposedNs() {
        double talking = Timed.total(work(one -> one.kind() == Kind.COMMUNICATION));
        return Math.min(time(Cause.KERNELS), talking * period.facts().real("exposed"));
    }

    /**
     * What a step would save if the GPU and the host had that much less to do. The slower of the two sets the pace, and
     * the same share of the other's time as now is not hidden behind it.
     */
    double saving(double gpuGainNs, double hostGainNs) {
        double shorter = Math.min(busyNs, hostNs);
        double serial = shorter <= 0 ? 1 : Math.clamp((ns - Math.max(busyNs, hostNs)) / shorter, 0, 1);
        // Kernels that run side by side add up to more than the time that they fill.
        double filled = Math.min(1, busyNs / Math.max(1, Timed.total(work)));
        double gpu = Math.max(0, busyNs - gpuGainNs * filled);
        double cpu = Math.max(0, hostNs - hostGainNs);
        return Math.max(0, ns - Math.max(gpu, cpu) - serial * Math.min(gpu, cpu));
    }
}
