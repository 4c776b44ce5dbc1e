package dev.warpline.report;

import dev.warpline.store.Database;
import java.util.List;

/** What a trace says is missing from it, and what else its reader should know. */
public record Remarks(List<Loss> losses, List<Notice> notices) {
    /** All the losses of one cause. */
    public record Loss(String cause, long count, String detail) {
        String sentence() {
            return Unit.COUNT.show(count) + " " + detail;
        }
    }

    /** A notice, once however many processes gave it. */
    public record Notice(String code, String message) {}

    public static Remarks of(Database database) {
        return new Remarks(
                database.list(
                        "SELECT cause, sum(count), coalesce(detail, cause) FROM losses GROUP BY ALL ORDER BY 2 DESC, 3",
                        row -> new Loss(row.getString(1), row.getLong(2), row.getString(3))),
                database.list(
                        "SELECT DISTINCT code, message FROM notices ORDER BY ALL",
                        row -> new Notice(row.getString(1), row.getString(2))));
    }

    public Remarks without(String code) {
        return new Remarks(
                losses,
                notices.stream().filter(notice -> !notice.code.equals(code)).toList());
    }

    public void printLosses(Terminal terminal) {
        losses.forEach(loss -> terminal.say("warning: ", loss.sentence()));
    }

    public void print(Terminal terminal) {
        printLosses(terminal);
        notices.forEach(notice -> terminal.say("note: ", notice.message));
    }
}
