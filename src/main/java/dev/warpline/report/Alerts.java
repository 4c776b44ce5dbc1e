package dev.warpline.report;

import static dev.warpline.analysis.Figures.count;
import static dev.warpline.analysis.Figures.percent;
import static dev.warpline.analysis.Figures.time;
import static dev.warpline.trace.Notice.HANG;

import dev.warpline.analysis.Scope;
import dev.warpline.store.SqlFiles;
import dev.warpline.store.Values;
import dev.warpline.symbols.ShortNames;
import dev.warpline.trace.Counter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a trigger tells at once, in lines, from the trace that it has just saved. */
public final class Alerts {
    private static final int MAX_THREADS = 16;
    private static final int MAX_FRAMES = 12;

    private static final Map<String, String> STATES = Map.of(
            "runnable", "waiting for a core",
            "gpu", "waiting for the GPU",
            "lock", "waiting for a lock",
            "gil", "waiting for the GIL",
            "io", "waiting for I/O",
            "sleep", "sleeping",
            "child", "waiting for a child");

    /** NCCL's calls are counted even while its kernels are not traced. */
    private static final String RANKS_BEHIND = """
            SELECT string_agg(rank::VARCHAR, ', ' ORDER BY rank), value::BIGINT + 1, substr(name, length('$name') + 1)
            FROM (SELECT *, max(value) OVER (PARTITION BY name) AS most FROM counters WHERE starts_with(name, '$name'))
            JOIN processes USING (process) WHERE value < most AND rank IS NOT NULL GROUP BY ALL ORDER BY ALL LIMIT 4""".replace("$name", Counter.NCCL_CALLS);

    private Alerts() {}

    public static List<String> slowSteps(Scope scope, long startNs, long usualNs, long stepNs) {
        List<String> lines =
                new ArrayList<>(List.of("Steps slowed down from " + time(usualNs) + " to " + time(stepNs) + "."));
        String query = SqlFiles.read(Alerts.class, "slow_spell", Map.of("start", startNs));
        Values row = scope.database().row(query);
        if (row.value("place") != null) {
            lines.add(row.text("place") + " went from " + percent(100 * row.real("usual")) + " to "
                    + percent(100 * row.real("slow")) + " of a thread's time, " + stateOf(row)
                    + (row.value("source") == null ? "." : ": " + row.text("source")));
        }
        if (row.value("kernel") != null) {
            lines.add("The heaviest kernel is " + ShortNames.of(row.textOrEmpty("kernel")) + ", with "
                    + percent(row.real("kernel_percent")) + " of the kernels' time.");
        }
        return lines;
    }

    /** @param lastKernel the last that is known to have been launched, traced or not */
    public static List<String> stall(Scope scope, long stalledNs, @Nullable String lastKernel) {
        List<String> lines =
                new ArrayList<>(List.of("The job made no progress for " + time(stalledNs) + ", and may hang."));
        List<Diagnostics.Notice> notices =
                Diagnostics.of(scope.database()).withHang(scope).notices();
        List<String> hangs = messages(notices, HANG);
        lines.addAll(hangs.isEmpty() ? ranksBehind(scope) : hangs);
        List<String> kernels = messages(notices, "still_running");
        lines.addAll(kernels);
        if (kernels.isEmpty()) {
            lines.add(
                    !scope.sampling().hasGaps()
                            ? "No kernel is running."
                            : "Whether a kernel is running is not known, since the GPU is traced only in windows."
                                    + (lastKernel == null ? "" : " The last to be launched was " + lastKernel + "."));
        }
        addThreads(SqlReport.named("threads").values(scope), lines);
        return lines;
    }

    private static List<String> messages(List<Diagnostics.Notice> notices, String code) {
        return notices.stream()
                .filter(notice -> notice.code().equals(code))
                .map(Diagnostics.Notice::message)
                .toList();
    }

    private static List<String> ranksBehind(Scope scope) {
        return scope.database()
                .list(
                        RANKS_BEHIND,
                        row -> "Rank " + row.text(1) + " never entered NCCL's collective #" + row.number(2)
                                + " of communicator " + row.text(3) + ", which other ranks have called.");
    }

    /** The threads in the user's code, which come first, and the main ones. */
    private static void addThreads(List<Values> threads, List<String> lines) {
        List<Values> shown = threads.stream()
                .filter(row -> row.value("place") != null || row.number("thread") == row.number("pid"))
                .limit(MAX_THREADS)
                .toList();
        for (Values row : shown) {
            lines.add((row.value("rank") == null ? "Thread " : "Rank " + row.number("rank") + ", thread ")
                    + row.number("thread") + " is " + stateOf(row)
                    + (row.value("place") == null ? "" : " at " + row.text("place")) + ":");
            Arrays.stream(row.textOrEmpty("stack").split(" ← "))
                    .limit(MAX_FRAMES)
                    .forEach(frame -> lines.add("    " + frame));
        }
        if (threads.size() > shown.size()) {
            lines.add("`warpline report threads` has the whole stacks, and "
                    + count(threads.size() - shown.size(), "other thread") + ".");
        }
    }

    private static String stateOf(Values row) {
        return STATES.getOrDefault(row.textOrEmpty("state"), row.textOrEmpty("state"));
    }
}
