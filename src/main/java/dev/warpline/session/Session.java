package dev.warpline.session;

import dev.warpline.analysis.Scope;
import dev.warpline.store.Database;
import dev.warpline.store.Digest;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Background;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An open trace. Its query engine starts on first use, and a derived table is made when a query first names it. */
public final class Session implements AutoCloseable {
    private static final AtomicReference<@Nullable Supplier<Database>> STARTING = new AtomicReference<>();

    private final TraceFolder folder;
    private final boolean isImported;
    private final @Nullable String memoryLimit;
    private final List<String> mine;
    private @Nullable Database database;

    /** For a trace that needs no recovery or alignment, such as one just recorded. {@link Traces} opens any other. */
    public Session(TraceFolder folder) {
        this(folder, false, null, List.of());
    }

    Session(TraceFolder folder, boolean isImported, @Nullable String memoryLimit, List<String> mine) {
        this.mine = mine;
        this.folder = folder;
        this.isImported = isImported;
        this.memoryLimit = memoryLimit;
    }

    /** Starts the next session's engine in the background, so that its start overlaps other work. */
    public static synchronized void startEngine() {
        if (STARTING.get() == null) {
            STARTING.set(new Background().start(Database::new));
        }
    }

    public TraceFolder folder() {
        return folder;
    }

    public boolean isImported() {
        return isImported;
    }

    /** Another session on this trace, for a server that runs all day. The limit is as in {@code 256MB}. */
    public Session withMemoryLimit(String limit) {
        return new Session(folder, isImported, limit, mine);
    }

    /** Another session on this trace, in which these packages, modules and folders are the user's code too. */
    public Session withOwnCode(List<String> patterns) {
        return new Session(folder, isImported, memoryLimit, List.copyOf(patterns));
    }

    /** Those of the patterns that no frame matches. */
    public List<String> unusedOwnCode() {
        return mine.stream()
                .filter(pattern -> !OwnCode.isUsed(database(), pattern))
                .toList();
    }

    /** Changes with all that the tables depend on. It needs no engine. */
    public String fingerprint() {
        return Database.fingerprint(folder) + (mine.isEmpty() ? "" : Digest.of(mine.toString()));
    }

    /** The tables as they are stored. */
    public synchronized Database database() {
        if (database == null) {
            database = OwnCode.marked(takeEngine().showing(folder, true), mine);
            if (memoryLimit != null) {
                database.execute("SET enable_external_file_cache = false; SET parquet_metadata_cache = true");
                limitMemory(memoryLimit);
            }
        }
        return database;
    }

    /** For the engine, from now on. */
    public void limitMemory(String limit) {
        database().execute("SET memory_limit = '" + limit + "'");
    }

    /** The stored and the derived tables, filtered. */
    public Scope scope(Scope.Filter filter) {
        return Scope.of(database(), filter);
    }

    @Override
    public synchronized void close() {
        if (database != null) {
            database.close();
            database = null;
        }
    }

    private static Database takeEngine() {
        Supplier<Database> starting = STARTING.getAndSet(null);
        return starting == null ? new Database() : starting.get();
    }
}
