package dev.warpline.importers.text;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.text.Header.Cells;
import dev.warpline.importers.text.Lines.Line;
import dev.warpline.trace.kernel.KernelLine;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One launch's source page, of {@code --print-source cuda,sass}: for each file, its lines with their instructions
 * below them. Code with no line information has no such table.
 */
public final class NcuSourcePage {
    private static final List<String> REQUIRED = List.of("lineno", "source", "address");

    private static final Map<String, String> COUNTS = Map.of(
            "instructionsexecuted", "inst_executed",
            "threadinstructionsexecuted", "thread_inst_executed",
            "divergentbranches", "smsp__branch_targets_threads_divergent",
            "l1wavefrontssharedexcessive", "derived__memory_l1_wavefronts_shared_excessive",
            "l2theoreticalsectorsglobalexcessive", "derived__memory_l2_theoretical_sectors_global_excessive",
            "l2theoreticalsectorslocal", "memory_l2_theoretical_sectors_local");

    /** The page shortens these reasons. */
    private static final Map<String, String> STALLS = Map.of(
            "dispatch", "dispatch_stall",
            "imc", "imc_miss",
            "lg", "lg_throttle",
            "long_sb", "long_scoreboard",
            "math", "math_pipe_throttle",
            "mio", "mio_throttle",
            "no_inst", "no_instructions",
            "short_sb", "short_scoreboard",
            "sleep", "sleeping",
            "tex", "tex_throttle");

    private NcuSourcePage() {}

    public static void read(Source source, long profileId, TraceBuilder trace) throws IOException {
        try (Lines lines = new Lines(source, trace)) {
            Header header = null;
            String file = "";
            for (Line line = lines.next(); line != null; line = lines.next()) {
                String text = line.text();
                if (text.startsWith("\"File Path\",")) {
                    file = Csv.split(text, ',').cells().get(1);
                } else if (text.startsWith("\"Line No\",")) {
                    header = Header.of(text, REQUIRED);
                } else if (header != null && text.matches("\"\\d.*")) {
                    addLine(header, wholeRow(header, line, lines), profileId, file, trace);
                }
            }
        }
    }

    /** A source file from Windows leaves its carriage return inside the cell. */
    private static Cells wholeRow(Header header, Line line, Lines lines) throws IOException {
        Cells row = header.row(line, lines);
        Line rest = row.isWhole() ? null : lines.next();
        return rest == null
                ? row
                : header.row(new Line("", line.text() + rest.text(), line.number(), rest.ended()), lines);
    }

    private static void addLine(Header header, Cells row, long profileId, String file, TraceBuilder trace) {
        if (!row.isWhole()) {
            trace.lose(Damage.BAD_RECORD, file + ":" + row.text("lineno"));
            return;
        }
        header.spellings().forEach((column, spelling) -> {
            String metric = metricOf(column, spelling);
            if (metric != null && row.whole(column) > 0) {
                KernelLine line = new KernelLine();
                line.profileId = profileId;
                line.file = file;
                line.line = row.whole("lineno");
                line.text = List.of("", "<Unable to open source file>").contains(row.text("source"))
                        ? null
                        : row.text("source");
                line.metric = metric;
                line.value = row.whole(column);
                trace.add(line);
            }
        });
    }

    private static @Nullable String metricOf(String column, String spelling) {
        if (!spelling.matches("stall_\\w+")) {
            return COUNTS.get(column);
        }
        String reason = spelling.substring("stall_".length());
        return "smsp__pcsamp_warps_issue_stalled_" + STALLS.getOrDefault(reason, reason);
    }
}
