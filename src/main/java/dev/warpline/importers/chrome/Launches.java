package dev.warpline.importers.chrome;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.trace.Call;
import dev.warpline.trace.GpuOp;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;

/**
 * Joins device work to the call with its correlation id, in bounded memory. In order of time the call nearly always
 * comes shortly before; where the clocks disagree, the work waits a while for it.
 */
final class Launches {
    private static final int REMEMBERED_CALLS = 1 << 17;
    private static final int WAITING_WORK = 1 << 14;

    private final TraceBuilder trace;
    private final LongSupplier mainProcess;
    private final Map<Long, Launch> recent = new LRUMap<>(REMEMBERED_CALLS, 16);
    private final Map<Key, Launch> byProcess = new LRUMap<>(REMEMBERED_CALLS, 16);
    /** The correlation ids that several processes have used. */
    private final Map<Long, Boolean> shared = new LRUMap<>(REMEMBERED_CALLS, 16);

    private final Queue<Waiting> waiting = new ArrayDeque<>();
    private boolean apart;

    private record Key(long process, long correlation) {}

    /** @param bytes of a copy, where only the call gives them */
    record Launch(
            long process,
            long callId,
            long stackId,
            boolean backward,
            long bytes,
            KinetoOperators.@Nullable Run operator) {}

    private record Waiting(long process, long correlation, Consumer<Launch> action) {}

    Launches(TraceBuilder trace, LongSupplier mainProcess) {
        this.trace = trace;
        this.mainProcess = mainProcess;
    }

    void add(Call call) {
        add(call, false, NULL, null);
    }

    void add(Call call, boolean backward, long bytes, KinetoOperators.@Nullable Run operator) {
        trace.call(call);
        // A thread that polls would push the launches out.
        if (call.correlation == NULL || (call.name != null && call.name.endsWith("Query"))) {
            return;
        }
        Launch launch = new Launch(call.process, call.callId, call.stackId, backward, bytes, operator);
        Launch earlier = recent.get(call.correlation);
        if (earlier == null || earlier.process != call.process) {
            recent.put(call.correlation, launch);
        }
        if (earlier != null && earlier.process != call.process) {
            shared.put(call.correlation, true);
        }
        if (apart) {
            byProcess.putIfAbsent(new Key(call.process, call.correlation), launch);
        }
    }

    /** From now on, work that names its process is linked to no other's call. */
    void keepProcessesApart() {
        apart = true;
    }

    boolean sawSharedIds() {
        return !shared.isEmpty();
    }

    void add(GpuOp op) {
        add(op, _ -> {});
    }

    /** @param linked hears of the work once its process is known */
    void add(GpuOp op, Consumer<GpuOp> linked) {
        after(apart ? op.process : NULL, op.correlation, launch -> {
            if (!apart && shared.containsKey(op.correlation)) {
                trace.lose(Damage.SHARED_CORRELATION, "");
            }
            op.process = launch.process;
            op.callId = launch.callId;
            op.stackId = launch.stackId;
            op.backward = launch.backward;
            if (op.bytes == NULL && !GpuOp.KERNEL.equals(op.kind)) {
                op.bytes = launch.bytes;
            }
            if (launch.operator != null) {
                launch.operator.claim(op);
            }
            linked.accept(op);
            trace.op(op);
        });
    }

    /**
     * Runs the action once the call is known, or known to be missing.
     *
     * @param process NULL unless processes are kept apart
     */
    void after(long process, long correlation, Consumer<Launch> action) {
        Waiting work = new Waiting(process, correlation, action);
        if (correlation == NULL || launchOf(work) != null) {
            settle(work);
            return;
        }
        waiting.add(work);
        if (waiting.size() > WAITING_WORK) {
            settle(waiting.remove());
        }
    }

    void finish() {
        while (!waiting.isEmpty()) {
            settle(waiting.remove());
        }
    }

    private @Nullable Launch launchOf(Waiting work) {
        return work.process == NULL
                ? recent.get(work.correlation)
                : byProcess.get(new Key(work.process, work.correlation));
    }

    private void settle(Waiting work) {
        Launch launch = launchOf(work);
        if (launch == null) {
            long process = work.process == NULL ? mainProcess.getAsLong() : work.process;
            launch = new Launch(process, trace.callOf(process, work.correlation), NULL, false, NULL, null);
        }
        work.action.accept(launch);
    }
}
