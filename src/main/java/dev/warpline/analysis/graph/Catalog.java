package dev.warpline.analysis.graph;

import dev.warpline.analysis.Sampling;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Operations.Gpu;
import dev.warpline.analysis.graph.Operations.Stream;
import dev.warpline.store.Columns;
import dev.warpline.store.Database;
import dev.warpline.store.Values;
import dev.warpline.system.Background;
import dev.warpline.trace.CallRole;
import dev.warpline.trace.GpuApi;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;

/** The trace's function names, threads, kernel names, streams and lines. All of its graphs number them alike. */
public final class Catalog {
    public static final long ANY_PROCESS = Long.MAX_VALUE;

    /** The row of the process that Warpline started. A shell that becomes the program by exec leaves two. */
    public static final String FIRST_PROCESS = """
            FROM processes WHERE pid IS NOT DISTINCT FROM (SELECT arg_min(pid, (coalesce(start_ns, 0), pid)) FROM processes)
            ORDER BY start_ns DESC LIMIT 1""";

    // A row's kind travels as one number, since each cell costs time to read.
    public static final String CALL_KIND = "(hash(hash(name), waits, process, thread) >> 1)::BIGINT";
    public static final String OP_KIND =
            "(hash(hash(name), hash(kind), hash(direction), hash(src_memory), hash(dst_memory), process, device, stream) >> 1)::BIGINT";

    public final Sites sites;
    public final Sampling sampling;
    /** Their names alone. */
    public final List<String> settings;

    public final List<Calls.Function> functions = new ArrayList<>();
    public final List<Calls.Caller> callers = new ArrayList<>();
    public final List<Operations.Type> types = new ArrayList<>();
    public final List<Stream> streams = new ArrayList<>();
    public final List<Gpu> gpus = new ArrayList<>();

    final Numbering callKinds = new Numbering();
    final IntArrayList functionOfKind = new IntArrayList();
    final IntArrayList callerOfKind = new IntArrayList();
    final Numbering opKinds = new Numbering();
    final IntArrayList typeOfKind = new IntArrayList();
    final IntArrayList streamOfKind = new IntArrayList();

    /** Work that never finished, and when it may have been running. */
    record Unfinished(int gpu, Span span, int site) {}

    final List<Unfinished> unfinished = new ArrayList<>();

    final long firstProcess;

    private final Map<Long, Intervals> untraced = new HashMap<>();
    private final Database database;
    private final Map<String, Long> facts = new ConcurrentHashMap<>();
    private final Map<Long, Long> pids = new HashMap<>();
    private final Map<Long, Span> callingTimes = new HashMap<>();
    /** By process, when its last operation ended. */
    private final Map<Long, Long> workEnds = new TreeMap<>();

    private @Nullable Columns stateRanges;

    /** Numbers things by their place in a list, to which it adds new ones. */
    private record Places<T>(List<T> list, Map<Object, Integer> byKey) {
        Places(List<T> list) {
            this(list, new HashMap<>());
        }

        int of(Object key, T thing) {
            return byKey.computeIfAbsent(key, _ -> {
                list.add(thing);
                return list.size() - 1;
            });
        }
    }

    Catalog(Database database, Sampling sampling) {
        this.database = database;
        this.sampling = sampling;
        if (database.stores(Table.TRACING_SPANS)) {
            database.scan("SELECT process, start_ns, end_ns FROM untraced_time ORDER BY start_ns", row -> {
                for (long process : List.of(row[0], ANY_PROCESS)) {
                    untraced.computeIfAbsent(process, _ -> new Intervals()).add(row[1], row[2]);
                }
            });
        }
        try (Background background = new Background()) {
            Supplier<Sites> lines = background.start(() -> Sites.of(database));
            Supplier<List<Values>> hung =
                    background.start(() -> database.list("FROM unfinished_work ORDER BY start_ns", Values::copy));
            readCalls(database);
            settings = database.list("SELECT DISTINCT name FROM settings", row -> row.textOrEmpty(1));
            sites = lines.get();
            readOperations(database, hung);
        }
        database.forEach("SELECT process, pid FROM processes", row -> pids.put(row.number(1), row.number(2)));
        firstProcess = database.number("SELECT process " + FIRST_PROCESS);
    }

    /** A query of the whole trace that every chunk asks. It runs once. */
    public long fact(String sql) {
        return facts.computeIfAbsent(sql, database::number);
    }

    /** The few that tell what a thread was doing, in the whole trace. */
    synchronized Columns stateRanges() {
        stateRanges = stateRanges != null ? stateRanges : database.read(ThreadStates.RANGES, new Columns());
        return stateRanges;
    }

    boolean hasUntracedTime() {
        return !untraced.isEmpty();
    }

    /** Where the first untraced time between two moments begins, or else the later moment. */
    public long tracedUntil(long process, long from, long to) {
        Intervals gaps = untraced.isEmpty() ? null : untraced.get(process);
        if (gaps == null || gaps.within(from, to) == 0) {
            return to;
        }
        return Math.max(from, gaps.start(gaps.firstAfter(from)));
    }

    boolean isMainThread(long process, long thread) {
        return thread != Row.NULL && pids.getOrDefault(process, Row.NULL) == thread;
    }

    /** From a process's first call to its last. */
    Span callingTime(long process) {
        return callingTimes.getOrDefault(process, new Span(Long.MAX_VALUE, Long.MAX_VALUE));
    }

    /** Of those that gave a device work, the one whose calls or operations end last. */
    long lastProcess() {
        return workEnds.keySet().stream()
                .max(Comparator.comparingLong(process -> Math.max(
                        workEnds.getOrDefault(process, Row.NULL),
                        callingTimes.containsKey(process) ? callingTime(process).end() : Row.NULL)))
                .orElse(ANY_PROCESS);
    }

    /** A device's number or, where each process has its own device 0, also its place among them. */
    public String labelOf(Gpu gpu) {
        List<Gpu> alike =
                gpus.stream().filter(other -> other.device() == gpu.device()).toList();
        return (gpu.device() == Row.NULL ? "?" : gpu.device())
                + (alike.size() > 1 ? " #" + (alike.indexOf(gpu) + 1) : "");
    }

    private void readCalls(Database database) {
        Places<Calls.Function> functionPlaces = new Places<>(functions);
        Places<Calls.Caller> callerPlaces = new Places<>(callers);
        database.forEach(
                "SELECT " + CALL_KIND
                        + ", coalesce(name, '?'), waits, process, thread, first_ns, last_ns, role FROM call_kinds ORDER BY first_ns, 1",
                row -> {
                    for (long process : List.of(row.number(4), ANY_PROCESS)) {
                        callingTimes.merge(
                                process,
                                new Span(row.number(6), row.number(7)),
                                (one, other) -> new Span(one.start(), Math.max(one.end(), other.end())));
                    }
                    if (callKinds.number(row.numberOrZero(1)) == functionOfKind.size()) {
                        CallRole role = CallRole.of(row.text(8), row.text(2));
                        Calls.Function function = new Calls.Function(row.textOrEmpty(2), role, row.flag(3));
                        Calls.Caller caller = new Calls.Caller(row.number(4), row.number(5));
                        functionOfKind.add(functionPlaces.of(function, function));
                        callerOfKind.add(callerPlaces.of(caller, caller));
                    }
                });
    }

    private void readOperations(Database database, Supplier<List<Values>> hung) {
        record Described(Gpu gpu, String identity) {}
        Map<List<Long>, Described> devices = new HashMap<>();
        database.forEach("SELECT process, device, coalesce(name, ''), api, uuid FROM devices", row -> {
            Gpu gpu = new Gpu(row.number(1), row.number(2), row.textOrEmpty(3), GpuApi.of(row.text(4)));
            devices.put(
                    List.of(gpu.process(), gpu.device()),
                    new Described(gpu, Objects.requireNonNullElse(row.text(5), gpu.name() + " " + gpu.device())));
        });
        Places<Operations.Type> typePlaces = new Places<>(types);
        Places<Stream> streamPlaces = new Places<>(streams);
        Places<Gpu> gpuPlaces = new Places<>(gpus);
        ToIntBiFunction<Long, Long> gpuOf = (process, device) -> {
            Described owner = devices.getOrDefault(
                    List.of(process, device), new Described(new Gpu(process, device, "", GpuApi.CUDA), " " + device));
            return gpuPlaces.of(owner.identity, owner.gpu);
        };
        database.forEach(
                "SELECT " + OP_KIND + ", coalesce(kind, ''), coalesce(name, '?'), direction, 'pageable' IN (src_memory,"
                        + " dst_memory), process, device, stream, last_ns FROM op_kinds ORDER BY first_ns, 1",
                row -> {
                    workEnds.merge(row.number(6), row.number(9), Math::max);
                    if (opKinds.number(row.numberOrZero(1)) == typeOfKind.size()) {
                        Operations.Type type =
                                Operations.Type.of(row.textOrEmpty(2), row.textOrEmpty(3), row.text(4), row.flag(5));
                        long process = row.number(6);
                        long device = row.number(7);

                        Stream stream = new Stream(process, device, row.number(8), gpuOf.applyAsInt(process, device));
                        typeOfKind.add(typePlaces.of(type, type));
                        streamOfKind.add(streamPlaces.of(stream, stream));
                    }
                });
        hung.get().forEach(row -> {
            long end = row.number("end_ns");
            unfinished.add(new Unfinished(
                    gpuOf.applyAsInt(row.number("process"), row.number("device")),
                    new Span(row.number("start_ns"), end == Row.NULL ? Long.MAX_VALUE : end),
                    sites.ofStack(row.number("stack_id"))));
        });
    }
}
