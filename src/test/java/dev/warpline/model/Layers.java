package dev.warpline.model;

import dev.warpline.testing.Recorded.Row;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The rows of a report, by their layers' names. */
record Layers(Map<String, Row> byName) {
    static Layers of(List<Row> rows) {
        Map<String, Row> byName = new LinkedHashMap<>();
        rows.forEach(row -> byName.put(row.text("name"), row));
        return new Layers(byName);
    }

    Row get(String name) {
        if (!byName.containsKey(name)) {
            throw new AssertionError("No " + name + " among " + byName.keySet());
        }
        return byName.get(name);
    }

    long number(String name, String column) {
        return (long) get(name).number(column);
    }

    long sum(String column) {
        return byName.values().stream()
                .mapToLong(row -> (long) row.number(column))
                .sum();
    }
}
