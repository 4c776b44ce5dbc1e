package dev.warpline.view.endpoints;

import dev.warpline.analysis.operators.OperatorCall;
import dev.warpline.analysis.stacks.Stacks;
import dev.warpline.report.output.Unit;
import dev.warpline.store.Values;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Row;
import dev.warpline.view.index.Cell;
import dev.warpline.view.index.CounterTracks;
import dev.warpline.view.index.EventTracks;
import dev.warpline.view.index.Index;
import dev.warpline.view.index.Index.Place;
import dev.warpline.view.index.LaneReader;
import dev.warpline.view.index.Name;
import dev.warpline.view.index.Track.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of one event.
 *
 * @param name in full
 * @param launch the call that launched it
 * @param launched the first operations that it launched
 * @param parts what a compiler fused into it
 */
public record Details(
        Place place,
        String name,
        String style,
        boolean unfinished,
        List<Field> fields,
        @Nullable Long stack,
        @Nullable Place launch,
        List<Place> launched,
        List<FusedPart> parts) {

    private static final int MAX_LAUNCHED = 100;

    /** A column that is headed by a unit and a label is a field. */
    private static final Map<Kind, String> QUERIES = Map.of(Kind.OPS, """
            SELECT op_id, start_ns, stack_id, call_id, operator, shapes, dtypes, strides, arguments, shapes_source,
                   name AS kernels, layer AS "TEXT Layer",
                   grid_x || ' × ' || grid_y || ' × ' || grid_z AS "TEXT Grid",
                   block_x || ' × ' || block_y || ' × ' || block_z AS "TEXT Block",
                   global_x || ' × ' || global_y || ' × ' || global_z AS "TEXT Work-items",
                   registers AS "COUNT Registers",
                   static_shared_bytes + coalesce(dynamic_shared_bytes, 0) AS "BYTES Shared memory",
                   nullif(local_bytes, 0) AS "BYTES Local memory", bytes AS "BYTES Size",
                   bytes * 1e9 / nullif(end_ns - start_ns, 0) AS "BYTES_PER_SECOND Bandwidth",
                   src_memory || ' → ' || dst_memory AS "TEXT Memory",
                   CASE WHEN backward THEN 'backward' END AS "TEXT Pass", graph_node AS "ID Graph node"
            FROM gpu_ops LEFT JOIN stack_layers USING (stack_id)
                 LEFT JOIN (SELECT * EXCLUDE (name, process), name AS operator FROM operators) USING (operator_id)
            WHERE op_id""", Kind.CALLS, """
            SELECT call_id, start_ns, stack_id, call_id, api AS "TEXT API", nullif(error, 0) AS "ID Error",
                   CASE WHEN waits THEN 'for the GPU' END AS "TEXT Waits"
            FROM calls WHERE call_id""", Kind.RANGES, """
            SELECT range_id, start_ns, NULL, NULL, source AS "TEXT Source", domain AS "TEXT Domain",
                   detail AS "TEXT Detail"
            FROM ranges WHERE range_id""");

    /** A fact. */
    public record Field(String label, Unit unit, Object value) {}

    /** A single event of the index. */
    public record Event(int lane, Cell cell) {
        public static Event of(LaneReader reader, int lane, long position) {
            return new Event(lane, reader.event(position).copy());
        }

        static Event of(Index index, Request request) {
            int lane = (int) request.position("lane", index.lanes.size());
            return of(
                    index.reader(lane),
                    lane,
                    request.position("position", index.lanes.get(lane).events()));
        }

        public Kind kind(Index index) {
            return index.trackOf(lane).key().kind();
        }
    }

    private record Stored(long stack, long call, List<Field> fields) {}

    public static Details of(ViewedTrace trace, Request request) {
        return all(trace, List.of(Event.of(trace.index, request))).getFirst();
    }

    /** Outermost first. */
    public static List<Stacks.Frame> stack(ViewedTrace trace, Request request) {
        long id = request.number("id");
        return Stacks.withIds(trace.database(), List.of(id)).getOrDefault(id, List.of());
    }

    /** In no order. */
    public static List<Details> all(ViewedTrace trace, List<Event> events) {
        Index index = trace.index;
        List<Details> details = new ArrayList<>();
        Map<Kind, List<Event>> byKind = events.stream().collect(Collectors.groupingBy(event -> event.kind(index)));
        byKind.forEach((kind, alike) -> {
            Map<List<Long>, Stored> rows = rows(trace, kind, alike);
            List<Long> calls = rows.values().stream()
                    .map(Stored::call)
                    .filter(call -> call != Row.NULL)
                    .toList();
            Map<Long, List<Place>> links = calls.isEmpty()
                    ? Map.of()
                    : places(trace, kind == Kind.OPS ? EventTracks.CALLS : EventTracks.OPS, calls);
            Map<Long, List<FusedPart>> parts = FusedPart.of(
                    trace.database(),
                    rows.values().stream()
                            .map(Stored::stack)
                            .filter(stack -> stack != Row.NULL)
                            .toList());
            for (Event event : alike) {
                Cell cell = event.cell;
                boolean idIsStack = !QUERIES.containsKey(kind) && kind != Kind.COUNTER;
                Stored row = rows.getOrDefault(
                        List.of(cell.id, cell.start),
                        rows.getOrDefault(
                                List.of(cell.id, Row.NULL),
                                new Stored(idIsStack ? cell.id : Row.NULL, Row.NULL, List.of())));
                details.add(describe(
                        index,
                        event,
                        row,
                        links.getOrDefault(row.call, List.of()),
                        parts.getOrDefault(row.stack, List.of())));
            }
        });
        return details;
    }

    private static Details describe(Index index, Event event, Stored row, List<Place> links, List<FusedPart> parts) {
        Cell cell = event.cell;
        Name name = index.names.get(cell.name);
        Place launch = name.kind() == Kind.OPS && !links.isEmpty() ? links.getFirst() : null;
        List<Field> fields = new ArrayList<>();
        if (launch != null && (cell.flags & Cell.UNFINISHED) == 0) {
            fields.add(new Field("Since launch", Unit.DURATION, cell.start - launch.start()));
        }
        fields.addAll(row.fields);
        if (name.kind() == Kind.COUNTER) {
            fields.add(new Field("Value", CounterTracks.unit(name.text()), cell.reading()));
        } else if (name.count() > 1) {
            fields.add(new Field("With this name", Unit.COUNT, name.count()));
            fields.add(new Field("Their mean", Unit.DURATION, name.totalNs() / name.count()));
        }
        return new Details(
                index.place(event.lane, cell),
                name.text(),
                name.style(),
                (cell.flags & Cell.UNFINISHED) != 0,
                fields,
                row.stack == Row.NULL ? null : row.stack,
                launch,
                name.kind() == Kind.CALLS ? links : List.of(),
                parts);
    }

    /** By id and start, which an operation that never finished may lack. */
    private static Map<List<Long>, Stored> rows(ViewedTrace trace, Kind kind, List<Event> events) {
        Map<List<Long>, Stored> rows = new HashMap<>();
        String query = QUERIES.get(kind);
        if (query == null) {
            return rows;
        }
        long origin = trace.index.span.start();
        LongSummaryStatistics starts =
                events.stream().mapToLong(event -> origin + event.cell.start).summaryStatistics();
        String sql =
                query + Stacks.among(events.stream().map(event -> event.cell.id).toList()) + " AND (start_ns BETWEEN "
                        + starts.getMin() + " AND " + starts.getMax() + " OR start_ns IS NULL)";
        trace.database().forEach(sql, row -> {
            Stored stored = new Stored(row.number(3), row.number(4), fields(row));
            long start = row.number(2);
            rows.put(List.of(row.numberOrZero(1), start == Row.NULL ? Row.NULL : start - origin), stored);
        });
        return rows;
    }

    private static List<Field> fields(Values row) {
        List<Field> fields = new ArrayList<>();
        if (row.names().contains("operator") && row.text("operator") != null) {
            addOperator(row, fields);
        }
        for (int column = 5; column <= row.names().size(); column++) {
            Object value = row.value(column);
            String[] heading = row.names().get(column - 1).split(" ", 2);
            if (value != null && heading.length == 2) {
                fields.add(new Field(heading[1], Unit.valueOf(heading[0]), value));
            }
        }
        return fields;
    }

    private static void addOperator(Values row, List<Field> fields) {
        OperatorCall call = OperatorCall.of(row);
        fields.add(new Field("Operator", Unit.TEXT, row.textOrEmpty("operator")));
        if (call.label() != null) {
            boolean estimated = GpuOp.ESTIMATED.equals(row.text("shapes_source"));
            fields.add(new Field(estimated ? "Shapes, estimated" : "Shapes", Unit.TEXT, call.label()));
        }
        if (call.flops() > 0 && Double.isFinite(call.flops())) {
            fields.add(new Field("It computes", Unit.FLOPS, call.flops()));
        }
        if (call.count().bytes() > 0 && Double.isFinite(call.count().bytes())) {
            fields.add(new Field("It moves", Unit.BYTES, call.count().bytes()));
        }
    }

    /** Where the rows that belong to some calls are drawn, by call. */
    private static Map<Long, List<Place>> places(ViewedTrace trace, EventTracks.Source source, List<Long> calls) {
        Map<Long, List<Place>> places = new HashMap<>();
        String sql = "SELECT call_id, " + source.address() + " FROM " + source.table() + " WHERE call_id"
                + Stacks.among(calls) + " ORDER BY start_ns";
        trace.database().forEach(sql, row -> {
            List<Place> found = places.computeIfAbsent(row.numberOrZero(1), _ -> new ArrayList<>());
            Place place = found.size() < MAX_LAUNCHED ? source.find(trace.index, row, 2) : null;
            if (place != null) {
                found.add(place);
            }
        });
        return places;
    }
}
