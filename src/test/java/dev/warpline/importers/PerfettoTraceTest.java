package dev.warpline.importers;

import static dev.warpline.importers.Packets.fields;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.system.Protobuf;
import dev.warpline.trace.Call;
import dev.warpline.trace.Counter;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Notice;
import dev.warpline.trace.Range;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PerfettoTraceTest {
    private static final String WORK = """
            SELECT pid, o.name, device, stream, o.end_ns - o.start_ns, bytes, grid_x, grid_y, c.name, c.thread
            FROM gpu_ops o JOIN processes USING (process) LEFT JOIN calls c USING (process, call_id)
            ORDER BY o.start_ns, pid""";

    @TempDir
    Path folder;

    private Imported open(byte[] content) throws IOException {
        return new Imported(Files.write(folder.resolve("trace"), content), Files.createDirectory(folder.resolve("c")));
    }

    private static List<String> ranges(Read read) {
        return read.all(Range.class).stream()
                .map(range -> range.name + " " + range.startNs + "-" + range.endNs)
                .toList();
    }

    private static Protobuf instant(long nameId) {
        return fields(9, 3, 10, nameId);
    }

    private static Protobuf name(String text) {
        return fields(2, fields(1, 1, 2, text));
    }

    @Test
    void rocprofv3() throws IOException {
        try (Imported trace = open(Packets.rocprofv3())) {
            assertThat(trace.rows(WORK))
                    .containsExactly(
                            "10|blur10|2|3|10|-|4|2|hipLaunchKernel|11",
                            "20|blur20|2|3|20|-|4|2|hipLaunchKernel|21",
                            "10|[memcpy HtoD]|2|3|100|64|-|-|-|-",
                            "10|[memcpy DtoH]|2|3|70|8|-|-|-|-");
            assertThat(trace.rows("SELECT name, thread FROM ranges")).containsExactly("solve|11");
        }
    }

    @Test
    void pyTorch() throws IOException {
        try (Imported trace = open(Packets.pyTorch())) {
            assertThat(trace.rows(WORK))
                    .containsExactly("40|gemm|1|7|250|-|4|2|cudaLaunchKernel|41", "40|[memcpy]|1|7|40|16|-|-|-|-");
            assertThat(trace.rows("SELECT name, source, start_ns, end_ns FROM ranges ORDER BY start_ns"))
                    .containsExactly(
                            "train.py(3): main|python|0|1000",
                            "profiler.py(9): step|python|10|30",
                            "ProfilerStep#1|step|20|900",
                            "aten::mm|op|100|200");
            assertThat(trace.one("""
                            SELECT registers, p.name, shapes, file
                            FROM gpu_ops JOIN operators p USING (operator_id) JOIN stacks USING (stack_id)""")).isEqualTo("32|aten::mm|[[2,3],[]]|train.py");
            assertThat(trace.one("SELECT kind, stream FROM dependencies")).isEqualTo("stream_wait|7");
            assertThat(trace.one("SELECT name, device, value FROM counters")).isEqualTo("Power (W)|1|71.5");
            assertThat(trace.rows("SELECT cause FROM losses")).isEmpty();
            assertThat(trace.one("SELECT count(*) FROM processes")).isEqualTo("1");
        }
    }

    @Test
    void aFlowJoinsACallToItsKernel() {
        Read read = Read.of(new Packets()
                .add(
                        8,
                        1,
                        11,
                        Packets.event(1, "cuda_runtime", "cudaLaunchKernel").fixed64(47, -7))
                .end(1, 2)
                .add(8, 3, 11, Packets.event(2, "kernel", "k").fixed64(48, -7))
                .end(2, 4)
                .toArray());
        assertThat(read.all(GpuOp.class).getFirst().callId)
                .isEqualTo(read.all(Call.class).getFirst().callId);
    }

    @Test
    void namesBelongToTheirSequenceUntilItsStateIsCleared() {
        Read read = Read.of(new Packets()
                .add(10, 1, 42, 1, 13, 1, 8, 1, 11, instant(1), 12, name("one"))
                .add(10, 2, 41, 1, 8, 2, 11, instant(1), 12, name("two"))
                .add(10, 1, 13, 2, 8, 3, 11, instant(1))
                .add(10, 1, 13, 1, 8, 4, 11, instant(1))
                .toArray());
        assertThat(ranges(read)).containsExactly("one 1-1", "two 2-2", "one 3-3", "[unnamed] 4-4");
        assertThat(read.causes()).containsExactly("no_name");
    }

    @Test
    void afterAGapNamesAreNotTrustedUntilTheyAreGivenAgain() {
        Read read = Read.of(new Packets()
                .add(13, 1, 8, 1, 11, instant(1), 12, name("old"))
                .add(42, 1, 13, 2, 8, 2, 11, instant(1))
                .add(13, 3, 8, 3, 11, instant(1), 12, name("new"))
                .toArray());
        assertThat(ranges(read)).containsExactly("old 1-1", "new 3-3");
        assertThat(read.causes()).containsExactlyInAnyOrder("bad_record", "producer_dropped");
    }

    @Test
    void aFullBufferIsALoss() {
        Packets file = new Packets().begin(1, "", "a", 1).end(1, 2).add(35, fields(1, fields(18, 4)));
        assertThat(Read.of(file.toArray()).causes()).containsExactly("producer_dropped");
    }

    @Test
    void timesAreConvertedToTheTracesClock() {
        Protobuf own = fields(1, fields(1, 3, 2, 5000), 1, fields(1, 64, 2, 7, 3, 1, 4, 1000));
        Read read = Read.of(new Packets()
                .add(13, 1, 59, fields(58, 64), 6, own, 12, name("a"))
                .add(8, 2, 11, instant(1))
                .add(8, 1, 60, fields(1, 9))
                .add(8, 3, 11, instant(1))
                .add(8, 20_001, 58, 3, 11, instant(1))
                .add(8, 50, 58, 6, 11, instant(1))
                .add(10, 2, 6, fields(1, fields(1, 6, 2, 100), 1, fields(1, 3, 2, 0)))
                .add(10, 2, 6, fields(1, fields(1, 6, 2, 20_500), 1, fields(1, 3, 2, 20_000)))
                .toArray());
        assertThat(read.all(Range.class))
                .extracting(range -> range.startNs)
                .containsExactly(50L, 7100L, 11_100L, 20_501L);
        assertThat(read.all(Notice.class)).isEmpty();
    }

    @Test
    void clocksThatNothingRelatesAreNoticed() {
        Read read = Read.of(new Packets()
                .add(8, 1, 58, 3, 11, fields(9, 3, 23, "a"))
                .add(8, 1, 58, 1, 11, fields(9, 3, 23, "b"))
                .add(8, 1, 58, 70, 11, fields(9, 3, 23, "c"))
                .toArray());
        assertThat(read.all(Notice.class)).extracting(notice -> notice.code).containsExactly("unrelated_clocks");
        assertThat(read.causes()).containsExactly("no_time");
    }

    @Test
    void legacyEvents() {
        Read read = Read.of(new Packets()
                .add(41, 1, 44, fields(1, 5, 2, 6, 6, 100), 12, name("whole"))
                .add(11, fields(1, 1, 6, fields(1, 1, 2, (int) 'X', 3, 9)))
                .add(11, fields(1, 1, 23, "pair", 6, fields(2, (int) 'B')))
                .add(11, fields(16, 90, 23, "async", 6, fields(2, (int) 'b', 6, 8, 19, 7)))
                .add(11, fields(1, 2, 6, fields(2, (int) 'E')))
                .add(11, fields(1, 1, 6, fields(2, (int) 'e', 6, 8)))
                .add(11, fields(1, 1, 23, "queue", 4, fields(10, "depth", 4, 3), 6, fields(2, (int) 'C')))
                .toArray());
        assertThat(ranges(read)).containsExactly("async 90000-105000", "whole 101000-110000", "pair 102000-104000");
        assertThat(read.all(Range.class)).extracting(range -> range.thread).containsExactly(7L, 6L, 6L);
        assertThat(read.all(Counter.class))
                .extracting(counter -> counter.name + " " + counter.value)
                .containsExactly("queue depth 3.0");
    }

    @Test
    void countersHaveUnitsAndMayGiveDifferences() {
        Read read = Read.of(new Packets()
                .add(13, 1, 59, fields(11, fields(11, 4)), 60, fields(1, 4, 2, "bytes", 8, fields(4, 1024, 5, 1)))
                .add(8, 1, 11, fields(9, 4, 30, 2))
                .add(8, 2, 11, fields(9, 4, 44, 0.5))
                .add(13, 1, 8, 3, 11, fields(9, 4, 11, 4, 30, 1))
                .toArray());
        assertThat(read.all(Counter.class))
                .extracting(counter -> counter.value)
                .containsExactly(2048.0, 2560.0, 1024.0);
    }

    @Test
    void tracksThatAreTheirOwnAncestorsAreRead() {
        Packets file = new Packets().add(60, fields(1, 1, 5, 2)).add(60, fields(1, 2, 5, 1));
        assertThat(ranges(Read.of(file.begin(1, "", "a", 1).end(1, 2).toArray())))
                .containsExactly("a 1-2");
    }
}
