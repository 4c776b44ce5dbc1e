package dev.warpline.capture.gpu;

import dev.warpline.capture.decode.ProcessContext;
import dev.warpline.capture.decode.RawRecord;
import dev.warpline.capture.decode.Records.MpiBeginRecord;
import dev.warpline.capture.decode.Records.NcclCallRecord;
import dev.warpline.capture.decode.Records.NcclCommunicatorRecord;
import dev.warpline.trace.Collective;
import dev.warpline.trace.Counter;
import dev.warpline.trace.Range;
import dev.warpline.trace.RankVariables;
import dev.warpline.trace.Row;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stores the calls of MPI and NCCL, and tells the process's rank. */
public final class CollectiveDecoder implements Serializable {
    /** A communicator of one rank launches nothing, so where its size is unknown its calls would wait for ever. */
    private static final int MAX_QUEUED = 4096;

    private static final Set<String> SIZED_PER_MEMBER =
            Set.of("all_gather", "reduce_scatter", "all_to_all", "gather", "scatter");

    private final ProcessContext context;
    private final Map<Long, Collective> open = new HashMap<>();
    private final Map<Long, List<Collective>> queued = new HashMap<>();
    private final Map<Long, Long> ncclMembers = new HashMap<>();
    /** By communicator, traced or not. */
    private final Map<Long, Long> ncclCalls = new HashMap<>();

    private final Set<Long> callers = new HashSet<>();
    private long lastGroupThread = Row.NULL;
    /** Kernels still to come from NCCL's own threads, for calls that were stored untied. */
    private long owedKernels;

    private long untied;
    private long mpiRank = Row.NULL;

    public CollectiveDecoder(ProcessContext context) {
        this.context = context;
    }

    /** MPI's own word, or else that of whatever started the process. */
    public long rank(Map<String, String> variables) {
        return mpiRank != Row.NULL ? mpiRank : RankVariables.rankIn(variables);
    }

    public void beginMpi(RawRecord record) {
        mpiRank = record.get(MpiBeginRecord.RANK);
        Collective call = newCall(record, "mpi", mpiRank);
        call.operation = context.text(record.get(MpiBeginRecord.OPERATION_TEXT));
        call.communicator = context.text(record.get(MpiBeginRecord.COMMUNICATOR_TEXT));
        call.members = record.get(MpiBeginRecord.MEMBERS);
        call.bytes = record.get(MpiBeginRecord.BYTES) < 0 ? Row.NULL : record.get(MpiBeginRecord.BYTES);
        call.stackId = context.stackId(record.get(MpiBeginRecord.STACK));
        open.put(record.thread(), call);
    }

    public void endMpi(RawRecord record) {
        Collective call = open.remove(record.thread());
        if (call != null) {
            call.endNs = record.time();
            addMpi(call);
        }
    }

    public void addCommunicator(RawRecord record) {
        ncclMembers.put(record.get(NcclCommunicatorRecord.ID), record.get(NcclCommunicatorRecord.MEMBERS));
    }

    public void addNccl(RawRecord record, Map<String, String> variables, boolean isTraced) {
        count(record);
        if (!isTraced || !context.wasRecording(record.time(), record.time())) {
            return;
        }
        Collective call = newCall(record, Collective.NCCL, rank(variables));
        long communicator = record.get(NcclCallRecord.COMMUNICATOR);
        call.operation = Collective.operationIn(context.textOr(record.get(NcclCallRecord.NAME_TEXT), ""));
        call.communicator = communicator == 0 ? null : Long.toHexString(communicator);
        call.members = ncclMembers.getOrDefault(communicator, Row.NULL);
        call.endNs = call.startNs;
        call.bytes = record.get(NcclCallRecord.BYTES);
        if (SIZED_PER_MEMBER.contains(call.operation)) {
            call.bytes = call.members == Row.NULL ? Row.NULL : call.bytes * call.members;
        }
        call.stackId = record.tailWords() > 0 ? context.stackId(record.get(NcclCallRecord.TAIL)) : Row.NULL;
        // NCCL launches nothing for these.
        if (call.members == 1 || (record.get(NcclCallRecord.BYTES) == 0 && !"send_recv".equals(call.operation))) {
            context.add(call);
            return;
        }
        callers.add(record.thread());
        List<Collective> waiting = queued.computeIfAbsent(record.thread(), _ -> new ArrayList<>());
        waiting.add(call);
        if (waiting.size() >= MAX_QUEUED) {
            queued.remove(record.thread()).forEach(context::add);
        }
    }

    /** Sends and receives are left out, since a communicator's members need not make as many. */
    private void count(RawRecord record) {
        String operation = Collective.operationIn(context.textOr(record.get(NcclCallRecord.NAME_TEXT), ""));
        if (record.get(NcclCallRecord.COMMUNICATOR) != 0 && !operation.equals("send_recv")) {
            ncclCalls.merge(record.get(NcclCallRecord.COMMUNICATOR), 1L, Long::sum);
        }
    }

    /** They tell which rank is behind where NCCL's kernels were not traced. */
    public void addCallCounts(long nowNs) {
        ncclCalls.forEach((communicator, calls) -> {
            Counter counter = new Counter();
            counter.process = context.process;
            counter.name = Counter.NCCL_CALLS + Long.toHexString(communicator);
            counter.timeNs = nowNs;
            counter.value = (double) calls;
            context.add(counter);
        });
    }

    public boolean awaitsLaunch() {
        return !queued.isEmpty() || owedKernels > 0;
    }

    /** NCCL launches one kernel for a call, or at the end of a group for all of the group's calls. */
    public void launched(@Nullable Launch launch) {
        if (launch == null || !launch.isKernel()) {
            return;
        }
        long thread = launch.call.thread;
        // CUPTI may have no name for a thread's first launch.
        if (!context.textOr(launch.kernelText, "nccl").contains("nccl")) {
            return;
        }
        if (queued.containsKey(thread)) {
            List<Collective> calls = queued.remove(thread);
            calls.forEach(call -> call.stackId = launch.call.stackId);
            store(calls, kernelsFor(calls) == 1 ? launch : null);
        } else if (!callers.contains(thread)) {
            launchedForAnotherThread(launch);
        }
    }

    /** For a non-blocking communicator, NCCL starts a thread to launch each group. Nothing says whose group it is. */
    private void launchedForAnotherThread(Launch launch) {
        if (launch.call.thread != lastGroupThread) {
            lastGroupThread = launch.call.thread;
            List<Collective> calls =
                    queued.values().stream().flatMap(List::stream).toList();
            queued.clear();
            owedKernels += kernelsFor(calls);
            store(calls, owedKernels == 1 ? launch : null);
        }
        owedKernels = Math.max(0, owedKernels - 1);
    }

    /** A kernel serves one thread's calls on one communicator. */
    private static long kernelsFor(List<Collective> calls) {
        return calls.size() == 1
                ? 1
                : calls.stream()
                        .map(call -> call.thread + " " + call.communicator)
                        .distinct()
                        .count();
    }

    /** @param launch null where it is not known which kernel serves the calls */
    private void store(List<Collective> calls, @Nullable Launch launch) {
        for (Collective call : calls) {
            call.callId = launch == null ? Row.NULL : launch.call.callId;
            context.add(call);
        }
        untied += launch == null ? calls.size() : 0;
    }

    public void finish() {
        open.values().forEach(this::addMpi);
        queued.values().forEach(calls -> calls.forEach(context::add));
        if (untied > 0) {
            context.notice(
                    context.process,
                    "nccl_untied",
                    untied + " NCCL calls are not tied to their kernels, since several communicators or threads waited"
                            + " for a launch at once. Those kernels have no size, and are matched by their streams.");
        }
    }

    private Collective newCall(RawRecord record, String library, long rank) {
        Collective call = new Collective();
        call.process = context.process;
        call.thread = record.thread();
        call.rank = rank;
        call.library = library;
        call.startNs = record.time();
        return call;
    }

    /** The range puts it on the timeline, as NCCL's own ranges do for its calls. */
    private void addMpi(Collective call) {
        context.add(call);
        Range range = context.newRange("mpi", "MPI " + call.operation, call.thread, call.startNs);
        range.endNs = call.endNs;
        context.add(range);
    }
}
