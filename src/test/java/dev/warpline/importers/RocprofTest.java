package dev.warpline.importers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warpline.store.Folders;
import dev.warpline.system.Problem;
import dev.warpline.trace.Call;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Notice;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The three formats of rocprofv3. The fixtures hold the same run. */
class RocprofTest {
    private static final String WORK = """
            SELECT o.name, device, stream, o.end_ns - o.start_ns, grid_x, registers, static_shared_bytes, c.name
            FROM gpu_ops o LEFT JOIN calls c USING (call_id) ORDER BY o.process, o.start_ns""";
    private static final String COPY = "[memcpy HtoD]|1|3|700|-|-|-|hipMemcpy";
    private static final String KERNEL = "scale(float*, int)|1|3|2885|4|12|512|hipLaunchKernel";

    @TempDir
    Path folder;

    @TempDir
    Path cache;

    private void addTables(String pid, UnaryOperator<String> change) throws IOException {
        for (Path table : Folders.list(Read.FIXTURES.resolve("rocprofv3"), "")) {
            String name = table.getFileName().toString().replace("70", pid);
            Files.writeString(folder.resolve(name), change.apply(Files.readString(table)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"rocpd.sql", "rocprofv3.json", "rocprofv3"})
    void eachFormatGivesTheSameRun(String fixture) throws Exception {
        boolean isFile = fixture.contains(".");
        Path file = isFile ? Files.write(folder.resolve("x"), Read.fixture(fixture)) : Read.FIXTURES.resolve(fixture);
        try (Imported trace = new Imported(file, cache)) {
            assertThat(trace.rows(WORK)).containsExactly(COPY, KERNEL);
            assertThat(trace.one("SELECT sum(bytes) FROM gpu_ops")).isEqualTo(isFile ? "4096" : "-");
            assertThat(trace.rows("SELECT api, waits FROM calls ORDER BY start_ns"))
                    .containsExactly("hip|true", "hip|false", "hsa|false");
            assertThat(trace.rows("""
                            SELECT r.name, p.name FROM ranges r LEFT JOIN ranges p ON p.range_id = r.parent_id
                            ORDER BY r.start_ns""")).containsExactly("outer|-", "inner|outer", "done|-");
            assertThat(trace.one("SELECT device, memory_kind, bytes, end_ns - start_ns FROM allocations"))
                    .isEqualTo("1|device|8192|6500");
            assertThat(trace.one("SELECT device, name, multiprocessors FROM devices"))
                    .isEqualTo("1|AMD Instinct MI300X|304");
            assertThat(trace.one("SELECT pid, command, host FROM processes"))
                    .isEqualTo(isFile ? "70|./heat 2|node" : "70|-|-");
            assertThat(trace.rows("SELECT detail FROM losses UNION ALL SELECT message FROM notices"))
                    .isEmpty();
            for (Table table : Table.values()) {
                assertThat(trace.one("SELECT * FROM " + table.sqlName())).doesNotContain("private");
            }
        }
    }

    @Test
    void aFolderCountsEachProcessOnceInItsFullestFormat() throws Exception {
        addTables("70", text -> text);
        Files.write(folder.resolve("70_results.json"), Read.fixture("rocprofv3.json"));
        Files.write(folder.resolve("70_results.db"), Read.fixture("rocpd.sql"));
        addTables("71", text -> text.replace("Agent 1", "GPU 0").replace("Agent 0", "CPU 0"));
        Files.delete(folder.resolve("71_hsa_api_trace.csv"));
        Files.writeString(
                folder.resolve("71_counter_collection.csv"),
                "Dispatch_Id,Kernel_Name,Counter_Name,Start_Timestamp,End_Timestamp\n1,scale,SQ_WAVES,3600,6485\n");
        Files.copy(folder.resolve("70_agent_info.csv"), folder.resolve("69_agent_info.csv"));
        try (Imported trace = new Imported(folder, cache)) {
            assertThat(trace.rows(WORK)).containsExactly(COPY, KERNEL, COPY, KERNEL);
            assertThat(trace.one("SELECT count(*), count(command) FROM processes"))
                    .isEqualTo("2|1");
        }
    }

    @Test
    void hostsHaveFoldersOfTheirOwn() throws Exception {
        for (String host : List.of("a", "b")) {
            Path own = Files.createDirectory(folder.resolve(host));
            Files.write(own.resolve("70_results.json"), Read.fixture("rocprofv3.json"));
        }
        try (Imported trace = new Imported(folder, cache)) {
            assertThat(trace.rows(WORK)).containsExactly(COPY, KERNEL, COPY, KERNEL);
        }
    }

    @Test
    void aLossNamesItsTable() throws Exception {
        addTables("70", text -> text.replace("2000,2900", "2000"));
        try (Imported trace = new Imported(folder, cache)) {
            assertThat(trace.one("SELECT detail FROM losses WHERE cause = 'bad_record'"))
                    .endsWith("70_hip_api_trace.csv, line 2)");
        }
    }

    @Test
    void aRowOfTotalsIsNoCall() throws IOException {
        Read read = Read.of(Read.text("rocprofv3/70_hip_api_trace.csv") + "Total,,140,140,6,5100,6300\n");
        assertThat(read.all(Range.class)).isEmpty();
        assertThat(read.causes()).contains("bad_record");
    }

    @Test
    void laterSchemasRenameColumns() throws Exception {
        String later = Read.text("rocpd.sql")
                .replace("_log_index", "_logical_index")
                .replace("vgpr_count", "arch_vgpr_count")
                .replace("lds_size", "lds_block_size");
        assertThat(Read.of(Read.database(later)).all(GpuOp.class))
                .map(op -> op.device + " " + Math.max(0, op.registers) + " " + Math.max(0, op.staticSharedBytes))
                .containsExactly("1 12 512", "1 0 0");
    }

    @Test
    void aMergedFileKeepsItsProcessesApart() throws Exception {
        StringBuilder merged = new StringBuilder(Read.text("rocpd.sql"));
        List<String> tables = Pattern.compile("CREATE TABLE (\\w+)")
                .matcher(merged)
                .results()
                .map(table -> table.group(1))
                .toList();
        tables.forEach(table -> merged.append("""
                CREATE TABLE T_g AS SELECT * FROM T; CREATE TABLE T_h AS SELECT * FROM T; UPDATE T_h SET guid = 'h';
                DROP TABLE T; CREATE VIEW T AS SELECT * FROM T_g UNION ALL SELECT * FROM T_h;
                """.replaceAll("\\bT(?=\\b|_)", table)));
        Read read = Read.of(Read.database(merged + "UPDATE rocpd_info_process_h SET pid = 71"));
        assertThat(read.all(ProcessInfo.class)).map(process -> process.pid).containsExactly(70L, 71L);
        assertThat(read.all(GpuOp.class)).map(op -> op.process).containsExactly(1L, 1L, 2L, 2L);
        assertThat(read.all(GpuOp.class))
                .map(op -> op.callId)
                .doesNotHaveDuplicates()
                .allMatch(id -> id > 0);
        assertThat(read.causes()).isEmpty();
    }

    @Test
    void rowsThatAViewHidesAreCounted() throws Exception {
        Read read = Read.of(Read.database(Read.text("rocpd.sql") + "DELETE FROM rocpd_string WHERE id = 9"));
        assertThat(read.work()).containsExactly("[memcpy HtoD] 700");
        assertThat(read.causes()).contains("bad_record");
    }

    @Test
    void aViewThatNeverEndsIsRefused() throws Exception {
        byte[] endless = Read.database(Read.text("rocpd.sql")
                + "CREATE VIEW threads AS WITH n(tid) AS (SELECT 1 UNION ALL SELECT tid + 1 FROM n) SELECT * FROM n");
        assertThatThrownBy(() -> Read.of(endless)).isInstanceOf(Problem.class).hasMessageContaining("the limit");
    }

    @Test
    void countersAloneStillGiveTheKernels() throws Exception {
        Read read = Read.of(Read.text("rocprofv3.json")
                .replaceFirst(
                        "\"buffer_records\":\\{\"kernel_dispatch\":\\[\n(.*)],\n",
                        "\"callback_records\":{\"counter_collection\":[{\"dispatch_data\":$1}]},\"buffer_records\":{"));
        assertThat(read.work()).containsExactly("[memcpy HtoD] 700", "scale(float*, int) 2885");
    }

    @Test
    void aCutKeepsWholeRecordsAndADamagedOneCostsOnlyItself() throws Exception {
        String json = Read.text("rocprofv3.json");
        Read cut = Read.of(json.substring(0, json.indexOf("\"hsa_api\"") + 20));
        assertThat(cut.work()).containsExactly("scale(float*, int) 2885");
        assertThat(cut.causes()).contains("cut_short");
        Read damaged = Read.of(json.replace("\"end_timestamp\":2900", "Aborted {"));
        assertThat(damaged.work()).isEqualTo(Read.of(json).work());
        assertThat(damaged.all(Call.class)).hasSize(2);
        assertThat(damaged.causes()).contains("bad_record");
    }

    @Test
    void recordsOfOtherKindsAreNamed() throws Exception {
        Read read = Read.of(Read.text("rocprofv3.json").replace("\"MEMORY_ALLOCATION\"", "\"SCRATCH_MEMORY\""));
        assertThat(read.all(Notice.class)).anyMatch(notice -> notice.message.contains("SCRATCH_MEMORY"));
    }

    @Test
    void queuesOfAnUnknownStreamGetLanesOfTheirOwn() {
        Read read = Read.of("""
                Agent_Id,Queue_Id,Stream_Id,Kernel_Name,Start_Timestamp,End_Timestamp
                1,1,0,a,10,31
                1,2,0,b,20,41
                1,1,0,c,50,61
                1,1,2,d,70,81
                """);
        assertThat(read.all(GpuOp.class)).map(op -> op.stream).containsExactly(0L, 100_002L, 0L, 2L);
    }
}
