package dev.warpline.counters;

import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.store.SqlFiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Which launches to ask ncu for. It can't choose by shape: it numbers each kernel's launches, and takes the same numbers
 * of every kernel. So these are a few numbers that between them fall on the heavy shapes.
 *
 * @param count how many launches ncu takes until it has those, and can end the program
 */
record Invocations(List<Long> numbers, long count) {
    private static final int MAX_NUMBERS = 3;

    /** @param totalNs of all launches of its shape */
    private record Launch(String name, String shape, long invocation, double totalNs) {
        boolean isLike(Launch other) {
            return name.equals(other.name) && shape.equals(other.shape);
        }
    }

    static Invocations of(Database trace, List<String> kernels) {
        String launches = """
            WITH chosen_launches AS (
              SELECT name, [grid_x, grid_y, grid_z, block_x, block_y, block_z] AS shape, start_ns, end_ns - start_ns AS ns,
                     row_number() OVER (PARTITION BY process, name ORDER BY start_ns) AS invocation
              FROM gpu_ops WHERE kind = 'kernel' AND name IN (%s))
            """.formatted(kernels.stream().map(Sql::text).collect(Collectors.joining(", ")));
        List<Launch> open =
                new ArrayList<>(trace.records(launches + SqlFiles.read(Invocations.class, "shapes"), Launch.class));
        List<Launch> taken = new ArrayList<>();
        while (!open.isEmpty()) {
            List<Launch> best = best(open);
            taken.addAll(best);
            // Past the limit, only kernels that have no launch yet get another number.
            boolean isFull = numbersOf(taken).size() >= MAX_NUMBERS;
            open.removeIf(launch ->
                    taken.stream().anyMatch(one -> isFull ? one.name.equals(launch.name) : one.isLike(launch)));
        }
        String wanted = taken.stream()
                .map(launch -> "name = " + Sql.text(launch.name) + " AND invocation = " + launch.invocation)
                .collect(Collectors.joining(" OR "));
        List<Long> numbers = numbersOf(taken);
        long count = trace.number(launches + "SELECT count(*) FROM chosen_launches WHERE invocation IN " + numbers
                + " AND start_ns <= (SELECT max(start_ns) FROM chosen_launches WHERE " + wanted + ")");
        return new Invocations(numbers, count);
    }

    /** The launches of the earliest number that stands for the most time. */
    private static List<Launch> best(List<Launch> open) {
        Map<Long, List<Launch>> byNumber = open.stream()
                .distinct()
                .collect(Collectors.groupingBy(Launch::invocation, TreeMap::new, Collectors.toList()));
        return byNumber.values().stream()
                .max(Comparator.comparingDouble(
                        alike -> alike.stream().mapToDouble(Launch::totalNs).sum()))
                .orElseThrow();
    }

    private static List<Long> numbersOf(List<Launch> launches) {
        return launches.stream().map(Launch::invocation).distinct().sorted().toList();
    }

    /** As ncu's --kernel-id takes them. */
    String pattern() {
        String choices = numbers.stream().map(String::valueOf).collect(Collectors.joining("|"));
        return numbers.size() == 1 ? choices : "^(" + choices + ")$";
    }
}
