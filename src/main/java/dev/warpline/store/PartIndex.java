package dev.warpline.store;

import dev.warpline.store.Database.Bounds;
import dev.warpline.store.parquet.ParquetPart;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A trace's parts, listed once so that every query sees the same rows of one that is still growing. */
final class PartIndex {
    private record Extent(long least, long greatest) {}

    private static final Extent UNKNOWN = new Extent(Long.MIN_VALUE, Long.MAX_VALUE);

    private final @Nullable TraceFolder trace;
    private final boolean correctsClocks;
    private final Map<String, Map<String, Extent>> extents = new HashMap<>();
    private final Map<Path, Boolean> isCurrent = new ConcurrentHashMap<>();
    private final Object listing = new Object();
    private @Nullable PartInventory inventory;
    private @Nullable Facts facts;

    PartIndex(@Nullable TraceFolder trace, boolean correctsClocks) {
        this.trace = trace;
        this.correctsClocks = correctsClocks;
    }

    private PartInventory inventory() {
        synchronized (listing) {
            if (inventory == null) {
                inventory = trace == null ? new PartInventory() : PartInventory.of(trace);
            }
            return inventory;
        }
    }

    Cache cache() throws IOException {
        return trace == null ? Cache.of(System.getenv()) : trace.cache();
    }

    boolean hasParts(Table table) {
        return !inventory().parts(table).isEmpty();
    }

    long storedBytes() {
        return facts().bytes;
    }

    String fingerprint() {
        return facts().fingerprint;
    }

    private record Facts(String fingerprint, long bytes) {}

    private synchronized Facts facts() {
        facts = facts != null
                ? facts
                : new Facts(
                        digest(),
                        inventory().allParts().stream()
                                .mapToLong(part -> part.toFile().length())
                                .sum());
        return facts;
    }

    private String digest() {
        List<Path> files = new ArrayList<>(inventory().allParts());
        files.add(SqlFiles.home());
        if (trace != null) {
            files.add(trace.manifest());
        }
        return Digest.of(files.stream()
                .map(file -> file.toAbsolutePath().normalize().toFile())
                .map(file -> file + " " + file.length() + " " + file.lastModified())
                .collect(Collectors.joining("\n", "", " " + correctsClocks)));
    }

    /** A table as a subquery, without the parts that have no row within the bounds. */
    String rowsOf(Table table, List<List<Bounds>> bounds, Database database) {
        List<Path> parts = inventory().parts(table);
        if (correctsClocks) {
            return Clocks.corrected(
                    table,
                    stored(table, parts),
                    stored(Table.CLOCKS, inventory().parts(Table.CLOCKS)));
        }
        return stored(
                table,
                parts.stream()
                        .filter(part -> bounds.stream()
                                .allMatch(choices ->
                                        choices.stream().anyMatch(one -> mayHold(database, table, part, one))))
                        .toList());
    }

    private String stored(Table table, List<Path> parts) {
        String rows = projected(table, parts);
        return table == Table.LOSSES || table == Table.NOTICES
                ? inventory()
                        .withFindings(
                                table, rows, projected(Table.RANGES, inventory().parts(Table.RANGES)))
                : rows;
    }

    /** Each part is read by today's columns: one that it lacks is NULL, and one that is no longer known is left out. */
    private String projected(Table table, List<Path> parts) {
        if (parts.isEmpty()) {
            return table.columns().stream()
                    .map(column -> "NULL::" + column.sqlType() + " AS \"" + column.name() + '"')
                    .collect(Collectors.joining(", ", "(SELECT ", " WHERE false)"));
        }
        // The projection doubles the time that the engine takes to plan a small query.
        if (parts.stream()
                .allMatch(part -> isCurrent.computeIfAbsent(part, _ -> ParquetPart.hasColumnsOf(table, part)))) {
            return "(FROM read_parquet(" + sqlList(parts) + ", hive_partitioning = false))";
        }
        String schema = table.columns().stream()
                .map(column -> "'" + column.name() + "': {name: '" + column.name() + "', type: '" + column.sqlType()
                        + "', default_value: NULL}")
                .collect(Collectors.joining(", "));
        return "(FROM read_parquet(" + sqlList(parts) + ", hive_partitioning = false, schema = MAP {" + schema + "}))";
    }

    private static String sqlList(List<Path> files) {
        return files.stream()
                .map(file -> Sql.literalPath(file.toAbsolutePath().toString()))
                .collect(Collectors.joining(", ", "[", "]"));
    }

    /** The engine would open each part to tell. */
    private synchronized boolean mayHold(Database database, Table table, Path part, Bounds bounds) {
        Extent extent = extents.computeIfAbsent(
                        table + bounds.column(), _ -> readExtents(database, table, bounds.column()))
                .getOrDefault(part.toAbsolutePath().toString(), UNKNOWN);
        return extent.least < bounds.to() && extent.greatest >= bounds.from();
    }

    private Map<String, Extent> readExtents(Database database, Table table, String column) {
        Map<String, Extent> byFile = new HashMap<>();
        database.forEach(
                "SELECT file_name, min(stats_min_value::BIGINT), max(stats_max_value::BIGINT) FROM parquet_metadata("
                        + sqlList(inventory().parts(table)) + ") WHERE path_in_schema = " + Sql.text(column)
                        + " GROUP BY 1 HAVING count(*) = count(stats_min_value || stats_max_value)",
                row -> byFile.put(row.textOrEmpty(1), new Extent(row.number(2), row.number(3))));
        return byFile;
    }
}
