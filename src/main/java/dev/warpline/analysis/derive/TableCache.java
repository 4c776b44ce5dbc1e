package dev.warpline.analysis.derive;

import dev.warpline.store.Cache;
import dev.warpline.store.Database;
import dev.warpline.store.Digest;
import dev.warpline.store.Sql;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Derived tables that are worked out together, as an entry of the user's cache. Nothing fails for want of it. */
record TableCache(Database database, String key) {
    /** A smaller trace is derived faster than its tables are written. */
    private static final long MIN_BYTES = 256 << 10;

    /** @param facts all that the tables depend on */
    static Optional<TableCache> of(Database database, String facts) {
        return database.storedBytes() < MIN_BYTES
                ? Optional.empty()
                : Optional.of(new TableCache(database, "derived-" + Digest.of(facts)));
    }

    /** Null if the entry is not there. A damaged one is removed. */
    @Nullable
    String load(String table) {
        try {
            Cache cache = database.cache();
            Path entry = cache.find(key);
            try {
                return entry == null
                        ? null
                        : database.scratch("FROM read_parquet(" + Sql.literalPath(file(entry, table))
                                + ", hive_partitioning = false)");
            } catch (Problem damaged) {
                cache.discard(Objects.requireNonNull(entry));
                return null;
            }
        } catch (IOException e) {
            return null;
        }
    }

    void save(Map<String, String> tables) {
        try {
            Cache cache = database.cache();
            Path draft = cache.draft();
            try {
                tables.forEach((table, rows) -> database.execute(
                        "COPY (FROM " + rows + ") TO " + Sql.text(file(draft, table)) + " (FORMAT parquet)"));
                cache.publish(draft, key);
            } finally {
                cache.discard(draft);
            }
        } catch (IOException | Problem e) {
            // With a full disk, the next command derives them again.
        }
    }

    private static String file(Path folder, String table) {
        return folder.resolve(table + ".parquet").toString();
    }
}
