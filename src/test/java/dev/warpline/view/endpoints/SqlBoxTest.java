package dev.warpline.view.endpoints;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warpline.store.Folders;
import dev.warpline.store.PartInventory;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.system.Problem;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlBoxTest {
    private static final Duration PATIENT = Duration.ofMinutes(5);

    @TempDir
    static Path folder;

    private static TraceFolder trace;
    private static Path part;

    @BeforeAll
    static void makeTraceAndNeighbour() throws IOException {
        trace = TraceFolder.create(folder.resolve("a [1].warpline"));
        try (TraceWriter writer = new TraceWriter(trace, "test")) {
            writer.notice(1, "code", "hello");
        }
        part = PartInventory.of(trace).parts(Table.NOTICES).getFirst();
        Files.writeString(folder.resolve("private.csv"), "secret\n1\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT message FROM notices",
                "FROM notices, range(1); -- why",
                "WITH n AS (FROM notices) FROM n UNION ALL FROM n"
            })
    void readsTheTrace(String sql) {
        assertThat(run(trace, sql, PATIENT).rows().toString()).contains("hello");
    }

    private static ReportRows run(TraceFolder made, String sql, Duration limit) {
        return SqlBox.firstRows(made, Request.of("sql", "query", sql), limit);
    }

    @Test
    void sortsAllOfTheRowsAndNotJustTheFirst() {
        Request request = Request.of("sql", "query", "FROM range(9000)", "sort", 0, "descending", 1);
        assertThat(SqlBox.firstRows(trace, request, PATIENT).rows().getFirst().getFirst())
                .isEqualTo(8_999L);
    }

    @Test
    void describesTheTables() {
        assertThat(run(trace, "SHOW TABLES", PATIENT).rows().toString()).contains("gpu_ops");
        assertThat(run(trace, "DESCRIBE calls", PATIENT).rows().toString()).contains("call_id");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "FROM 'FOLDER/private.csv'",
                "FROM read_text('FOLDER/private.csv')",
                "SELECT (SELECT 1 FROM glob('FOLDER/*'))",
                "DESCRIBE FROM read_csv('FOLDER/private.csv')",
                "FROM query('FROM notices')",
                "FROM enable_logging(storage = 'file', storage_path = 'PART')",
                "COPY (SELECT 1) TO 'FOLDER/new.csv'",
                "COPY (SELECT 1) TO 'PART'",
                "SELECT 1; COPY (SELECT 1) TO 'PART'",
                "ATTACH 'FOLDER/new.db'",
                "SET enable_external_access = true",
                "DROP VIEW notices",
                "WITH made AS (COPY (SELECT 1) TO 'PART') SELECT 1",
                ""
            })
    void readsNoOtherFileAndWritesNone(String sql) throws IOException {
        byte[] before = Files.readAllBytes(part);
        String aimed = sql.replace("FOLDER", folder.toString()).replace("PART", part.toString());
        assertThatThrownBy(() -> run(trace, aimed, PATIENT))
                .isInstanceOf(Problem.class)
                .hasMessageStartingWith("This box");
        assertThat(part).hasBinaryContent(before);
        assertThat(Folders.list(folder, "")).hasSize(2);
    }

    @Test
    void stopsAtItsTimeLimit() {
        assertThatThrownBy(() ->
                        run(trace, "SELECT sum(hash(range)) FROM range(1_000_000_000_000_000)", Duration.ofSeconds(1)))
                .hasMessageContaining("limit of 1 s");
    }

    @Test
    void saysWhenThereAreMoreRows() {
        ReportRows rows = run(trace, "FROM range(1_000_000_000_000)", PATIENT);
        assertThat(rows.rows()).hasSize(ReportRows.MAX_ROWS);
        assertThat(rows.complete()).isFalse();
    }

    @Test
    void namesAMistakeWithoutItsOwnWrapping() {
        assertThatThrownBy(() -> run(trace, "SELECT nmae FROM calls", PATIENT))
                .hasMessageContaining("nmae")
                .hasMessageNotContaining("TEMP TABLE");
    }
}
