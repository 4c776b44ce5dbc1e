package dev.warpline.analysis.graph;

import dev.warpline.analysis.Chunks;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Operations.Stream;
import dev.warpline.store.Columns;
import dev.warpline.store.Database;
import dev.warpline.system.Words;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Takes a chunk's columns out of a batch. */
final class Loader {
    private final Database database;
    private final Catalog catalog;
    private final Span cuts;
    private final Calls calls;
    private final Operations ops;
    private final long[] ids;
    private final IdIndex callIds;

    private Loader(Batch batch, Database database, Catalog catalog, Span cuts) {
        this.cuts = cuts;
        this.database = database;
        this.catalog = catalog;
        IntArrayList callRows = rowsWithin(batch.calls);
        ids = new long[callRows.size()];
        calls = new Calls(ids.length);
        calls.functions.addAll(catalog.functions);
        calls.callers.addAll(catalog.callers);
        addCalls(batch.calls, callRows);
        callIds = new IdIndex(ids, calls.count);
        IntArrayList opRows = rowsWithin(batch.ops);
        ops = new Operations(opRows.size(), catalog.types, catalog.streams, catalog.gpus);
        addOperations(batch.ops, opRows);
    }

    static Graph.Parts load(Batch batch, Database database, Catalog catalog, Span cuts, Span span) {
        Loader loader = new Loader(batch, database, catalog, cuts);
        Links links = database.stores(Table.DEPENDENCIES) ? loader.readLinks() : new Links(0);
        long lastProcess = cuts.end() == Long.MAX_VALUE ? Catalog.ANY_PROCESS : catalog.lastProcess();
        return new Graph.Parts(span, loader.calls, loader.ops, links, catalog.sites, cuts.start(), lastProcess);
    }

    private IntArrayList rowsWithin(Columns rows) {
        long[] starts = rows.get(Batch.START);
        long[] ends = rows.get(Batch.END);
        IntArrayList within = new IntArrayList(Math.min(rows.count(), Chunks.size() / 2));
        for (int row = 0; row < rows.count(); row++) {
            if (Batch.reaches(starts[row], ends[row], cuts)) {
                within.add(row);
            }
        }
        return within;
    }

    /** What began before the chunk starts a nanosecond early, by which that can be told. */
    private long clipped(long time) {
        return time < cuts.start() ? cuts.start() - 1 : Math.min(time, cuts.end());
    }

    private void addCalls(Columns all, IntArrayList rows) {
        for (int place = 0; place < rows.size(); place++) {
            int row = rows.getInt(place);
            int kind = catalog.callKinds.find(all.get(Batch.KIND)[row]);
            ids[calls.count] = all.get(Batch.CALL)[row];
            calls.add(
                    clipped(all.get(Batch.START)[row]),
                    clipped(all.get(Batch.END)[row]),
                    catalog.functionOfKind.getInt(kind),
                    catalog.callerOfKind.getInt(kind),
                    catalog.sites.ofStack(all.get(Batch.STACK)[row]));
        }
    }

    private void addOperations(Columns all, IntArrayList rows) {
        for (int place = 0; place < rows.size(); place++) {
            int row = rows.getInt(place);
            int kind = catalog.opKinds.find(all.get(Batch.KIND)[row]);
            long stack = all.get(Batch.STACK)[row];
            ops.stack[ops.count] = Long.hashCode(stack);
            ops.add(
                    clipped(all.get(Batch.START)[row]),
                    clipped(all.get(Batch.END)[row]),
                    all.get(Batch.BYTES)[row],
                    catalog.typeOfKind.getInt(kind),
                    catalog.streamOfKind.getInt(kind),
                    catalog.sites.ofStack(stack),
                    call(all.get(Batch.CALL)[row]));
        }
    }

    private int call(long id) {
        return id == Row.NULL ? -1 : callIds.rowOf(id);
    }

    private Links readLinks() {
        Map<Long, Integer> streams = new HashMap<>();
        for (int i = 0; i < ops.streams.size(); i++) {
            Stream stream = ops.streams.get(i);
            // Some sources number each device's streams apart, and a dependency names no device.
            streams.merge(Numbering.pair(stream.process(), stream.stream()), i, (_, _) -> Links.UNKNOWN);
        }
        Map<Long, Integer> onSameDevice = streamsOnSameDevice();
        Links.Kind[] kinds = Links.Kind.values();
        String names =
                Arrays.stream(kinds).map(kind -> "'" + Words.of(kind) + "'").collect(Collectors.joining(", "));
        Columns rows = database.withinAny(Table.DEPENDENCIES, callIds.bounds("call_id"))
                .read(
                        "SELECT call_id, list_position([" + names
                                + "], kind)::BIGINT, process, stream, on_call_id FROM dependencies",
                        new Columns());
        Links links = new Links(rows.count());
        rows.forEach(row -> {
            if (call(row[0]) >= 0 && row[1] > 0) {
                Links.Kind kind = kinds[(int) row[1] - 1];
                long named = Numbering.pair(row[2], row[3]);
                int stream = row[3] == Row.NULL
                        ? Links.UNKNOWN
                        : kind == Links.Kind.DEVICE_WAIT
                                ? onSameDevice.getOrDefault(named, Links.UNKNOWN)
                                : streams.getOrDefault(named, Links.UNUSED);
                links.add(call(row[0]), kind, stream, call(row[4]));
            }
        });
        return links;
    }

    /** A wait for a device names one of its streams, which need not have run anything. */
    private Map<Long, Integer> streamsOnSameDevice() {
        Map<Long, Integer> byDevice = new HashMap<>();
        for (int i = 0; i < ops.streams.size(); i++) {
            byDevice.put(
                    Numbering.pair(
                            ops.streams.get(i).process(), ops.streams.get(i).device()),
                    i);
        }
        Map<Long, Integer> byStream = new HashMap<>();
        database.scan(
                "SELECT process, device, stream FROM streams",
                row -> byStream.merge(
                        Numbering.pair(row[0], row[2]),
                        byDevice.getOrDefault(Numbering.pair(row[0], row[1]), Links.UNUSED),
                        (_, _) -> Links.UNKNOWN));
        return byStream;
    }
}
