package dev.warpline.analysis;

import dev.warpline.store.Database;
import dev.warpline.trace.Row;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Charges each launch, allocation and stretch of a thread's time to the innermost layer that the thread was in. GPU
 * work goes with its launch, whenever the device ran it.
 */
public final class LayerSweep {
    /**
     * Something to add to a layer. A run is told as it starts, with its whole time, which is then taken off its caller.
     *
     * @param layer null outside all layers
     * @param caller set for a run inside another layer's
     * @param timeNs when the thread did it
     */
    public record Charge(
            @Nullable String layer,
            @Nullable String caller,
            boolean isRun,
            boolean backward,
            long timeNs,
            long stackId,
            LayerCosts costs) {}

    /**
     * An allocation names no thread, so it goes to the one that last entered a layer. Those from before the recording
     * or the filter began are in the table because they were still alive.
     */
    private static final String EVENTS = """
            WITH runs AS (SELECT * FROM ranges WHERE source = 'layer' AND end_ns IS NOT NULL AND name IS NOT NULL)
            SELECT process, thread, time_ns, what, amount, name, backward, stack_id FROM (
              SELECT process, thread, start_ns AS time_ns, 'run' AS what, end_ns - start_ns AS amount, name,
                     domain = 'backward' AS backward, range_id FROM runs
              UNION ALL BY NAME
              SELECT c.process, c.thread, coalesce(c.start_ns, o.start_ns) AS time_ns, kind AS what,
                     o.end_ns - o.start_ns AS amount, backward, o.stack_id
              FROM gpu_ops o LEFT JOIN calls c USING (call_id) WHERE o.end_ns IS NOT NULL
              UNION ALL BY NAME
              SELECT a.process, r.thread, a.start_ns AS time_ns, 'allocation' AS what, bytes AS amount, stack_id
              FROM allocations a ASOF LEFT JOIN runs r ON a.process = r.process AND a.start_ns >= r.start_ns
              WHERE memory_kind IS DISTINCT FROM 'pinned' AND a.start_ns >= (
                SELECT min(start_ns) FROM (SELECT start_ns FROM ranges UNION ALL SELECT start_ns FROM calls)))
            ORDER BY process, thread, time_ns, what <> 'run', amount DESC, range_id""";

    private record Run(String layer, boolean backward, long endNs) {}

    private final Consumer<Charge> charges;
    private final ArrayDeque<Run> open = new ArrayDeque<>();
    private long process = Row.NULL;
    private long thread = Row.NULL;

    private LayerSweep(Consumer<Charge> charges) {
        this.charges = charges;
    }

    /** The consumer may run no query. */
    public static void run(Database database, Consumer<Charge> charges) {
        LayerSweep sweep = new LayerSweep(charges);
        database.forEach(EVENTS, row -> {
            long time = row.getLong(3);
            sweep.moveTo(Database.longOrNull(row, 1), Database.longOrNull(row, 2), time);
            String what = String.valueOf(row.getString(4));
            if (what.equals("run")) {
                sweep.enter(row.getString(6), row.getBoolean(7), time, row.getLong(5));
            } else {
                sweep.charge(what, row.getLong(5), row.getBoolean(7), time, Database.longOrNull(row, 8));
            }
        });
    }

    private void moveTo(long nextProcess, long nextThread, long time) {
        if (nextProcess != process || nextThread != thread) {
            open.clear();
            process = nextProcess;
            thread = nextThread;
        }
        while (!open.isEmpty() && open.getFirst().endNs <= time) {
            open.pop();
        }
    }

    private void enter(String layer, boolean isBackward, long start, long length) {
        Run outer = open.peek();
        // In whole microseconds a run may seem to outlast its caller.
        long end = outer == null ? start + length : Math.min(start + length, outer.endNs);
        // Checkpointing runs a forward pass again, as part of the backward one.
        boolean backward = isBackward || (outer != null && outer.backward);
        String caller = outer == null || isBackward != outer.backward ? null : outer.layer;
        charges.accept(new Charge(layer, caller, true, backward, start, Row.NULL, cpu(end - start)));
        if (outer != null) {
            charges.accept(new Charge(outer.layer, null, false, outer.backward, start, Row.NULL, cpu(start - end)));
        }
        open.push(new Run(layer, backward, end));
    }

    private void charge(String what, long amount, boolean isBackward, long time, long stackId) {
        LayerCosts costs = new LayerCosts();
        if (what.equals("allocation")) {
            costs.allocatedBytes = amount;
        } else {
            costs.gpuNs = amount;
            costs.launches = what.equals("kernel") ? 1 : 0;
            costs.kernelNs = costs.launches * amount;
        }
        Run run = open.peek();
        boolean backward = isBackward || (run != null && run.backward);
        charges.accept(new Charge(run == null ? null : run.layer, null, false, backward, time, stackId, costs));
    }

    private static LayerCosts cpu(long nanoseconds) {
        LayerCosts costs = new LayerCosts();
        costs.cpuNs = nanoseconds;
        return costs;
    }
}
