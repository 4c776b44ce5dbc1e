package dev.warpline.analysis;

import dev.warpline.analysis.derive.Derived;
import dev.warpline.analysis.graph.Graphs;
import dev.warpline.analysis.stacks.OpenRange;
import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.system.Problem;
import dev.warpline.trace.Table;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The part of a trace that a report is about. Applying a filter narrows the views, so reports need not know of it.
 * Its database also has the {@link Derived} tables.
 */
public final class Scope {
    /** Times count from the start of the trace. A null part lets everything through. */
    public record Filter(
            @Nullable String range,
            @Nullable Long fromNs,
            @Nullable Long toNs,
            @Nullable Long process,
            @Nullable Long device) {
        public static final Filter NONE = new Filter(null, null, null, null, null);
    }

    private final Database stored;
    private final Database database;
    private final long origin;
    private final Span span;
    private final @Nullable Scope context;
    private final Derived derived;
    private final AtomicReference<@Nullable Sampling> sampling = new AtomicReference<>();
    private @Nullable Graphs graphs;

    private Scope(Database stored, long origin, Span span, @Nullable Scope context, @Nullable String filter) {
        this.stored = stored;
        this.origin = origin;
        this.span = span;
        this.context = context;
        derived = new Derived(this, context == null ? null : context.derived, filter);
        database = derived.addTo(stored);
    }

    public Database database() {
        return database;
    }

    /** With no derived tables. */
    Database stored() {
        return stored;
    }

    /** It takes no lock, since it is asked for while {@link #graphs} are made. */
    public Sampling sampling() {
        return Objects.requireNonNull(sampling.updateAndGet(known -> known != null ? known : Sampling.of(this)));
    }

    /** The time that reports show as 0: the start of the whole trace. */
    public long origin() {
        return origin;
    }

    /** The wall time in question. */
    public Span span() {
        return span;
    }

    public boolean isWindow() {
        return context != null;
    }

    /** This scope with no time window. */
    public Scope context() {
        return context == null ? this : context;
    }

    /** A time window. Its tables hold what starts in it, so that counts add up; busy and idle time are clipped to it. */
    public Scope during(Span window) {
        Span kept = window.within(span);
        return new Scope(keepTimes(context().stored, kept), origin, kept, context(), "");
    }

    public synchronized Graphs graphs() {
        graphs = graphs != null ? graphs : new Graphs(this);
        return graphs;
    }

    public static Scope of(Database trace, Filter filter) {
        if (filter.range != null || filter.fromNs != null || filter.toNs != null) {
            Span.require(trace, "A filter by time or range");
        }
        Span whole = Derived.spanOf(trace);
        Database database = filter.process == null ? trace : keepProcess(trace, filter.process);
        Span span = filter.process == null ? whole : Derived.spanOf(database);
        if (filter.range != null) {
            span = spanOf(database, filter.range);
            database = keepRange(database, filter.range);
        }
        if (filter.device != null) {
            database = keepDevice(database, filter.device);
        }
        Scope scope = new Scope(
                database,
                whole.start(),
                span,
                null,
                new Filter(filter.range, null, null, filter.process, filter.device) + trace.fingerprint());
        return filter.fromNs == null && filter.toNs == null
                ? scope
                : scope.during(new Span(
                        filter.fromNs == null ? span.start() : whole.start() + filter.fromNs,
                        filter.toNs == null ? span.end() : whole.start() + filter.toNs));
    }

    /** For rows that are read once. */
    static Scope uncached(Database rows, long origin, Span span) {
        return new Scope(rows, origin, span, null, null);
    }

    private static Database keepProcess(Database database, long id) {
        List<String> found = database.list(
                "SELECT process FROM processes WHERE process = " + id + " OR pid = " + id, row -> row.textOrEmpty(1));
        if (found.isEmpty()) {
            throw new Problem(
                    "This trace has no process " + id + ".",
                    "`warpline sql TRACE 'SELECT pid, command FROM processes'` lists them.");
        }
        return keepProcesses(database, String.join(", ", found));
    }

    /** @param ids a list or a query */
    static Database keepProcesses(Database database, String ids) {
        Database kept = database;
        for (Table table : Table.values()) {
            if (table.has("process")) {
                kept = kept.where(table, "process IS NULL OR process IN (" + ids + ")");
            }
        }
        return kept;
    }

    private static Database keepDevice(Database database, long device) {
        if (database.number("SELECT count(*) FROM (SELECT device FROM devices UNION ALL SELECT device FROM gpu_ops)"
                        + " WHERE device = " + device)
                == 0) {
            throw new Problem(
                    "This trace has no device " + device + ".", "`warpline report streams TRACE` shows its devices.");
        }
        Database kept = database;
        for (Table table : List.of(Table.GPU_OPS, Table.ALLOCATIONS, Table.COUNTERS, Table.DEVICES, Table.STREAMS)) {
            kept = kept.where(table, "device = " + device);
        }
        kept = kept.where(Table.TENSORS, "device = " + device).where(Table.MEMORY_FAILURES, "device = " + device);
        return kept.where(Table.KERNEL_TOTALS, "device = " + device);
    }

    private static Database keepTimes(Database database, Span span) {
        String lives = "start_ns < " + span.end() + " AND coalesce(end_ns >= " + span.start() + ", true)";
        Database kept = database.where(Table.ALLOCATIONS, lives)
                .where(Table.TENSORS, lives)
                .between(Table.MEMORY_FAILURES, "time_ns", span.start(), span.end());
        for (Table table : List.of(Table.GPU_OPS, Table.CALLS, Table.RANGES)) {
            kept = kept.between(table, "start_ns", span.start(), span.end());
        }
        return kept.between(Table.SAMPLES, "time_ns", span.start(), span.end())
                .between(Table.COUNTERS, "time_ns", span.start(), span.end());
    }

    private static String rangesNamed(String name) {
        return "ranges WHERE name = " + Sql.text(name) + " AND end_ns IS NOT NULL";
    }

    private static Span spanOf(Database database, String name) {
        Span span = Span.extent(database, rangesNamed(name));
        if (span == null) {
            throw new Problem(
                    "This trace has no range named " + name + ".", "`warpline report ranges TRACE` lists them.");
        }
        return span;
    }

    /** Keeps what a thread did inside the range and the work that this launched, by the rule of {@code OpenRanges}. */
    private static Database keepRange(Database all, String name) {
        String isMark = OpenRange.THREAD_BOUND.stream()
                .map(Sql::text)
                .collect(Collectors.joining(", ", "source NOT IN (", ")"));
        String chosen = all.scratch("SELECT name, process, thread, start_ns,"
                + " max(end_ns) OVER (PARTITION BY process, thread ORDER BY start_ns) AS thread_until,"
                + " max(end_ns) OVER process AS process_until, max(end_ns) FILTER (" + isMark
                + ") OVER process AS mark_until FROM "
                + rangesNamed(name) + " WINDOW process AS (PARTITION BY process ORDER BY start_ns)");
        // With the name in it, the view's fingerprint tells one range from another.
        chosen = "(FROM " + chosen + " WHERE name = " + Sql.text(name) + ")";
        String calls = all.rowsOf(Table.CALLS);
        String backward = "(SELECT * FROM " + calls + " WHERE call_id IN (SELECT call_id FROM "
                + all.rowsOf(Table.GPU_OPS) + " WHERE backward))";
        Database kept = all.replacing(
                Table.CALLS,
                inside(chosen, calls, "start_ns", "thread") + " UNION " + inside(chosen, backward, "start_ns", "mark"));
        return kept.where(Table.GPU_OPS, "call_id IN (SELECT call_id FROM " + kept.rowsOf(Table.CALLS) + ")")
                .replacing(Table.SAMPLES, inside(chosen, all.rowsOf(Table.SAMPLES), "time_ns", "thread"))
                .replacing(Table.RANGES, inside(chosen, all.rowsOf(Table.RANGES), "start_ns", "thread"))
                .replacing(Table.TENSORS, inside(chosen, all.rowsOf(Table.TENSORS), "start_ns", "process"))
                .replacing(Table.ALLOCATIONS, inside(chosen, all.rowsOf(Table.ALLOCATIONS), "start_ns", "process"));
    }

    /** @param reach whose ranges count: the row's thread's, its process's, or its process's marks */
    private static String inside(String chosen, String rows, String time, String reach) {
        return "SELECT r.* FROM " + rows + " r ASOF JOIN " + chosen + " c ON r.process = c.process"
                + (reach.equals("thread") ? " AND r.thread = c.thread" : "") + " AND r." + time + " >= c.start_ns"
                + " WHERE r." + time + " < c." + reach + "_until";
    }
}
