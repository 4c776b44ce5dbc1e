package dev.warpline.view.endpoints;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.stacks.Stacks;
import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.store.Values;
import dev.warpline.view.index.EventTracks;
import dev.warpline.view.index.Index.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The user's files, and what each line costs, by itself and with all that it calls. */
public final class Sources {
    private static final int MAX_WORK = 8;
    private static final long MAX_FILE_BYTES = 2 << 20;
    /** A trace from elsewhere can name any file, and only source code is shown on its word alone. */
    private static final Pattern SOURCE_NAME =
            Pattern.compile(".*\\.(py|lua|java|cu|cuh|cl|c|cc|cpp|cxx|h|hpp|f90|rs)");

    private static final String OWN_LINES =
            "(SELECT DISTINCT stack_id, file, line FROM stack_frames WHERE NOT library AND file IS NOT NULL AND line > 0)";

    /** A line's own stacks are those in which it is the user's innermost, as in the report {@code lines}. */
    private static final String COSTS = """
            SELECT o.file, o.line, sum(COLUMNS('^(gpu_ns|cpu_ns|wait_ns|gpu_wait_ns|launches)$')) AS "\\0",
                   sum(COLUMNS('^(gpu_ns|cpu_ns|wait_ns|gpu_wait_ns|launches)$')) FILTER (is_own) AS "own_\\0"
            FROM (SELECT o.*, l.file = o.file AND l.line = o.line AS is_own FROM %s o JOIN stack_lines l USING (stack_id)) o
            LEFT JOIN (SELECT *, runnable_ns + gpu_wait_ns + other_wait_ns AS wait_ns FROM stack_costs) USING (stack_id)
            GROUP BY 1, 2 ORDER BY 1, 2""".formatted(OWN_LINES);

    /** Summed by stack first, so that few rows are joined. */
    private static final String WORK = """
            SELECT file || ':' || line AS place, name, any_value(kind), sum(if(NOT leads, 0, n)),
                   sum(portion(ns, low, high)) AS total, %1$s
            FROM (SELECT *, start_ns + longest_ns AS end_ns FROM (
                SELECT stack_id, name, kind, count(*) AS n, sum(end_ns - start_ns) AS ns,
                       max(end_ns - start_ns) AS longest_ns, %1$s
                FROM gpu_ops WHERE end_ns IS NOT NULL GROUP BY 1, 2, 3)) w
            LEFT JOIN stack_shares USING (stack_id) JOIN %2$s o ON o.stack_id = coalesce(part, w.stack_id)
            GROUP BY 1, 2 ORDER BY total DESC, name""".formatted(EventTracks.OPS.longest(), OWN_LINES);

    private Sources() {}

    /** A file's lines that cost something. */
    public record File(String path, long ownNs, List<Line> lines) {}

    /** @param work the heaviest of its total */
    public record Line(long line, Costs own, Costs total, List<Work> work) {}

    /** @param gpuWaitNs the part of the waiting that is for the GPU */
    public record Costs(long gpuNs, long cpuNs, long waitNs, long gpuWaitNs, long launches) {
        static Costs of(Values row, String prefix) {
            return new Costs(
                    row.numberOrZero(prefix + "gpu_ns"),
                    row.numberOrZero(prefix + "cpu_ns"),
                    row.numberOrZero(prefix + "wait_ns"),
                    row.numberOrZero(prefix + "gpu_wait_ns"),
                    row.numberOrZero(prefix + "launches"));
        }

        long sumNs() {
            return gpuNs + cpuNs + waitNs;
        }
    }

    /** The operations of one name that a line launched. */
    public record Work(String name, String style, long count, long totalNs, Place longest) {}

    /** @param lines the text by line number */
    public record Text(Origin origin, Map<Long, String> lines) {}

    /** Where a text comes from. */
    public enum Origin {
        /** The file on disk, which agrees with the trace. */
        DISK,
        /** The file on disk. The trace has no lines to compare it with. */
        UNCHECKED,
        /** The trace: the file has changed since. */
        CHANGED,
        TRACE
    }

    /** Heaviest first. */
    public static List<File> costs(ViewedTrace trace) {
        Map<String, List<Line>> files = new TreeMap<>();
        return trace.analyse(Scope.Filter.NONE, scope -> {
            Map<String, List<Work>> work = workByLine(trace, scope.database());
            scope.database().forEach(COSTS, row -> {
                List<Work> heaviest = work.getOrDefault(row.text(1) + ":" + row.number(2), List.of());
                files.computeIfAbsent(row.textOrEmpty(1), _ -> new ArrayList<>())
                        .add(new Line(row.number(2), Costs.of(row, "own_"), Costs.of(row, ""), heaviest));
            });
            return files.entrySet().stream()
                    .map(file -> new File(
                            file.getKey(),
                            file.getValue().stream()
                                    .mapToLong(line -> line.own.sumNs())
                                    .sum(),
                            file.getValue()))
                    .sorted(Comparator.comparingLong(file -> -file.ownNs))
                    .toList();
        });
    }

    private static Map<String, List<Work>> workByLine(ViewedTrace trace, Database database) {
        Map<String, List<Work>> lines = new HashMap<>();
        database.forEach(WORK, row -> {
            List<Work> heaviest = lines.computeIfAbsent(row.textOrEmpty(1), _ -> new ArrayList<>());
            Place longest = heaviest.size() < MAX_WORK ? EventTracks.OPS.find(trace.index, row, 6) : null;
            if (longest != null) {
                heaviest.add(
                        new Work(row.textOrEmpty(2), row.textOrEmpty(3), row.number(4), row.numberOrZero(5), longest));
            }
        });
        return lines;
    }

    public static List<String> files(ViewedTrace trace) {
        String sql =
                "SELECT DISTINCT file FROM " + Stacks.FRAMES + " WHERE NOT library AND file IS NOT NULL AND line > 0"
                        + " UNION SELECT file FROM kernel_lines WHERE file IS NOT NULL";
        return trace.database().list(sql, row -> row.text(1));
    }

    public static Text stored(ViewedTrace trace, String file) {
        Map<Long, String> lines = new TreeMap<>();
        String sql =
                "SELECT line, text FROM (FROM sources UNION SELECT file, line, text FROM kernel_lines) WHERE text IS NOT NULL AND file = "
                        + Sql.text(file);
        trace.database().forEach(sql, row -> lines.put(row.numberOrZero(1), row.text(2)));
        return new Text(Origin.TRACE, lines);
    }

    public static Text text(ViewedTrace trace, Request request) {
        String file = request.text("file");
        if (!files(trace).contains(file)) {
            throw Request.wrong("file");
        }
        Text stored = stored(trace, file);
        boolean checkable = stored.lines.values().stream().anyMatch(line -> !line.isBlank());
        Map<Long, String> whole = checkable || SOURCE_NAME.matcher(file).matches() ? read(file) : Map.of();
        if (whole.isEmpty()) {
            return stored;
        }
        // The trace keeps the start of a long line.
        boolean agrees = stored.lines.entrySet().stream()
                .allMatch(line -> whole.getOrDefault(line.getKey(), "")
                        .strip()
                        .startsWith(line.getValue().strip()));
        return agrees
                ? new Text(checkable ? Origin.DISK : Origin.UNCHECKED, whole)
                : new Text(Origin.CHANGED, stored.lines);
    }

    private static Map<Long, String> read(String file) {
        Map<Long, String> lines = new TreeMap<>();
        try {
            Path path = Path.of(file);
            if (Files.isRegularFile(path) && Files.size(path) > 0 && Files.size(path) <= MAX_FILE_BYTES) {
                new String(Files.readAllBytes(path), UTF_8).lines().forEach(line -> lines.put(lines.size() + 1L, line));
            }
            return lines;
        } catch (IOException | InvalidPathException e) {
            return Map.of();
        }
    }
}
