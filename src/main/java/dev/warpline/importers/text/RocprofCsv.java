package dev.warpline.importers.text;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.Ops;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.rocm.Agent;
import dev.warpline.importers.rocm.RocprofProcess;
import dev.warpline.importers.rocm.RocprofProcess.Stamp;
import dev.warpline.importers.rocm.RocprofRun;
import dev.warpline.importers.text.Header.Cells;
import dev.warpline.importers.text.Lines.Line;
import dev.warpline.system.Problem;
import dev.warpline.trace.GpuOp;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The CSV tables of one run of rocprof, which are the source's {@link Source#parts}. */
public final class RocprofCsv {
    /** A spreadsheet keeps 15 digits of a number. */
    private static final long SPREADSHEET_EXACT = 1_000_000_000_000_000L;

    private static final int ROWS_TO_SHOW_ROUNDING = 4;

    private final TraceBuilder trace;
    private final RocprofRun run;

    /** Each agent's logical number, by its GUID and the other ways in which a table may name it. */
    private final Map<List<String>, Long> agents = new HashMap<>();

    private final Map<List<String>, Long> agentsOfType = new HashMap<>();
    private long previousDispatch = NULL;
    private long rows;
    private long roundRows;

    private RocprofCsv(TraceBuilder trace, RocprofRun run) {
        this.trace = trace;
        this.run = run;
    }

    public static boolean recognises(Source source) throws IOException {
        return RocprofTable.of(source) != null;
    }

    public static void read(Source source, TraceBuilder trace) throws IOException {
        try (RocprofRun run = new RocprofRun(source, trace)) {
            RocprofCsv csv = new RocprofCsv(trace, run);
            Problem ifEmpty = null;
            for (Source part : source.parts()) {
                if (source.parts().size() > 1) {
                    trace.nowReading(part.name());
                }
                ifEmpty = csv.table(part);
            }
            if (!run.finish()) {
                throw Objects.requireNonNull(ifEmpty);
            }
        }
    }

    /** @return what to say if the run has no rows */
    private Problem table(Source source) throws IOException {
        RocprofTable table = Objects.requireNonNull(RocprofTable.of(source));
        rows = 0;
        roundRows = 0;
        try (Lines lines = new Lines(source, trace)) {
            Header header = null;
            for (Line line = lines.next(); line != null; line = lines.next()) {
                Header found = table.headerIn(line.text());
                if (found != null) {
                    found.begin(line, lines, trace);
                    header = found;
                } else if (header != null) {
                    Cells row = header.row(line, lines);
                    if (!row.isBlank() && !(row.isWhole() && add(table, header, row))) {
                        lines.leaveOut(line);
                    }
                }
            }
            if (rows >= ROWS_TO_SHOW_ROUNDING && roundRows == rows) {
                trace.lose(Damage.ROUNDED, "");
            }
            return lines.refusal(
                    lines.last(),
                    table == RocprofTable.AGENTS
                            ? "the table lists the machine's agents, and no work"
                            : "the table ends with no row that can be read",
                    "Name the run's whole folder, or record again with `rocprofv3 --kernel-trace`.");
        }
    }

    /** False for what is no record. A spreadsheet's row of totals has timestamps too. */
    private boolean add(RocprofTable table, Header header, Cells row) {
        RocprofProcess process = run.process(row.text("guid"));
        if (table == RocprofTable.AGENTS) {
            addAgent(process, row);
            return true;
        }
        Stamp stamp = new Stamp(
                row.whole("threadid"),
                row.whole("correlationid"),
                timestamp(row, table.start()),
                timestamp(row, table.end()));
        String name = row.text(table.subject());
        if (stamp.startNs() == NULL
                || (name.isEmpty() && !row.text("domain").startsWith("MARKER"))
                || (header.has("kind") && !Header.key(row.text("kind")).equals(table.kind))) {
            return false;
        }
        process.info.pid = Math.max(process.info.pid, row.whole("processid"));
        switch (table) {
            case CALLS -> process.region(row.text("domain"), name, stamp);
            case COPIES -> {
                long from = agent(row, "sourceagentid");
                long to = agent(row, "destinationagentid");
                process.copy(name, from, to, row.whole("streamid"), any(row, "bytes", "size"), stamp);
            }
            case ALLOCATIONS -> {
                long address = RocprofProcess.address(row.text("address"));
                process.memory(name, agent(row, "agentid"), address, row.whole("allocationsize"), stamp);
            }
            default -> {
                // counter_collection.csv repeats a dispatch for each counter.
                if (table == RocprofTable.COUNTERS && row.whole("dispatchid") == previousDispatch) {
                    return true;
                }
                previousDispatch = row.whole("dispatchid");
                process.kernel(kernel(row), row.whole("queueid"), stamp);
            }
        }
        rows++;
        roundRows +=
                stamp.startNs() >= SPREADSHEET_EXACT && stamp.startNs() % 10 == 0 && stamp.endNs() % 10 == 0 ? 1 : 0;
        return true;
    }

    /** A bare number is the node's. With {@code --agent-index type-relative} it says {@code GPU 0}. */
    private void addAgent(RocprofProcess process, Cells row) {
        long number = row.whole("logicalnodeid");
        process.agent(number, new Agent(property -> row.text(Header.key(property))));
        agents.put(List.of(row.text("guid"), row.text("nodeid")), number);
        long ofType = agentsOfType.merge(List.of(row.text("guid"), row.text("agenttype")), 1L, Long::sum) - 1;
        agents.put(List.of(row.text("guid"), row.text("agenttype") + " " + ofType), number);
    }

    private long agent(Cells row, String column) {
        String label = row.text(column);
        Long known = agents.get(List.of(row.text("guid"), label));
        return known != null ? known : Decimals.whole(label.replaceFirst("^\\D++", ""));
    }

    private GpuOp kernel(Cells row) {
        GpuOp op = Ops.kernel(row.text("kernelname"));
        op.device = agent(row, row.text("agentid").isEmpty() ? "gpuid" : "agentid");
        op.stream = row.whole("streamid");
        op.registers = any(row, "vgprcount", "archvgpr", "vgpr");
        op.staticSharedBytes = any(row, "ldsblocksize", "groupsegmentsize", "lds");
        op.localBytes = any(row, "scratchsize", "privatesegmentsize", "scr");
        Ops.shapeOfItems(op, sizes(row, "gridsize", "grd"), sizes(row, "workgroupsize", "wgr"));
        return op;
    }

    private static long any(Cells row, String... spellings) {
        return Arrays.stream(spellings).mapToLong(row::whole).max().orElse(NULL);
    }

    /** By axis where the table has that, or else as one product. */
    private static long[] sizes(Cells row, String column, String shortColumn) {
        long[] axes = row.axes(column);
        return axes.length > 0 ? axes : new long[] {any(row, column, shortColumn)};
    }

    private static long timestamp(Cells row, String column) {
        String text = row.text(column);
        BigDecimal value = text.contains("E") || text.contains("e") ? row.decimal(column) : null;
        if (value != null && value.scale() < -1) {
            throw row.refusal(
                    "the timestamp " + text + " has lost its last digits, as a spreadsheet saves it",
                    "Use the file as rocprof wrote it: durations can't be had from these.");
        }
        return row.whole(column);
    }
}
