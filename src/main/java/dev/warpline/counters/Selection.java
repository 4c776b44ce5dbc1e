package dev.warpline.counters;

import dev.warpline.analysis.Figures;
import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.store.SqlFiles;
import dev.warpline.symbols.ShortNames;
import dev.warpline.system.Problem;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The kernels and launches whose counters are worth reading. */
record Selection(List<Kernel> kernels, Invocations invocations) {
    /** Each takes ncu a second or more. */
    static final int MAX_LAUNCHES = 32;

    private static final double MIN_PERCENT = 1;
    private static final Pattern NOT_REPLAYABLE = Pattern.compile(NcuRun.NOT_REPLAYABLE);

    /** @param percent its share of the kernels' time on the critical path */
    record Kernel(String name, String symbol, double percent) {
        boolean canBeReplayed() {
            return !NOT_REPLAYABLE.matcher(name).find();
        }

        /** Matches its mangled name. Where the trace has only a demangled one, that of any instance of the function. */
        String pattern() {
            if (symbol.matches("[\\w$.]+")) {
                return "^" + symbol.replace('$', '.') + "$";
            }
            String function = symbol.replace("(anonymous namespace)", "").replaceFirst("[<(].*", "");
            return function.replaceFirst(".*[ :]", "").replaceAll("\\W", ".");
        }
    }

    /** With no patterns, the heaviest kernels. */
    static Selection of(Database trace, List<Pattern> patterns, int most, Consumer<String> notes) {
        List<Kernel> all = trace.records(SqlFiles.read(Selection.class, "kernels"), Kernel.class);
        if (all.isEmpty()) {
            throw new Problem(
                    "The trace has no CUDA kernels, and counters can be read only for those.",
                    "`warpline report TRACE` shows what it holds.");
        }
        List<Kernel> wanted = all.stream()
                .filter(kernel -> patterns.isEmpty()
                        ? kernel.percent >= MIN_PERCENT || kernel.equals(all.getFirst())
                        : patterns.stream()
                                .anyMatch(
                                        pattern -> pattern.matcher(kernel.name).find()))
                .toList();
        if (wanted.isEmpty()) {
            throw new Problem.Usage("No kernel of the trace matches --kernel.", "The heaviest are " + names(all) + ".");
        }
        List<Kernel> refused =
                wanted.stream().filter(kernel -> !kernel.canBeReplayed()).toList();
        String why = names(refused) + " can't be replayed: a kernel that waits for other GPUs would hang.";
        List<Kernel> kernels =
                wanted.stream().filter(Kernel::canBeReplayed).limit(most).toList();
        if (kernels.isEmpty()) {
            throw new Problem(why, "`warpline report collectives TRACE` gives their times. Name others with --kernel.");
        }
        if (!refused.isEmpty()) {
            notes.accept(why);
        }
        return new Selection(
                kernels,
                Invocations.of(trace, kernels.stream().map(Kernel::name).toList()));
    }

    List<String> ncuOptions() {
        String names = kernels.stream().map(Kernel::pattern).collect(Collectors.joining("|"));
        return List.of(
                "--target-processes=all",
                "--kernel-id=::regex:" + names + ":" + invocations.pattern(),
                "--launch-count=" + Math.min(invocations.count(), MAX_LAUNCHES),
                "--kill=yes");
    }

    /** What the trace alone tells of the heaviest of them. */
    String withoutCounters(Database trace) {
        String sql = "SELECT * FROM kernel_occupancy WHERE limiter IS NOT NULL AND name = "
                + Sql.text(kernels.getFirst().name) + " ORDER BY total_ns DESC LIMIT 1";
        return String.join(
                        "",
                        trace.list(
                                sql,
                                row -> "The trace alone tells that " + ShortNames.of(row.textOrEmpty("name"))
                                        + " can reach an occupancy of " + Figures.percent(row.real("occupancy_percent"))
                                        + ("none".equals(row.text("limiter"))
                                                ? ""
                                                : ", limited by " + row.text("limiter"))
                                        + ". "))
                + "`warpline report occupancy` and `report operators` need no counters.";
    }

    static String names(List<Kernel> kernels) {
        return kernels.stream()
                        .limit(3)
                        .map(kernel -> ShortNames.of(kernel.name))
                        .collect(Collectors.joining(", "))
                + (kernels.size() > 3 ? " and " + (kernels.size() - 3) + " more" : "");
    }
}
