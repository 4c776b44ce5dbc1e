package dev.warpline.report;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.Scope;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Page;
import dev.warpline.store.Values;
import dev.warpline.trace.MemoryFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The summary's lead when memory ran out: the request, its cause, and what held the memory.
 *
 * @param resident the processes' own memory, if one of them was or may have been killed for it
 */
public record MemoryScreen(List<String> verdict, List<Values> parts, List<Values> holders, List<Values> resident) {
    private static final Report HOLDERS = SqlReport.named("tensors");
    private static final Report RESIDENT = SqlReport.named("host-memory");
    private static final int TOP = 4;
    /** A part smaller than this share of what the program holds is not worth a mention. */
    private static final double MIN_SHARE = 0.005;

    /** A snapshot has nothing but memory to tell of. */
    private static final String FACTS = """
            SELECT EXISTS (FROM memory_failures), EXISTS (FROM settings WHERE name = 'snapshot')""";

    /** Where the system's count of such kills can't be read, SIGKILL is the only sign of one. */
    private static final String MAY_BE_KILL = """
            SELECT (SELECT count(*) FROM memory_failures WHERE allocator = '%s') + (SELECT count(*) FROM process_memory
              WHERE device IS NULL AND bytes > 2e8 AND process IN (SELECT process FROM processes WHERE exit_status = 137))""".formatted(MemoryFailure.SYSTEM);

    /** @param endedBadly whether the program did */
    static MemoryScreen of(Scope scope, boolean endedBadly) {
        Values facts = scope.database().row(FACTS);
        boolean failed = facts.flag(1);
        boolean isSnapshot = facts.flag(2);
        boolean mayBeKill = (failed || endedBadly) && scope.database().number(MAY_BE_KILL) > 0;
        boolean leads = failed || isSnapshot;
        return new MemoryScreen(
                leads ? Reports.notes("memory-verdict", scope) : List.of(),
                leads ? ofFirstMoment(SqlReport.named("device-memory"), scope) : List.of(),
                leads ? ofFirstMoment(HOLDERS, scope) : List.of(),
                mayBeKill ? brief(RESIDENT, scope) : List.of());
    }

    private static List<Values> ofFirstMoment(Report report, Scope scope) {
        return brief(report, scope).stream()
                .filter(row -> row.number("position") == 0)
                .toList();
    }

    private static List<Values> brief(Report report, Scope scope) {
        List<Values> rows = new ArrayList<>();
        report.rows().produce(scope, Report.Options.of(true, _ -> {}), row -> rows.add(row.copy()));
        return rows;
    }

    void print(Page page) {
        if (!verdict.isEmpty()) {
            page.heading(verdict.getFirst(), "");
            verdict.stream().skip(1).forEach(page::prose);
        }
        long held = holders.stream().mapToLong(row -> row.number("bytes")).sum();
        Predicate<Values> matters = row -> row.real("bytes") >= MIN_SHARE * (double) held;
        if (parts.stream().filter(matters).count() > 1) {
            page.prose(parts.stream()
                    .filter(matters)
                    .map(part -> part.text("label") + " " + Figures.bytes(part.number("bytes")))
                    .collect(Collectors.joining(", ", "All of the memory: ", ".")));
        }
        table("What held it", HOLDERS, holders.stream().filter(matters).toList(), page);
        table("Host memory", RESIDENT, resident, page);
    }

    private static void table(String title, Report report, List<Values> rows, Page page) {
        if (!rows.isEmpty()) {
            page.heading(title, "");
            Output table = page.table(report.columns());
            rows.stream().limit(TOP).map(report::cells).forEach(table::row);
            table.end();
        }
    }
}
