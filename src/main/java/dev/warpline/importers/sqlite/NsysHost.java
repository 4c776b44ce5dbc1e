package dev.warpline.importers.sqlite;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Decimals;
import dev.warpline.importers.Nesting;
import dev.warpline.importers.Ops;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.sqlite.SqliteFile.Cells;
import dev.warpline.trace.Call;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.Sample;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.collections4.map.LRUMap;

/** The host's side of an export of Nsight Systems: processes, calls, ranges and samples. */
final class NsysHost {
    private static final String CALLS = Activities.TABLE + "RUNTIME";
    private static final String NVTX = "NVTX_EVENTS";
    private static final String SAMPLES = "COMPOSITE_EVENTS";
    private static final int ID_BITS = 24;
    private static final long ID_MASK = (1L << ID_BITS) - 1;
    private static final int MARK = 34;
    private static final int THREAD_NAME = 39;
    private static final int PUSH_POP = 59;
    private static final int START_END = 60;
    private static final int DOMAIN_NAME = 75;

    private final SqliteFile file;
    private final TraceBuilder trace;
    private final Strings strings;
    private final NsysStacks stacks;
    private final Map<Long, ProcessInfo> processes = new HashMap<>();
    private final Set<Long> threads = new HashSet<>();
    private final Map<Long, Long> stacksOfCalls = new LRUMap<>(1 << 19, 16);
    private long originNs;

    NsysHost(SqliteFile file, TraceBuilder trace, Strings strings) {
        this.file = file;
        this.trace = trace;
        this.strings = strings;
        stacks = new NsysStacks(file, trace, strings);
    }

    void read() {
        file.each("TARGET_INFO_SESSION_START_TIME", row -> originNs = Math.max(0, row.number("utcEpochNs")));
        calls();
        ranges();
        samples();
    }

    long time(Cells row, String column) throws SQLException {
        return Decimals.sum(originNs, row.number(column));
    }

    long process(Cells row) throws SQLException {
        long global = row.number("globalTid") != NULL ? row.number("globalTid") : row.number("globalPid");
        if (global == NULL && processes.size() == 1) {
            return processes.values().iterator().next().process;
        }
        return processes.computeIfAbsent(
                        global >> ID_BITS, id -> trace.newProcess(global == NULL ? NULL : id & ID_MASK))
                .process;
    }

    /** The traced processes of that pid: one, or one on each of several machines. */
    List<Long> processesOf(long pid) {
        return processes.values().stream()
                .filter(process -> process.pid == pid)
                .map(process -> process.process)
                .toList();
    }

    long stackOfCall(long process, long correlation) {
        return stacksOfCalls.getOrDefault(trace.callOf(process, correlation), NULL);
    }

    /** Names the processes and threads that have been seen, and no others. */
    void name() {
        file.each("PROCESSES", row -> {
            ProcessInfo process = processes.get(row.number("globalPid") >> ID_BITS);
            if (process != null) {
                process.command = row.text("name");
            }
        });
        file.each("ThreadNames", row -> {
            if (threads.contains(row.number("globalTid")) && trace.thread(process(row), thread(row)).name == null) {
                trace.thread(process(row), thread(row)).name = strings.get(row.number("nameId"));
            }
        });
        file.each("MPI_RANKS", row -> {
            ProcessInfo process = processes.get(row.number("globalTid") >> ID_BITS);
            if (process != null) {
                process.rank = row.number("rank");
            }
        });
    }

    private long thread(Cells row) throws SQLException {
        long global = row.number("globalTid");
        TraceBuilder.checkLanes(threads.size());
        threads.add(global);
        return global == NULL ? NULL : global & ID_MASK;
    }

    /** A call with a backtrace is listed twice: CUPTI's record, and one that has the chain. */
    private void calls() {
        Map<List<Long>, Long> chains = new LRUMap<>(1 << 19, 16);
        String clauses = "";
        NsysBacktraces backtraces = new NsysBacktraces(stacks, trace);
        if (file.has(CALLS, "callchainId")) {
            backtraces.examine(file, CALLS, strings);
            String twinned = "callchainId IS NOT NULL AND (globalTid, correlationId) IN"
                    + " (SELECT globalTid, correlationId FROM " + CALLS + " WHERE callchainId IS NULL)";
            file.each(CALLS, "WHERE " + twinned, row -> chains.put(callKey(row), row.number("callchainId")));
            clauses = "WHERE (" + twinned + ") IS NOT TRUE";
        }
        file.each(CALLS, clauses, row -> {
            Call call = new Call();
            call.process = process(row);
            call.thread = thread(row);
            call.name = Ops.withoutVersion(strings.required(row.number("nameId")));
            call.api = "cuda_driver".equals(Ops.apiOf(call.name)) ? "cuda_driver" : "cuda";
            call.startNs = time(row, "start");
            call.endNs = time(row, "end");
            call.error = row.number("returnValue");
            call.correlation = row.id("correlationId");
            call.stackId = backtraces.stackOf(call.name, chains.getOrDefault(callKey(row), row.number("callchainId")));
            trace.call(call);
            if (call.stackId != NULL) {
                stacksOfCalls.put(call.callId, call.stackId);
            }
        });
    }

    private static List<Long> callKey(Cells row) throws SQLException {
        return List.of(row.number("globalTid"), row.number("correlationId"));
    }

    private void ranges() {
        Map<List<Long>, String> domains = new LRUMap<>(1 << 14, 16);
        file.each(NVTX, "WHERE eventType IN (" + DOMAIN_NAME + ", " + THREAD_NAME + ")", row -> {
            if (row.number("eventType") == DOMAIN_NAME) {
                domains.put(List.of(process(row), row.number("domainId")), label(row));
            } else {
                trace.thread(process(row), thread(row)).name = label(row);
            }
        });
        Map<Long, Nesting<Long>> open = new HashMap<>();
        // 70 and 71 are the ranges of the NVTXT text format.
        String kinds = "WHERE eventType IN (" + MARK + ", " + PUSH_POP + ", " + START_END + ", 70, 71)";
        file.each(NVTX, kinds + " ORDER BY start, end IS NULL DESC, end DESC", row -> {
            Range range = range(row, "nvtx", label(row));
            range.domain = domains.get(List.of(range.process, row.number("domainId")));
            if (row.number("eventType") == MARK) {
                range.endNs = range.startNs;
            }
            Nesting.addRange(open.computeIfAbsent(row.number("globalTid"), _ -> new Nesting<>()), range, trace);
        });
        file.each("OSRT_API", row -> trace.range(range(row, "os", strings.required(row.number("nameId")))));
        for (String table : List.of("P2P", "COLLECTIVES", "START_WAIT", "OTHER")) {
            file.each("MPI_" + table + "_EVENTS", row -> trace.range(range(row, "mpi", label(row))));
        }
    }

    private Range range(Cells row, String source, String name) throws SQLException {
        return Ops.range(process(row), thread(row), source, name, time(row, "start"), time(row, "end"));
    }

    private String label(Cells row) throws SQLException {
        String text = row.text("text") != null ? row.text("text") : strings.get(row.number("textId"));
        return text == null ? "[unnamed]" : text;
    }

    /** The export doesn't say how long a sample stands for, so that is the median gap between a thread's samples. */
    private void samples() {
        if (file.count(SAMPLES) == 0) {
            return;
        }
        // The other rows are backtraces taken as a thread is switched out.
        String timed = file.has(SAMPLES, "cpuCycles") ? "WHERE cpuCycles <> 0" : "";
        long periodNs = file.number("""
                WITH gaps AS (SELECT start - lag(start) OVER (PARTITION BY globalTid ORDER BY start) AS gap FROM %s %s)
                SELECT gap FROM gaps WHERE gap > 0 ORDER BY gap
                LIMIT 1 OFFSET (SELECT count(*) / 2 FROM gaps WHERE gap > 0)""".formatted(SAMPLES, timed));
        file.each(SAMPLES, timed, row -> {
            Sample sample = new Sample();
            sample.process = process(row);
            sample.thread = thread(row);
            sample.timeNs = time(row, "start");
            sample.stackId = stacks.idOf("SAMPLING_CALLCHAINS", row.number("id"));
            sample.state = "running";
            sample.weightNs = periodNs;
            trace.sample(sample);
        });
    }
}
