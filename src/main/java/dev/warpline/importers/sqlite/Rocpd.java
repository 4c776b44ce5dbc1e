package dev.warpline.importers.sqlite;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Ops;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.rocm.Agent;
import dev.warpline.importers.rocm.RocprofProcess;
import dev.warpline.importers.rocm.RocprofProcess.Stamp;
import dev.warpline.importers.rocm.RocprofRun;
import dev.warpline.importers.sqlite.SqliteFile.Cells;
import dev.warpline.importers.sqlite.SqliteFile.Handler;
import dev.warpline.system.Problem;
import dev.warpline.trace.GpuOp;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;

/**
 * rocpd, the SQLite file of rocprofv3 since ROCm 7. Its tables change between versions, so it is read through its
 * documented views. A merged file holds several processes, each with a GUID and tables of its own. The user's environment is not read.
 */
public final class Rocpd {
    private static final String DISPATCHES = "rocpd_kernel_dispatch";

    private final SqliteFile file;
    private final TraceBuilder trace;
    private final RocprofRun run;

    private Rocpd(SqliteFile file, TraceBuilder trace, RocprofRun run) {
        this.file = file;
        this.trace = trace;
        this.run = run;
    }

    public static boolean recognises(Source source) throws IOException {
        return SqliteFile.hasTable(source, name -> name.startsWith(DISPATCHES));
    }

    public static void read(Source source, TraceBuilder trace) throws IOException {
        try (SqliteFile file = SqliteFile.open(source);
                RocprofRun run = new RocprofRun(source, trace)) {
            file.verify();
            file.allowViews();
            if (!file.has("kernels")) {
                throw new Problem(
                        source.name() + " is a rocpd file, but lacks the view `kernels`.",
                        "Check that rocprofv3 finished writing it; `rocpd merge -i FILE` writes a copy with views.");
            }
            Rocpd reader = new Rocpd(file, trace, run);
            List<String> parts = file.endingsAfter(DISPATCHES);
            if (parts.size() < 2) {
                reader.all();
            } else {
                // The views of a merged file join every process's tables with every other's, which takes far longer.
                for (String part : parts) {
                    file.narrowViews(part);
                    reader.all();
                }
            }
            run.finish();
        }
    }

    private void all() {
        file.each("processes", this::describe);
        file.each("rocpd_info_agent", this::agent);
        file.each("threads", row -> {
            if (row.text("name") != null) {
                trace.thread(process(row).info.process, row.number("tid")).name = row.text("name");
            }
        });
        joined("regions", "rocpd_region", row -> region(row, stamp(row)));
        if (file.has("samples", "category")) {
            file.query("SELECT * FROM samples WHERE category LIKE '%marker%'", this::mark);
        }
        joined("kernels", DISPATCHES, this::kernel);
        joined("memory_copies", "rocpd_memory_copy", this::copy);
        file.each("memory_allocations", "ORDER BY start", this::memory);
    }

    /** A view's joins drop the records whose name, thread or agent is missing, so those beneath are counted. */
    private void joined(String view, String records, Handler handler) {
        long stored = file.count(records);
        long shown = file.each(view, "", stored, handler);
        for (long missing = shown; missing < stored; missing++) {
            trace.lose(Damage.BAD_RECORD, "the view " + view + " lacks a row of " + records);
        }
    }

    private RocprofProcess process(Cells row) throws SQLException {
        return run.process(Objects.toString(row.text("guid"), ""));
    }

    private void describe(Cells row) throws SQLException {
        RocprofProcess process = process(row);
        process.info.pid = row.number("pid");
        process.info.host = row.text("hostname");
        process.info.command = row.text("command");
        process.lasted(row.number("start"), row.number("end"));
    }

    private void agent(Cells row) throws SQLException {
        Map<String, Object> properties = object(row.text("extdata"));
        String product = row.text("product_name");
        Agent agent =
                new Agent(name -> name.equals("product_name") ? product : Objects.toString(properties.get(name), null));
        process(row).agent(row.number("logical_index"), agent);
    }

    private void mark(Cells row) throws SQLException {
        long time = row.number("timestamp");
        region(row, new Stamp(row.number("tid"), NULL, time, time));
    }

    private void region(Cells row, Stamp stamp) throws SQLException {
        String category = Objects.toString(row.text("category"), "");
        // A marker bears the name of ROCTx's function, and its own beside it.
        Object message =
                category.startsWith("MARKER") ? object(row.text("extdata")).get("message") : null;
        process(row).region(category, message == null ? name(row) : message.toString(), stamp);
    }

    private void kernel(Cells row) throws SQLException {
        GpuOp op = Ops.kernel(name(row));
        op.device = agent(row, "agent");
        op.stream = row.number("stream_id");
        op.registers = either(row, "vgpr_count", "arch_vgpr_count");
        op.staticSharedBytes = either(row, "lds_size", "lds_block_size");
        op.localBytes = row.number("scratch_size");
        Ops.shapeOfItems(op, new long[] {row.number("grid_x"), row.number("grid_y"), row.number("grid_z")}, new long[] {
            row.number("workgroup_x"), row.number("workgroup_y"), row.number("workgroup_z")
        });
        process(row).kernel(op, row.number("queue_id"), stamp(row));
    }

    private void copy(Cells row) throws SQLException {
        long from = agent(row, "src_agent");
        long to = agent(row, "dst_agent");
        process(row).copy(name(row), from, to, row.number("stream_id"), row.number("size"), stamp(row));
    }

    private void memory(Cells row) throws SQLException {
        if (!"SCRATCH".equals(row.text("level"))) {
            String type = Objects.toString(row.text("type"), "");
            process(row).memory(type, agent(row, "agent"), row.number("address"), row.number("size"), stamp(row));
        }
    }

    /** What rocpd calls a correlation id is the user's own. The one that joins a call to its work is the stack id. */
    private static Stamp stamp(Cells row) throws SQLException {
        return new Stamp(row.number("tid"), row.number("stack_id"), row.number("start"), row.number("end"));
    }

    private String name(Cells row) throws SQLException {
        String name = row.text("name");
        if (name == null) {
            trace.lose(Damage.NO_NAME, "");
        }
        return name == null ? "[unnamed]" : name;
    }

    private static long agent(Cells row, String which) throws SQLException {
        return either(row, which + "_log_index", which + "_logical_index");
    }

    /** Version 4 of the schema renames some columns. */
    private static long either(Cells row, String column, String laterColumn) throws SQLException {
        long value = row.number(column);
        return value == NULL ? row.number(laterColumn) : value;
    }

    private static Map<String, Object> object(@Nullable String text) {
        try {
            return text == null ? Map.of() : Objects.requireNonNullElse(JSON.std.mapFrom(text), Map.of());
        } catch (JacksonException damaged) {
            return Map.of();
        }
    }
}
