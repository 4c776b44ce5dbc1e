package dev.warpline.view.endpoints;

import dev.warpline.analysis.diff.Ending;
import dev.warpline.report.Diagnostics;
import dev.warpline.report.Summary;
import dev.warpline.store.Database;
import dev.warpline.trace.Notice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How a run ended, and all that the terminal warns of and notes.
 *
 * @param troubles a few words for each thing that went wrong; none for a run that ended well
 * @param reasons the notices that explain those
 * @param losses a sentence on each
 * @param notes the other notices
 */
public record Outcome(List<String> troubles, List<String> reasons, List<String> losses, List<String> notes) {
    private static final Set<String> REASONS =
            Set.of(Notice.KILLED, Notice.DIAGNOSIS, Notice.HANG, Notice.DEVICE_FAULT);

    static Outcome of(Summary summary, Database database) {
        Diagnostics diagnostics = summary.diagnostics().without(Notice.INTERRUPTED);
        List<String> codes =
                diagnostics.notices().stream().map(Diagnostics.Notice::code).toList();
        List<String> troubles = new ArrayList<>();
        if (database.number("SELECT count(*) FROM memory_failures") > 0) {
            troubles.add("out of memory");
        }
        if (codes.contains(Notice.HANG)) {
            troubles.add("hung in a collective");
        } else if (!codes.contains(Notice.RUNNING) && database.number("SELECT count(*) FROM unfinished_work") > 0) {
            troubles.add("GPU work never finished");
        }
        Ending ending = Ending.of(database);
        if (ending.severity() != Ending.Severity.NORMAL) {
            troubles.add(ending.words());
        }
        Map<Boolean, List<String>> notices = diagnostics.notices().stream()
                .collect(Collectors.partitioningBy(
                        notice -> REASONS.contains(notice.code()),
                        Collectors.mapping(Diagnostics.Notice::message, Collectors.toList())));
        return new Outcome(
                troubles,
                notices.getOrDefault(true, List.of()),
                diagnostics.losses().stream().map(Diagnostics.Loss::sentence).toList(),
                notices.getOrDefault(false, List.of()));
    }
}
