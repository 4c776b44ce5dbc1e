package dev.warpline.analysis.diff;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.store.Database;
import dev.warpline.store.SqlFiles;
import dev.warpline.store.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * All that a comparison needs of one run, so that its trace can be closed.
 *
 * @param whole the times of the whole run
 * @param step the mean times of a step; empty if there are too few, or they are too small a part
 * @param stretches the same in each of a few stretches. Steps that follow each other are alike, so the spread is taken
 *     between these.
 */
public record Measures(
        Map<Figure, Double> whole,
        Map<Figure, Double> step,
        List<Map<Figure, Double>> stretches,
        long steps,
        long launchesPerStep,
        Map<String, Long> peaks,
        Map<String, String> setUp,
        Ending ending,
        Map<Efficiency.Of, Efficiency> efficiency,
        Map<Figure, Values> counters) {

    private static final int MIN_STEPS = 4;
    /** To compare the steps of a loop with less of the kernels' time would hide most of the run. */
    private static final double MIN_LOOP_SHARE = 0.1;

    private static final String SET_UP = """
            SELECT name, string_agg(DISTINCT value, ', ' ORDER BY value) FROM (
              SELECT name, value FROM settings WHERE name NOT IN ('output', 'force', 'quiet')
              UNION ALL SELECT 'device', name FROM devices SEMI JOIN gpu_ops USING (process, device)
              UNION ALL SELECT 'devices used', count(DISTINCT coalesce(uuid, device::VARCHAR))::VARCHAR
                        FROM devices SEMI JOIN gpu_ops USING (process, device) HAVING count(*) > 0
              UNION ALL SELECT 'driver', driver FROM devices
              UNION ALL SELECT 'host', host FROM processes
              UNION ALL SELECT 'command', arg_min(command, coalesce(start_ns, 0)) FROM processes)
            WHERE name IS NOT NULL AND value IS NOT NULL GROUP BY name""";

    /** The parts of a comparison, in order. */
    public enum Section {
        TOTAL,
        CAUSE,
        OPERATOR,
        KERNEL,
        LINE,
        COPY,
        COMPILE
    }

    /**
     * What a figure is of.
     *
     * @param source the text of a line, or empty
     */
    public record Figure(Section section, String name, String source) {
        static final Figure TOTAL = of(Section.TOTAL, "");

        static Figure of(Section section, String name) {
            return new Figure(section, name, "");
        }
    }

    public static Measures of(Scope scope) {
        Database database = scope.database();
        Span.require(database, "A comparison");
        Phases phases = Phases.of(scope);
        long counted = phases == null ? 0 : phases.countedSteps();
        Map<Figure, Double> whole = new HashMap<>();
        Map<Figure, Double> step = new HashMap<>();
        Map<Long, Map<Figure, Double>> stretches = new TreeMap<>();
        database.forEach(SqlFiles.read(Measures.class, "figures"), row -> {
            Figure figure = row.as(Figure.class);
            double time = row.real("total_ns");
            if (row.value("stretch") == null) {
                whole.put(figure, time);
            } else if (counted >= MIN_STEPS) {
                step.merge(figure, time / counted, Double::sum);
                stretches
                        .computeIfAbsent(row.number("stretch"), _ -> new HashMap<>())
                        .put(figure, time / row.real("steps"));
            }
        });
        if (kernelTime(step) * counted < MIN_LOOP_SHARE * kernelTime(whole)) {
            step.clear();
        }
        Map<String, String> setUp = new TreeMap<>();
        database.forEach(SET_UP, row -> setUp.put(row.text(1), row.text(2)));
        return new Measures(
                whole,
                step,
                List.copyOf(stretches.values()),
                phases == null ? 0 : phases.steps(),
                phases == null ? 0 : phases.launches(),
                Peak.byKind(database),
                setUp,
                Ending.of(database),
                Efficiency.in(database),
                Counters.in(database));
    }

    private static double kernelTime(Map<Figure, Double> times) {
        return times.entrySet().stream()
                .filter(one -> one.getKey().section() == Section.KERNEL)
                .mapToDouble(Map.Entry::getValue)
                .sum();
    }

    /** Under the names that both sides of a comparison share. */
    Measures renamed(Map<Figure, Figure> shared) {
        UnaryOperator<Map<Figure, Double>> rename = times -> times.entrySet().stream()
                .collect(Collectors.toMap(
                        one -> shared.getOrDefault(one.getKey(), one.getKey()), Map.Entry::getValue, Double::sum));
        return new Measures(
                rename.apply(whole),
                rename.apply(step),
                stretches.stream().map(rename).toList(),
                steps,
                launchesPerStep,
                peaks,
                setUp,
                ending,
                Efficiency.renamed(efficiency, shared),
                counters);
    }
}
