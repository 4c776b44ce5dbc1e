package dev.warpline.analysis.graph;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.graph.Operations.Gpu;
import dev.warpline.analysis.graph.Operations.Stream;
import dev.warpline.store.Database;
import dev.warpline.trace.Problem;
import dev.warpline.trace.Row;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Reads a trace into columns. Text travels as hashes, and the query engine neither sorts nor joins. */
final class Loader {
    private static final String FINISHED = " WHERE start_ns IS NOT NULL AND end_ns IS NOT NULL";
    private static final String FUNCTION = "(hash(name, waits) >> 1)::BIGINT";
    private static final String TYPE = "(hash(kind, name, direction, src_memory, dst_memory) >> 1)::BIGINT";

    private final Database database;
    private final Sites sites;
    private final IdIndex callIds;
    private final Numbering streamKeys = new Numbering();
    private final Map<List<Long>, Gpu> described = new HashMap<>();
    private final Map<List<Long>, String> uuids = new HashMap<>();
    private final Map<String, Integer> gpuNumbers = new HashMap<>();
    private final Calls calls;
    private final Operations ops;

    private Loader(Database database, int callCount, int opCount) {
        this.database = database;
        sites = Sites.of(database);

        calls = new Calls(callCount);
        callIds = readCalls(callCount);
        ops = new Operations(opCount);
    }

    static Graph.Parts load(Scope scope) {
        Database database = scope.database();
        long callCount = database.number("SELECT count(*) FROM calls");
        long opCount = database.number("SELECT count(*) FROM gpu_ops");
        long most = Graph.mostEvents();
        if (callCount + opCount > most) {
            throw new Problem(
                    String.format(
                            Locale.ROOT,
                            "This analysis holds every call and operation in memory, up to %,d, and the trace has %,d.",
                            most,
                            callCount + opCount),
                    "Choose a part of it with --from and --to, or --process.");
        }
        Loader loader = new Loader(database, (int) callCount, (int) opCount);

        loader.readDevices();
        loader.readOperations();
        return new Graph.Parts(scope.span(), loader.calls, loader.ops, loader.readLinks(), loader.sites);
    }

    private IdIndex readCalls(int capacity) {
        long[] ids = new long[capacity];
        Numbering functions = new Numbering();
        database.forEach("SELECT " + FUNCTION + ", name, waits FROM (SELECT DISTINCT name, waits FROM calls)", row -> {
            if (functions.number(row.getLong(1)) == calls.functions.size()) {
                calls.functions.add(
                        Calls.Function.of(Objects.requireNonNullElse(row.getString(2), "?"), row.getBoolean(3)));
            }
        });
        Numbering callers = new Numbering();
        database.scan(
                "SELECT call_id, start_ns, end_ns, " + FUNCTION + ", process, thread, stack_id FROM calls" + FINISHED,
                row -> {
                    int caller = callers.number(Numbering.pair(row[4], row[5]));
                    if (caller == calls.callers.size()) {
                        calls.callers.add(new Calls.Caller(row[4], row[5]));
                    }
                    ids[calls.count] = row[0];
                    calls.add(row[1], row[2], functions.find(row[3]), caller, sites.ofStack(row[6]));
                });
        return new IdIndex(ids, calls.count);
    }

    private void readDevices() {
        database.forEach("SELECT process, device, coalesce(name, ''), api = 'opencl', uuid FROM devices", row -> {
            Gpu gpu = new Gpu(
                    Database.longOrNull(row, 1), Database.longOrNull(row, 2), row.getString(3), row.getBoolean(4));
            described.put(List.of(gpu.process(), gpu.device()), gpu);
            uuids.put(List.of(gpu.process(), gpu.device()), row.getString(5));
        });
    }

    private void readOperations() {
        Numbering types = new Numbering();
        database.forEach(
                "SELECT " + TYPE + ", coalesce(kind, ''), coalesce(name, '?'), direction,"
                        + " 'pageable' IN (src_memory, dst_memory)"
                        + " FROM (SELECT DISTINCT kind, name, direction, src_memory, dst_memory FROM gpu_ops) ORDER BY 1",
                row -> {
                    if (types.number(row.getLong(1)) == ops.types.size()) {
                        ops.types.add(Operations.Type.of(
                                row.getString(2), row.getString(3), row.getString(4), row.getBoolean(5)));
                    }
                });
        database.scan(
                "SELECT start_ns, end_ns, bytes, " + TYPE + ", process, device, stream, stack_id, call_id FROM gpu_ops"
                        + FINISHED,
                row -> ops.add(
                        row[0],
                        row[1],
                        row[2],
                        types.find(row[3]),
                        stream(row[4], row[5], row[6]),
                        sites.ofStack(row[7]),
                        call(row[8])));
    }

    private int call(long id) {
        return id == Row.NULL ? -1 : callIds.rowOf(id);
    }

    private int stream(long process, long device, long id) {
        int number = streamKeys.number(Numbering.pair(Numbering.pair(process, device), id));
        if (number == ops.streams.size()) {
            List<Long> key = List.of(process, device);
            Gpu gpu = described.getOrDefault(key, new Gpu(process, device, "", false));
            String identity = Objects.requireNonNullElse(uuids.get(key), gpu.name() + " " + device);
            if (gpuNumbers.putIfAbsent(identity, ops.gpus.size()) == null) {
                ops.gpus.add(gpu);
            }
            ops.streams.add(new Stream(process, device, id, gpuNumbers.getOrDefault(identity, 0)));
        }
        return number;
    }

    private Links readLinks() {
        Map<Long, Integer> streams = new HashMap<>();
        for (int i = 0; i < ops.streams.size(); i++) {
            Stream stream = ops.streams.get(i);
            // Some sources number each device's streams apart, and a dependency names no device.
            streams.merge(Numbering.pair(stream.process(), stream.stream()), i, (_, _) -> Links.UNKNOWN);
        }
        Links.Kind[] kinds = Links.Kind.values();
        String names = Arrays.stream(kinds)
                .map(kind -> "'" + kind.name().toLowerCase(Locale.ROOT) + "'")
                .collect(Collectors.joining(", "));
        Links links = new Links((int) database.number("SELECT count(*) FROM dependencies"));
        database.scan(
                "SELECT call_id, list_position([" + names + "], kind)::BIGINT, process, stream, on_call_id"
                        + " FROM dependencies",
                row -> {
                    if (call(row[0]) >= 0 && row[1] > 0) {
                        int stream = row[3] == Row.NULL
                                ? Links.UNKNOWN
                                : streams.getOrDefault(Numbering.pair(row[2], row[3]), Links.UNUSED);
                        links.add(call(row[0]), kinds[(int) row[1] - 1], stream, call(row[4]));
                    }
                });
        return links;
    }
}
