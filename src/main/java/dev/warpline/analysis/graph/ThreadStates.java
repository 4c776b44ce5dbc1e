package dev.warpline.analysis.graph;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Chunks;
import dev.warpline.analysis.Span;
import dev.warpline.store.Database;
import dev.warpline.trace.Row;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The samples and ranges of a chunk that tell what its threads were doing. */
final class ThreadStates {
    private static final Intervals NONE = new Intervals();
    private static final BitSet NOBODY = new BitSet();
    private static final Cause[] STATES = {Cause.HOST, Cause.INPUT, Cause.BLOCKED, Cause.RUNNABLE, Cause.WAIT};

    /** A thread is looked at a little after its sample's time, by when it may be in its next call. */
    private static final long MAX_LATENESS_NS = 5_000_000;

    static final String SAMPLES = """
            SELECT process, thread, time_ns, coalesce(weight_ns, 0), stack_id,
                   (CASE WHEN state IN ('io', 'sleep') THEN 1 WHEN state IN ('lock', 'gil', 'child') THEN 2
                         WHEN state = 'runnable' THEN 3 WHEN state = 'gpu' THEN 4 ELSE 0 END)::BIGINT
            FROM samples WHERE time_ns IS NOT NULL ORDER BY time_ns, process, thread""";

    /** The last column is 0 for loading input, 1 for starting up, 2 for compiling, and 3 where only samples show that. */
    static final String RANGES = """
            SELECT process, thread, start_ns, end_ns,
                   (CASE WHEN source <> 'compile' THEN 0 WHEN domain IN ('import', 'context') THEN 1 ELSE 2 END)::BIGINT
            FROM ranges WHERE end_ns > start_ns
                 AND (source = 'compile' OR name LIKE 'enumerate(DataLoader)%' OR name = 'IteratorGetNext')
            UNION ALL SELECT process, thread, start_ns, end_ns, 3 FROM sampled_compiles
            ORDER BY start_ns""";

    private final Graph graph;
    private final Catalog catalog;
    private final Database database;
    private final Numbering callers = new Numbering();
    private final Samples[] byCaller;
    /**
     * By process, the callers that make calls on its main thread's behalf, as JAX's pool makes its copies. They have the
     * main thread's samples, since their own show only a wait for its next request.
     */
    private final Map<Long, BitSet> helpers = new HashMap<>();

    private final Map<Long, Samples> mainThreads = new HashMap<>();

    /** When any thread of the program's ran or was ready to. Drivers' threads spin whatever the program does. */
    private final Samples anyReady = new Samples();

    private final Intervals[] loading;
    private final Map<Long, Intervals> loadingByProcess = new HashMap<>();
    private final Long2ObjectOpenHashMap<Intervals> startingUp = new Long2ObjectOpenHashMap<>();
    private final Map<Long, Intervals> compiling = new HashMap<>();
    private final Map<Long, Intervals> marked = new ConcurrentHashMap<>();

    ThreadStates(Graph graph, Catalog catalog, Database database, Batch batch, Span cuts) {
        this.graph = graph;
        this.catalog = catalog;
        this.database = database;
        graph.calls.callers.forEach(caller -> callers.number(Numbering.pair(caller.process(), caller.thread())));
        byCaller = new Samples[graph.calls.callers.size()];
        loading = new Intervals[byCaller.length];
        Arrays.setAll(byCaller, _ -> new Samples());
        Arrays.setAll(loading, _ -> new Intervals());
        findHelpers();
        BitSet calling = linesOfCallsAlone();
        long until = Chunks.samplesUntil(cuts);
        batch.samples.forEach(row -> {
            if (row[2] >= cuts.start() && row[2] < until) {
                addSample(row, calling);
            }
        });
        catalog.stateRanges().forEach(row -> {
            if (row[4] == 3 || (row[2] < cuts.end() && row[3] >= cuts.start())) {
                addRange(row);
            }
        });
    }

    /** They call from no line of the user's, in a process whose main thread does. */
    private void findHelpers() {
        BitSet withLines = new BitSet();
        for (int call = 0; call < graph.calls.count; call++) {
            if (graph.calls.site[call] != 0) {
                withLines.set(graph.calls.caller[call]);
            }
        }
        List<Calls.Caller> all = graph.calls.callers;
        withLines.stream()
                .mapToObj(all::get)
                .filter(one -> catalog.isMainThread(one.process(), one.thread()))
                .forEach(main -> helpers.put(main.process(), new BitSet()));
        for (int caller = withLines.nextClearBit(0); caller < all.size(); caller = withLines.nextClearBit(caller + 1)) {
            helpers.getOrDefault(all.get(caller).process(), new BitSet()).set(caller);
        }
    }

    private void addSample(long[] row, BitSet calling) {
        long process = row[0];
        long time = row[2];
        int site = graph.sites.ofStack(row[4]);
        Cause state = STATES[(int) row[5]];
        Cause cause = state != Cause.WAIT && graph.sites.loadsInput(row[4]) ? Cause.INPUT : state;
        boolean isReady = state == Cause.HOST || state == Cause.RUNNABLE;
        boolean isMain = catalog.isMainThread(process, row[1]);
        int caller = callers.find(Numbering.pair(process, row[1]));
        BitSet helping = helpers.getOrDefault(process, NOBODY);
        if (caller >= 0 && helping.get(caller)) {
            if (isReady) {
                byCaller[caller].unblock(time, cause);
            }
        } else if (caller >= 0
                && state != Cause.WAIT
                && !(isReady && calling.get(site) && callsSoon(caller, site, time))) {
            byCaller[caller].add(time, row[3], cause, site);
            if (isMain) {
                helping.stream().forEach(helper -> byCaller[helper].add(time, row[3], cause, site));
            }
        }
        if (isMain) {
            mainThreads.computeIfAbsent(process, _ -> new Samples()).add(time, row[3], cause, site);
        }
        // A launcher, such as torchrun, sleeps or reads while its children work.
        if (isMain && process == catalog.firstProcess && (state != Cause.INPUT || graph.sites.loadsInput(row[4]))) {
            mainThreads.computeIfAbsent(Catalog.ANY_PROCESS, _ -> new Samples()).add(time, row[3], cause, site);
        }
        if (isReady && (isMain || graph.sites.isProgram(row[4]))) {
            anyReady.add(time, row[3], cause, site);
        }
    }

    private boolean callsSoon(int caller, int site, long time) {
        Calls calls = graph.calls;
        for (int call = Order.firstAbove(one -> calls.start[one], 0, calls.count, time);
                call < calls.count && calls.start[call] - time < MAX_LATENESS_NS;
                call++) {
            if (calls.caller[call] == caller && calls.site[call] == site) {
                return true;
            }
        }
        return false;
    }

    /** Lines that wait, and compiled lines that call the GPU, as a rule do next to nothing else. */
    private BitSet linesOfCallsAlone() {
        BitSet lines = new BitSet();
        for (int call = 0; call < graph.calls.count; call++) {
            int site = graph.calls.site[call];
            if (site != 0 && (graph.sites.isCompiled(site) || graph.isBlocked(call))) {
                lines.set(site);
            }
        }
        return lines;
    }

    private void addRange(long[] row) {
        int caller = callers.find(Numbering.pair(row[0], row[1]));
        if (caller >= 0 && row[4] == 0) {
            loading[caller].add(row[2], row[3]);
            loadingByProcess.computeIfAbsent(row[0], _ -> new Intervals()).add(row[2], row[3]);
        }
        if (row[4] >= 1) {
            startingUp.computeIfAbsent(row[0], _ -> new Intervals()).add(row[2], row[3]);
            startingUp
                    .computeIfAbsent(Catalog.ANY_PROCESS, _ -> new Intervals())
                    .add(row[2], row[3]);
        }
        if (row[4] >= 2) {
            compiling.computeIfAbsent(row[0], _ -> new Intervals()).add(row[2], row[3]);
        }
    }

    boolean hasSamples() {
        return Arrays.stream(byCaller).anyMatch(samples -> !samples.isEmpty());
    }

    Samples ofCaller(int caller) {
        return byCaller[caller];
    }

    /** When a range says that it was in a data loader. */
    Intervals loading(int caller) {
        return loading[caller];
    }

    Intervals startingUp(long process) {
        return startingUp.getOrDefault(process, NONE);
    }

    boolean hasCompiling() {
        return !compiling.isEmpty();
    }

    Intervals compiling(long process) {
        return compiling.getOrDefault(process, NONE);
    }

    /** Splits time that lies between no two calls: by the main thread, or by those that work while it is blocked. */
    void splitProcess(long process, long from, long to, Cause.Visitor visitor) {
        Samples.Holes unsampled = (start, end) -> splitByRanges(process, start, end, visitor);
        Samples.Holes byFirstProcess = (start, end) -> splitMain(catalog.firstProcess, start, end, visitor, unsampled);
        splitMain(process, from, to, visitor, (start, end) -> anyReady.split(start, end, visitor, byFirstProcess));
    }

    private void splitMain(long process, long from, long to, Cause.Visitor visitor, Samples.Holes holes) {
        mainThreads
                .getOrDefault(process, new Samples())
                .split(
                        from,
                        to,
                        (start, end, cause, site) -> {
                            if (cause == Cause.BLOCKED) {
                                anyReady.split(
                                        start, end, visitor, (first, last) -> visitor.accept(first, last, cause, site));
                            } else {
                                visitor.accept(start, end, cause, site);
                            }
                        },
                        holes);
    }

    private void splitByRanges(long process, long from, long to, Cause.Visitor visitor) {
        Intervals inLoader = loadingByProcess.getOrDefault(process, NONE);
        marked.computeIfAbsent(process, this::readMarked).split(from, to, (start, end, isMarked) -> {
            if (isMarked) {
                inLoader.split(
                        start,
                        end,
                        (first, last, loads) -> visitor.accept(first, last, loads ? Cause.INPUT : Cause.HOST, 0));
            } else {
                visitor.accept(start, end, Cause.UNKNOWN, 0);
            }
        });
    }

    /** When the process was in a range, or between its first call and its last. */
    private Intervals readMarked(long process) {
        Span calling = catalog.callingTime(process);
        Intervals known = new Intervals();
        database.scan(
                "SELECT start_ns, end_ns FROM ranges WHERE source NOT IN ('recording', 'os') AND end_ns > start_ns"
                        + (process == Catalog.ANY_PROCESS
                                ? ""
                                : " AND coalesce(process, " + Row.NULL + ") = " + process)
                        + " AND (start_ns < " + calling.start() + " OR end_ns > " + calling.end()
                        + ") UNION ALL SELECT ("
                        + calling.start() + ")::BIGINT, (" + calling.end() + ")::BIGINT ORDER BY 1",
                row -> known.add(row[0], row[1]));
        return known;
    }
}
