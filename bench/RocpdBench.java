import dev.warpline.importers.Imports;
import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Progress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.sqlite.JDBC;

/** Writes a rocpd file, imports it, checks the totals, and times a bare read of the same views. Run by bench/import. */
final class RocpdBench {
    /** Of a kernel, its launch and their events. A real file has the launch's arguments too, and so fewer kernels. */
    private static final int KERNEL_BYTES = 268;

    private static final String FILL = """
            PRAGMA journal_mode = OFF;
            DELETE FROM rocpd_event; DELETE FROM rocpd_region; DELETE FROM rocpd_kernel_dispatch; DELETE FROM samples;
            DELETE FROM rocpd_memory_copy; DELETE FROM memory_allocations; UPDATE rocpd_info_process SET start = NULL;
            CREATE TEMP VIEW n AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
              SELECT i, 1071423114883652 + i * 100000 AS ns FROM n;
            INSERT INTO rocpd_string SELECT 100 + i, 'g', 'void at::native::vectorized_elementwise_kernel<' || i
              || ', at::native::CUDAFunctor_add<float>, std::array<char*, 3ul> >(int, std::array<char*, 3ul>)' FROM n LIMIT 200;
            INSERT INTO rocpd_event SELECT i, 'g', 1, i, 0, '{}' FROM n;
            INSERT INTO rocpd_event SELECT i + %1$d, 'g', NULL, i, 0, '{}' FROM n;
            INSERT INTO rocpd_region SELECT i, 'g', 70, ns, ns + 5000, 5, i FROM n;
            INSERT INTO rocpd_kernel_dispatch
              SELECT i, 'g', 70, ns + 9000, ns + 10000 + i * 7919 %% 50000, 101 + i %% 200, i + %1$d, 1, 2, 3, 163840, 128 FROM n;
            """;

    public static void main(String[] arguments) throws Exception {
        Path file = Path.of(arguments[0]);
        long kernels = Long.parseLong(arguments[1]) * 1_000_000 / KERNEL_BYTES;
        Path schema = Path.of(System.getProperty("warpline.home"), "../../testdata/imports/rocpd.sql");
        String script = Files.readString(schema) + FILL.formatted(kernels);
        try (Connection rocpd = JDBC.createConnection("jdbc:sqlite:" + file, new Properties());
                Statement statement = rocpd.createStatement()) {
            statement.executeUpdate(script.replace("'g'", "'00000000-0000-7000-8000-000000000001'"));
            double megabytes = ImportBench.announce(file, kernels);
            TraceFolder trace =
                    ImportBench.timed("Warpline, whole import", megabytes, () -> Imports.open(file, Progress.NONE));
            long kernelNs = ImportBench.timed("SQLite, cells only", megabytes, () -> {
                duration(statement, "regions");
                return duration(statement, "kernels");
            });
            try (Database database = Database.open(trace)) {
                String linked = " FROM gpu_ops WHERE call_id IS NOT NULL";
                if (database.number("SELECT count(*)" + linked) != kernels
                        || database.number("SELECT sum(end_ns - start_ns)" + linked) != kernelNs
                        || database.number("SELECT count(*) FROM losses") != 0) {
                    throw new IllegalStateException("The imported totals are wrong");
                }
            }
        }
        System.out.println("Every kernel has its time and its call.");
    }

    /** Fetches every cell of a view, and adds up its rows' times. */
    private static long duration(Statement statement, String view) throws SQLException {
        long total = 0;
        try (ResultSet rows = statement.executeQuery("SELECT end - start, * FROM " + view)) {
            int columns = rows.getMetaData().getColumnCount();
            while (rows.next()) {
                total += rows.getLong(1);
                for (int column = 2; column <= columns; column++) {
                    rows.getObject(column);
                }
            }
        }
        return total;
    }
}
