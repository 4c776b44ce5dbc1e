package dev.warpline.analysis.ranks;

import dev.warpline.analysis.graph.Site;
import dev.warpline.analysis.stacks.Stacks;
import dev.warpline.store.Engine;
import dev.warpline.store.Sql;
import dev.warpline.store.Values;
import dev.warpline.symbols.ShortNames;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a rank spent more time than its peers did.
 *
 * @param where in words that read after "in"
 * @param onDevice whether it is a kernel or a copy, and not the host's own work
 */
public record Excess(Site site, String where, boolean onDevice, long ownNs, long peersNs) {
    /** Takes rows of a rank, a name, a stack and a time. */
    private static final String COMPARED = """
            SELECT s.file, s.line, min(s.text), c.name, sum(CASE WHEN c.rank = $rank THEN c.ns ELSE 0 END) AS own,
                   sum(CASE WHEN c.rank = $rank THEN 0 ELSE c.ns END)
            FROM (SELECT rank, name, stack_id, sum(ns) AS ns FROM ($costs) GROUP BY rank, name, stack_id) c
                 LEFT JOIN $lines s ON s.stack_id = c.stack_id
            GROUP BY s.file, s.line, c.name ORDER BY own DESC, c.name NULLS LAST, s.file NULLS LAST, s.line""";

    /** An outer range has the excess of an inner one, which says more. */
    private static final double INNER_SHARE = 0.7;

    public long ns() {
        return ownNs - peersNs;
    }

    /** The largest among kernels, sampled lines and ranges, from a time on; null if none has a fair part of the delay. */
    static @Nullable Excess of(Parts parts, long rank, List<Long> peers, long fromNs, long delayNs) {
        Comparer comparer = new Comparer(parts.engine(), rank, peers);
        String chosen = comparer.chosen();
        List<Excess> kernels = comparer.compare(
                "SELECT l.rank, o.name, o.stack_id, o.end_ns - o.start_ns AS ns FROM " + parts.operations() + " WHERE "
                        + chosen + " AND o.end_ns > " + fromNs + " AND NOT " + Parts.COMMUNICATES,
                true);
        String ofHost = " o JOIN rank_lanes l ON l.process = o.process WHERE " + chosen;
        List<Excess> lines = comparer
                .compare(
                        "SELECT l.rank, '' AS name, o.stack_id, o.weight_ns AS ns FROM samples" + ofHost
                                + " AND o.time_ns > " + fromNs + " AND o.state <> 'gpu'",
                        false)
                .stream()
                .filter(line -> line.site.file() != null)
                .toList();
        Excess best = Stream.of(ofKernels(kernels), largest(lines))
                .flatMap(Optional::stream)
                .max(Comparator.comparingLong(Excess::ns))
                .orElse(null);
        if (best == null || best.ns() < delayNs / 4) {
            best = innermost(comparer.compare(
                    "SELECT l.rank, o.name, CAST(NULL AS BIGINT) AS stack_id, o.end_ns - o.start_ns AS ns FROM ranges"
                            + ofHost + " AND o.end_ns > " + fromNs
                            + " AND o.source NOT IN ('step', 'recording', 'mpi')",
                    false));
        }
        return best == null || best.ns() < delayNs / 4 ? null : best;
    }

    private static Optional<Excess> largest(List<Excess> all) {
        return all.stream().max(Comparator.comparingLong(Excess::ns));
    }

    /** Where no one kernel has half of the excess, the device itself is slow. */
    private static Optional<Excess> ofKernels(List<Excess> kernels) {
        long own = kernels.stream().mapToLong(Excess::ownNs).sum();
        long peers = kernels.stream().mapToLong(Excess::peersNs).sum();
        return largest(kernels)
                .map(top -> 2 * top.ns() >= own - peers
                        ? top
                        : new Excess(Site.UNKNOWN, "many kernels (most in " + top.where + ")", true, own, peers));
    }

    private static @Nullable Excess innermost(List<Excess> ranges) {
        long most = largest(ranges).map(Excess::ns).orElse(0L);
        return ranges.stream()
                .filter(range -> range.ns() >= INNER_SHARE * (double) most)
                .min(Comparator.comparingLong(Excess::ownNs))
                .orElse(null);
    }

    static Site siteIn(Values row, int from) {
        return row.text(from) == null
                ? Site.UNKNOWN
                : new Site(row.text(from), row.number(from + 1), row.text(from + 2), null);
    }

    private record Comparer(Engine engine, long rank, List<Long> peers) {
        /** The processes are named too, so that the engine can pass over the other ranks' parts. */
        String chosen() {
            String ranks = "l.rank IN (" + rank + ", " + joined(peers) + ")";
            return ranks + " AND o.process IN ("
                    + joined(engine.list("SELECT process FROM rank_lanes l WHERE " + ranks, row -> row.number(1)))
                    + ")";
        }

        List<Excess> compare(String costs, boolean onDevice) {
            String sql = Sql.fill(COMPARED, Map.of("rank", rank, "lines", Stacks.LINES, "costs", costs));
            return engine.list(sql, row -> {
                Site site = siteIn(row, 1);
                String name = String.valueOf(row.text(4));
                String where = onDevice
                        ? ShortNames.of(name) + (site.file() == null ? "" : ", launched at " + site.label())
                        : name.isEmpty() ? String.valueOf(site.label()) : "the range " + name;
                return new Excess(site, where, onDevice, row.number(5), row.number(6) / peers.size());
            });
        }

        private static String joined(List<Long> numbers) {
            return numbers.stream().map(String::valueOf).collect(Collectors.joining(", "));
        }
    }
}
