package dev.warpline.fixes;

import dev.warpline.analysis.Scope;
import dev.warpline.store.Database;
import dev.warpline.store.SqlFiles;
import dev.warpline.store.Values;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What a recording shows, by the names that {@code candidates.toml} uses.
 *
 * @param variables as the program had them when it was halted
 */
record Facts(Map<String, Double> numbers, Map<String, String> variables) {
    static final Pattern NAME = Pattern.compile("\\b(old\\.)?([a-z][a-z0-9_]*)\\b");

    private static final int LONG_VALUE = 500;

    /** Of the trace's work from that time on. */
    static Facts of(Scope scope, long fromNs, Map<String, Double> notes) {
        Map<String, Double> numbers = new HashMap<>(notes);
        numbers.put("cores", (double) Runtime.getRuntime().availableProcessors());
        String work = SqlFiles.read(Facts.class, "work", Map.of("from", fromNs));
        scope.database().forEach(work, row -> add(row, numbers));
        Map<String, String> variables = new HashMap<>();
        scope.database()
                .forEach(
                        "SELECT name, value FROM settings",
                        row -> variables.put(row.textOrEmpty(1), row.textOrEmpty(2)));
        return new Facts(numbers, variables);
    }

    /** Adds what takes a whole loop to tell. */
    Facts withWaits(Scope scope) {
        Map<String, Double> all = new HashMap<>(numbers);
        scope.database().forEach(SqlFiles.read(Facts.class, "waits"), row -> add(row, all));
        return new Facts(all, variables);
    }

    Facts with(String name, double value) {
        Map<String, Double> all = new HashMap<>(numbers);
        all.put(name, value);
        return new Facts(all, variables);
    }

    private static void add(Values row, Map<String, Double> numbers) {
        row.names().stream().filter(name -> row.value(name) != null).forEach(name -> numbers.put(name, row.real(name)));
    }

    /** NaN where it is not known. */
    double get(String name) {
        return numbers.getOrDefault(name, Double.NaN);
    }

    /** An expression of {@code candidates.toml}. True is 1. */
    long evaluate(String expression, Facts old, Database engine) {
        String sql = NAME.matcher(expression).replaceAll(name -> {
            double value = (name.group(1) == null ? this : old).get(name.group(2));
            return Double.isFinite(value) && value != Math.rint(value) ? "(" + value + ")" : "(" + (long) value + ")";
        });
        return engine.number("SELECT (" + sql + ")::BIGINT");
    }

    /** Whether the program had the values to its end. The agent keeps only the start of a long one. */
    boolean kept(Map<String, String> wanted) {
        return wanted.entrySet().stream().allMatch(variable -> {
            String seen = variables.getOrDefault(variable.getKey(), variable.getValue());
            return seen.equals(variable.getValue())
                    || (seen.length() > LONG_VALUE && variable.getValue().startsWith(seen));
        });
    }
}
