package dev.warpline.capture;

import dev.warpline.capture.Records.MpiBeginRecord;
import dev.warpline.capture.Records.NcclCallRecord;
import dev.warpline.capture.Records.NcclCommunicatorRecord;
import dev.warpline.trace.Collective;
import dev.warpline.trace.Range;
import dev.warpline.trace.RankVariables;
import dev.warpline.trace.Row;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stores the calls of MPI and NCCL, and tells the process's rank. */
final class CollectiveDecoder implements Serializable {
    /** A communicator of one rank launches nothing, so its calls would wait for ever. */
    private static final int MAX_QUEUED = 4096;

    private static final Set<String> SIZED_PER_MEMBER =
            Set.of("all_gather", "reduce_scatter", "all_to_all", "gather", "scatter");

    private final ProcessContext context;
    private final Map<Long, Collective> open = new HashMap<>();
    private final Map<Long, List<Collective>> queued = new HashMap<>();
    private final Map<Long, Long> ncclMembers = new HashMap<>();
    private long mpiRank = Row.NULL;

    CollectiveDecoder(ProcessContext context) {
        this.context = context;
    }

    /** MPI's own word, or else that of whatever started the process. */
    long rank(Map<String, String> variables) {
        return mpiRank != Row.NULL ? mpiRank : RankVariables.rankIn(variables);
    }

    void beginMpi(RawRecord record) {
        mpiRank = record.get(MpiBeginRecord.RANK);
        Collective call = newCall(record, "mpi", mpiRank);
        call.operation = context.text(record.get(MpiBeginRecord.OPERATION_TEXT));
        call.communicator = context.text(record.get(MpiBeginRecord.COMMUNICATOR_TEXT));
        call.members = record.get(MpiBeginRecord.MEMBERS);
        call.bytes = record.get(MpiBeginRecord.BYTES) < 0 ? Row.NULL : record.get(MpiBeginRecord.BYTES);
        call.stackId = context.stackId(record.get(MpiBeginRecord.STACK));
        open.put(record.thread(), call);
    }

    void endMpi(RawRecord record) {
        Collective call = open.remove(record.thread());
        if (call != null) {
            call.endNs = record.time();
            addMpi(call);
        }
    }

    void addCommunicator(RawRecord record) {
        ncclMembers.put(record.get(NcclCommunicatorRecord.ID), record.get(NcclCommunicatorRecord.MEMBERS));
    }

    void addNccl(RawRecord record, Map<String, String> variables) {
        if (!context.wasRecording(record.time(), record.time())) {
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
        List<Collective> waiting = queued.computeIfAbsent(record.thread(), _ -> new ArrayList<>());
        waiting.add(call);
        if (waiting.size() >= MAX_QUEUED || call.members == 1) {
            queued.remove(record.thread()).forEach(context::add);
        }
    }

    boolean awaitsLaunch() {
        return !queued.isEmpty();
    }

    /** NCCL launches one kernel for a call, or at the end of a group for all of the group's calls. */
    void launched(@Nullable Launch launch) {
        if (launch == null
                || launch.role != Records.ROLE_KERNEL
                || !context.textOr(launch.kernelText, "nccl").contains("nccl")) {
            return;
        }
        for (Collective call : Objects.requireNonNullElse(queued.remove(launch.call.thread), List.<Collective>of())) {
            call.callId = launch.call.callId;
            call.stackId = launch.call.stackId;
            context.add(call);
        }
    }

    void finish() {
        open.values().forEach(this::addMpi);
        queued.values().forEach(calls -> calls.forEach(context::add));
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
