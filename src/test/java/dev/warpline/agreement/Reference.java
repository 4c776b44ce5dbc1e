package dev.warpline.agreement;

import dev.warpline.analysis.Scope;
import dev.warpline.store.Database;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A trace's figures by brute force, from its stored rows. It shares no code with the analysis. */
final class Reference {
    /** An operation, a call, a range or a process. */
    record Event(
            long process,
            long thread,
            long device,
            long stream,
            String kind,
            String name,
            long startNs,
            long endNs,
            long callId,
            long stackId,
            boolean backward) {
        long length() {
            return endNs - startNs;
        }

        boolean isKernel() {
            return kind.equals("kernel");
        }
    }

    private static final String COLUMNS =
            "(SELECT NULL::BIGINT AS thread, NULL::BIGINT AS device, NULL::BIGINT AS stream,"
                    + " '' AS kind, '' AS name, NULL::BIGINT AS call_id, NULL::BIGINT AS stack_id, false AS backward LIMIT 0)";

    final long origin;
    final long from;
    final long to;
    /** Those that the filter keeps, whatever their times. */
    final List<Event> ops;

    final List<Event> calls;
    final List<Event> ranges;

    private final boolean isWindow;
    private final Map<Long, Event> launches = new HashMap<>();
    private final Map<Long, String> userLines = new HashMap<>();
    private final Map<Long, Map<Long, Double>> parts = new HashMap<>();

    Reference(Database database, Scope.Filter filter) {
        isWindow = filter.fromNs() != null || filter.toNs() != null;
        Function<String, List<Event>> read = table -> database.list(
                "FROM (FROM " + table + " UNION ALL BY NAME FROM " + COLUMNS + ") WHERE end_ns IS NOT NULL",
                row -> new Event(
                        row.number("process"),
                        row.number("thread"),
                        row.number("device"),
                        row.number("stream"),
                        String.valueOf(row.text("kind")),
                        String.valueOf(row.text("name")),
                        row.number("start_ns"),
                        row.number("end_ns"),
                        row.number("call_id"),
                        row.number("stack_id"),
                        Boolean.TRUE.equals(row.value("backward"))));
        List<List<Event>> tables =
                Stream.of("processes", "gpu_ops", "calls", "ranges").map(read).toList();
        origin = tables.stream()
                .flatMap(List::stream)
                .mapToLong(Event::startNs)
                .min()
                .orElseThrow();
        tables = tables.stream()
                .map(rows -> only(rows, row -> filter.process() == null || row.process == filter.process()))
                .toList();
        tables.get(2).forEach(call -> launches.put(call.callId, call));
        List<Event> chosen = only(tables.get(3), range -> range.name.equals(filter.range()));
        List<Event> extent =
                filter.range() == null ? tables.stream().flatMap(List::stream).toList() : chosen;
        long first = extent.stream().mapToLong(Event::startNs).min().orElseThrow();
        long last = extent.stream().mapToLong(Event::endNs).max().orElseThrow();
        from = Math.max(first, filter.fromNs() == null ? first : origin + filter.fromNs());
        to = Math.max(from, Math.min(last, filter.toNs() == null ? last : origin + filter.toNs()));
        ops = only(
                tables.get(1),
                op -> (filter.device() == null || op.device == filter.device())
                        && (filter.range() == null || wasLaunchedIn(chosen, op)));
        calls = only(tables.get(2), call -> filter.range() == null || startsIn(chosen, call, false));
        ranges = only(tables.get(3), range -> filter.range() == null || startsIn(chosen, range, false));
        database.forEach(
                "SELECT stack_id, file || ':' || line FROM stacks WHERE NOT library AND line IS NOT NULL ORDER BY depth",
                row -> userLines.putIfAbsent(row.number(1), row.text(2)));
        database.forEach(
                "FROM stack_parts",
                row -> parts.computeIfAbsent(row.number("stack_id"), _ -> new HashMap<>())
                        .put(row.number("part_stack_id"), row.real("share")));
    }

    static List<Event> only(List<Event> events, Predicate<Event> keeps) {
        return events.stream().filter(keeps).toList();
    }

    private static boolean startsIn(List<Event> ranges, Event event, boolean onAnyThread) {
        return ranges.stream()
                .anyMatch(range -> range.process == event.process
                        && (onAnyThread || range.thread == event.thread)
                        && range.startNs <= event.startNs
                        && event.startNs < range.endNs);
    }

    /** Autograd launches from a thread of its own. */
    boolean wasLaunchedIn(List<Event> ranges, Event op) {
        return launches.containsKey(op.callId) && startsIn(ranges, launches.get(op.callId), op.backward);
    }

    /** The time of the operations by the user's line. A fused one has several. */
    Map<String, Double> byLine(List<Event> events) {
        Map<String, Double> times = new TreeMap<>();
        for (Event op : events) {
            parts.getOrDefault(op.stackId, Map.of(op.stackId, 1.0))
                    .forEach((stack, share) ->
                            times.merge(userLines.getOrDefault(stack, ""), share * op.length(), Double::sum));
        }
        return times;
    }

    long wall() {
        return to - from;
    }

    /** A time window's counts and totals go by start. A range keeps all that it launched, however late that ran. */
    List<Event> started(List<Event> events) {
        return only(events, event -> !isWindow || (from <= event.startNs && event.startNs < to));
    }

    /** Busy time is clipped. */
    long busy(Predicate<Event> counts) {
        return busy(counts, from, to);
    }

    long busy(Predicate<Event> counts, long start, long end) {
        TreeMap<Long, Integer> changes = new TreeMap<>();
        for (Event op : only(ops, counts.and(op -> op.startNs < end && op.endNs > start))) {
            changes.merge(Math.clamp(op.startNs, start, end), 1, Integer::sum);
            changes.merge(Math.clamp(op.endNs, start, end), -1, Integer::sum);
        }
        long busy = 0;
        long running = 0;
        long before = start;
        for (Map.Entry<Long, Integer> change : changes.entrySet()) {
            busy += running > 0 ? change.getKey() - before : 0;
            running += change.getValue();
            before = change.getKey();
        }
        return busy;
    }
}
