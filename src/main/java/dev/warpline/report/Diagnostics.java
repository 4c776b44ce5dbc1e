package dev.warpline.report;

import static dev.warpline.trace.Notice.DIAGNOSIS;
import static dev.warpline.trace.Notice.HANG;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.ranks.JobSize;
import dev.warpline.analysis.ranks.Rounds;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Unit;
import dev.warpline.store.Engine;
import dev.warpline.system.Resources;
import dev.warpline.system.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a trace says is missing from it, and what else its reader should know. */
public record Diagnostics(List<Loss> losses, List<Notice> notices) {
    /** All the losses of one cause. */
    public record Loss(String cause, long count, String detail) {
        public String sentence() {
            return Unit.COUNT.show(count) + " " + (count == 1 ? singular(detail) : detail);
        }

        /** Words that the table does not list, such as an importer's, already fit their count. */
        private static String singular(String stored) {
            for (String forms : Resources.lines(Diagnostics.class, "losses.txt").toList()) {
                String several = Words.forCount(forms, 2);
                if (stored.startsWith(several)) {
                    return Words.forCount(forms, 1) + stored.substring(several.length());
                }
            }
            return stored;
        }
    }

    /** A notice, once however many processes gave it. */
    public record Notice(String code, String message) {
        void print(Terminal terminal) {
            if (code.equals(DIAGNOSIS)) {
                terminal.say("error ", message.lines().findFirst().orElse(""));
                message.lines().skip(1).forEach(terminal::paragraph);
            } else {
                terminal.say("note: ", message);
            }
        }
    }

    public static Diagnostics of(Engine database) {
        List<Loss> losses = new ArrayList<>(database.list(
                "SELECT cause, sum(count), coalesce(detail, cause) FROM losses GROUP BY ALL ORDER BY 2 DESC, 3",
                row -> new Loss(String.valueOf(row.text(1)), row.number(2), String.valueOf(row.text(3)))));
        // It is not stored, since merging traces mends it. One rank's file claims nothing about the job.
        JobSize job = JobSize.stated(database);
        if (job.held() > 1 && job.missing() > 0) {
            losses.add(new Loss(
                    "missing_ranks",
                    job.missing(),
                    "of the job's " + Unit.COUNT.show(job.members()) + " ranks " + (job.missing() == 1 ? "is" : "are")
                            + " not in this trace, so its totals and any verdict on stragglers cover only "
                            + Unit.COUNT.show(job.held())));
        }
        return new Diagnostics(
                losses,
                database.list(
                        "SELECT DISTINCT code, message FROM notices ORDER BY ALL",
                        row -> new Notice(String.valueOf(row.text(1)), String.valueOf(row.text(2)))));
    }

    public Diagnostics with(Notice notice) {
        return new Diagnostics(
                losses, Stream.concat(notices.stream(), Stream.of(notice)).toList());
    }

    /** Adds the first collective that never ended, if the trace is of a job that hung. */
    Diagnostics withHang(Scope scope) {
        List<Notice> hangs = Rounds.hasRanks(scope.database())
                ? scope.database()
                        .list(
                                "SELECT sentences FROM job_hangs ORDER BY place",
                                row -> new Notice(HANG, row.textOrEmpty(1)))
                : List.of();
        return hangs.isEmpty() ? this : with(hangs.getFirst());
    }

    Diagnostics withEstimates(Scope scope) {
        return Estimates.note(scope)
                .map(note -> with(new Notice("windows", note)))
                .orElse(this);
    }

    public Diagnostics without(String code) {
        return new Diagnostics(
                losses,
                notices.stream().filter(notice -> !notice.code.equals(code)).toList());
    }

    public void printLosses(Terminal terminal) {
        losses.forEach(loss -> terminal.say("warning: ", loss.sentence()));
    }

    public void print(Terminal terminal) {
        printLosses(terminal);
        notices.forEach(notice -> notice.print(terminal));
    }
}
