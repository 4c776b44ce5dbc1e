package dev.warpline.analysis;

import dev.warpline.store.Engine;
import dev.warpline.system.Signals;
import dev.warpline.trace.Notice;
import dev.warpline.trace.Row;
import java.util.List;
import java.util.Locale;

/**
 * A bad ending of the recorded program, or of one rank's.
 *
 * @param status a shell's, so 128 + N after signal N
 * @param notice the code of the one that tells of a signal or of Ctrl-C, or empty
 * @param rank {@link Row#NULL} for a program that ran alone
 */
public record Failure(long status, String notice, long rank) {
    /** Windows' own codes, such as that of an access violation, are known in hexadecimal. */
    private static final long MIN_SYSTEM_STATUS = 0x8000_0000L;

    /** The last image of the first program, and of each rank that nothing in the trace started. */
    private static final String FAILED = """
            SELECT exit_status, (SELECT max(code) FROM notices n WHERE n.process = p.process AND code IN ('%s', '%s')), rank
            FROM (SELECT process, exit_status, end_ns, max(rank) OVER images AS rank,
                         min(start_ns) OVER images AS first_ns, arg_min(parent_pid, start_ns) OVER images AS parent, host,
                         row_number() OVER (PARTITION BY host, pid ORDER BY start_ns DESC) AS age
                  FROM processes WINDOW images AS (PARTITION BY host, pid)) p
            WHERE age = 1 AND exit_status <> 0 AND (first_ns = (SELECT min(start_ns) FROM processes)
                OR rank IS NOT NULL AND NOT EXISTS (FROM processes o WHERE o.pid = p.parent AND o.host = p.host))
            ORDER BY end_ns, rank""".formatted(Notice.KILLED, Notice.INTERRUPTED);

    /** The earliest comes first, since it often brings the others down. */
    public static List<Failure> of(Engine database) {
        // Most runs end well, and this is the quicker query.
        return database.number("SELECT count(*) FROM processes WHERE exit_status <> 0") == 0
                ? List.of()
                : database.list(FAILED, row -> new Failure(row.number(1), row.textOrEmpty(2), row.number(3)));
    }

    /** Empty if all went well. */
    public static String describe(List<Failure> all) {
        return all.isEmpty()
                ? ""
                : all.getFirst().inWords() + (all.size() > 1 ? " (" + all.size() + " ranks failed)" : "");
    }

    private String inWords() {
        String shown = status >= MIN_SYSTEM_STATUS ? String.format(Locale.ROOT, "0x%X", status) : Long.toString(status);
        String signal = notice.isEmpty() ? "" : Signals.name(status - Signals.STATUS_OFFSET);
        String how = notice.equals(Notice.KILLED) || Signals.QUIET.contains(signal)
                ? "killed by " + signal
                : (notice.isEmpty() ? "failed with exit status " : "interrupted, exit status ") + shown;
        return rank == Row.NULL ? how : "rank " + rank + " " + how;
    }
}
