package dev.warpline.trace;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One rank's call of a collective operation: a row of {@code collectives}. */
public final class Collective implements Row {
    /** Its calls only queue work, which a kernel carries out. RCCL counts as this too. */
    public static final String NCCL = "nccl";

    public long process = NULL;
    public long thread = NULL;
    /** In the whole job, where the call itself tells. */
    public long rank = NULL;
    /** {@link #NCCL}, {@code mpi} or {@code gloo}. */
    public @Nullable String library;
    /** {@code all_reduce}, {@code all_gather}, {@code broadcast}, {@code barrier}, {@code send_recv} and so on. */
    public @Nullable String operation;
    /** The same on all of its members. */
    public @Nullable String communicator;

    public long members = NULL;
    /** Of the larger of a rank's input and output. */
    public long bytes = NULL;

    public long startNs = NULL;
    /** Null for a call that never returned. */
    public long endNs = NULL;
    /** The launch of the kernel that carries it out. */
    public long callId = NULL;
    /** That kernel, where the source names it and not its launch. */
    public long opId = NULL;

    public long stackId = NULL;

    /** Libraries spell one operation in many ways: {@code AllReduce}, {@code allreduce_coalesced}, and so on. */
    public static String operationIn(String name) {
        String letters = name.toLowerCase(Locale.ROOT).replace("_", "");
        return OPERATIONS.stream()
                .filter(operation -> letters.contains(operation.replace("_", "")))
                .findFirst()
                .orElse(letters.contains("send") || letters.contains("recv") ? "send_recv" : "other");
    }

    /** A name that holds another comes before it. */
    public static final List<String> OPERATIONS = List.of(
            "all_reduce",
            "all_gather",
            "reduce_scatter",
            "all_to_all",
            "broadcast",
            "barrier",
            "send_recv",
            "reduce",
            "gather",
            "scatter");
}
