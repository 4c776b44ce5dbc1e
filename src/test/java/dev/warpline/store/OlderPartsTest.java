package dev.warpline.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.trace.Call;
import dev.warpline.trace.CallRole;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parts are read by today's columns, whichever they were written with. */
class OlderPartsTest {
    private static final Path FORMAT_1 =
            Path.of("testdata/traces/warpline-1-cuda.warpline").toAbsolutePath();

    private Recorded run;
    private TraceFolder trace;

    @BeforeEach
    void copy(@TempDir Path folder) {
        new Sandbox(folder).run("cp", "-r", FORMAT_1, "run.warpline").succeeded();
        run = Recorded.at(folder.resolve("run.warpline"));
        trace = TraceFolder.open(run.trace());
    }

    @ParameterizedTest
    @CsvSource({"warpline-1-cuda, 125", "warpline-0.2.0-pytorch, 277"})
    void aReleasesTraceKeepsEveryValueOfEveryPart(String name, long kernels) {
        Recorded released = Recorded.at(Path.of("testdata/traces", name + ".warpline"));
        assertThat(released.finishedKernels()).isEqualTo(kernels);
        assertThat(Outcome.of("report", released.trace()).succeeded().out()).contains("nothing lost");
        TraceFolder folder = TraceFolder.open(released.trace());
        try (Database database = Database.open(folder)) {
            for (Table table : Table.values()) {
                for (Path part : PartInventory.of(folder).parts(table)) {
                    String file = "read_parquet(" + Sql.literalPath(part.toString()) + ")";
                    String columns =
                            String.join(", ", database.list("DESCRIBE FROM " + file, row -> '"' + row.text(1) + '"'));
                    assertThat(database.number("SELECT count(*) FROM (FROM " + file + " EXCEPT ALL SELECT " + columns
                                    + " FROM " + table.sqlName() + ")"))
                            .as(part.toString())
                            .isZero();
                }
            }
        }
    }

    @Test
    void aColumnThatAReleaseLackedIsNull() {
        assertThat(run.number("SELECT count(*) FROM calls WHERE role IS NULL")).isGreaterThan(100);
    }

    @Test
    void anyColumnThatAPartLacksIsNull() throws IOException {
        try (Database engine = new Database()) {
            for (Table table : List.of(Table.CALLS, Table.GPU_OPS, Table.RANGES, Table.STACKS)) {
                Path part = PartInventory.of(trace).parts(table).getFirst();
                String rows = "read_parquet("
                        + Sql.literalPath(
                                FORMAT_1.resolve(run.trace().relativize(part)).toString()) + ")";
                long count = engine.number("SELECT count(*) FROM " + rows);
                for (Table.Column column : table.columns()) {
                    rewrite(engine, part, "SELECT COLUMNS(lambda name: name <> '" + column.name() + "') FROM " + rows);
                    assertThat(engine.showing(trace, true)
                                    .number("SELECT count(*) FROM " + table.sqlName() + " WHERE \"" + column.name()
                                            + "\" IS NULL"))
                            .as(table + "." + column.name())
                            .isGreaterThanOrEqualTo(count);
                }
            }
        }
    }

    @Test
    void reportsReadOlderAndNewerPartsTogether() throws IOException {
        try (Database engine = new Database()) {
            Path part = PartInventory.of(trace).parts(Table.CALLS).getFirst();
            rewrite(
                    engine,
                    part,
                    "SELECT * EXCLUDE (waits, error) FROM read_parquet(" + Sql.literalPath(part.toString()) + ")");
        }
        long older = run.number("SELECT count(*) FROM calls");
        Call call = new Call();
        call.callId = 1;
        call.name = "clFinish";
        call.role = CallRole.STREAM_WAIT.label;
        call.startNs = run.number("SELECT min(start_ns) FROM calls");
        call.endNs = call.startNs + 1;
        try (TraceWriter writer = new TraceWriter(trace, "newer")) {
            writer.add(call);
        }
        assertThat(run.texts("SELECT concat_ws(' ', role, count(*), count(waits)) FROM calls GROUP BY role"))
                .containsExactlyInAnyOrder(older + " 0", "stream_wait 1 1");
        assertThat(run.report("calls").stream()
                        .mapToDouble(row -> row.number("count"))
                        .sum())
                .isEqualTo(older + 1.0);
        assertThat(Outcome.of("report", run.trace()).succeeded().out()).contains("125 kernels");
    }

    private static void rewrite(Database engine, Path part, String rows) throws IOException {
        Path made = part.resolveSibling("made");
        engine.execute("COPY (" + rows + ") TO " + Sql.text(made.toString()) + " (FORMAT parquet)");
        Files.move(made, part, StandardCopyOption.REPLACE_EXISTING);
    }
}
