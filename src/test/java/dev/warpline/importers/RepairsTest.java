package dev.warpline.importers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.warpline.system.Problem;
import dev.warpline.trace.Counter;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Loss;
import dev.warpline.trace.Notice;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.StreamInfo;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as they really are: one right reading, or a refusal that names the cause and the place. */
class RepairsTest {
    private static String kernels(String firstName, String firstTimes) {
        return "{\"traceEvents\": [\n{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"" + firstName + "\", "
                + firstTimes + "},\n{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"~\", \"ts\": 9, \"dur\": 1}]}";
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "open(\"a\", \"b\")",
                "\"quoted\"",
                "5\" disk",
                "{\"a\": \"b\", \"c\": \"d\"}",
                "x[\"k\"]",
                "lab\\utils\\norm.py",
                "C:\\dir\\",
                "tab\there\nand\0there",
            })
    void unescapedNamesAreKeptAsWritten(String name) {
        Read read = Read.of(kernels(name, "\"ts\": 1, \"dur\": 2"));
        assertThat(read.work()).containsExactly(name + " 2000", "~ 1000");
        assertThat(read.all(Loss.class)).isNotEmpty().allMatch(loss -> loss.detail.contains("line 2"));
    }

    static Stream<Arguments> numbers() {
        return Stream.of(
                arguments("\"ts\": 5200,125, \"dur\": 4,500", 4500, "number_comma"),
                arguments("\"ts\": 1,712,000, \"dur\": 4,500", 4_500_000, "number_comma"),
                arguments(
                        "\"ts\": 1, \"dur\": 2, \"args\": {\"a\": -nan(ind), \"b\": [inf], \"c\": }",
                        2000,
                        "bare_word"),
                arguments("\"ts\": 1 \"dur\": 2,", 2000, "punctuation"));
    }

    @ParameterizedTest
    @MethodSource
    void numbers(String times, long ns, String cause) {
        Read read = Read.of(kernels("k", times));
        assertThat(read.work()).containsExactly("k " + ns, "~ 1000");
        assertThat(read.causes()).containsExactly(cause);
    }

    @Test
    void aDamagedEventCostsOnlyItself() {
        Read read = Read.of(kernels("k", "\"ts\": 1, Segmentation fault {\"dur\": 2"));
        assertThat(read.work()).containsExactly("~ 1000");
        assertThat(read.causes()).containsExactly("bad_record");
    }

    @Test
    void textAtTheEndOfTheListHidesNothingAfterIt() {
        Read read = Read.of(
                kernels("k", "\"ts\": 1, \"dur\": 2").replace("]}", ",\nKilled\n  ], \"baseTimeNanoseconds\": 5}"));
        assertThat(read.all(GpuOp.class)).map(op -> op.startNs).containsExactly(1005L, 9005L);
        assertThat(read.causes()).containsExactly("stray_text");
    }

    @Test
    void beginsAndEndsPairInOrderOfTime() {
        Read read = Read.of("""
                {"ph": "E", "ts": 9}
                {"ph": "B", "ts": 1, "name": "outer"}
                {"ph": "B", "ts": 1, "name": "inner"}
                {"ph": "E", "ts": 3}
                """);
        assertThat(read.all(Range.class))
                .map(range -> range.name + " " + range.endNs + " " + (range.parentId > 0))
                .containsExactly("outer 9000 false", "inner 3000 true");
        assertThat(read.causes()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("dev.warpline.importers.DamageTest#textFixtures")
    void encodingsLineEndsAndProgramOutputChangeNothing(String fixture) throws IOException {
        String text = Read.text(fixture);
        List<String> work = Read.of(text).work();
        for (String charset : List.of("UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE")) {
            for (String resaved : List.of("\uFEFF" + text.replace("\n", "\r\n"), text.replace('\n', '\r'))) {
                Read read = Read.of(Read.gzip(resaved.getBytes(Charset.forName(charset))));
                assertThat(read.work()).as(charset).isEqualTo(work);
                assertThat(read.causes()).isEmpty();
            }
        }
        assertThat(Read.of("[1/9] loss {0.5}\n".repeat(5000) + text).work()).isEqualTo(work);
    }

    @Test
    void windowsCodePage() {
        Read read = Read.of(kernels("caf\u00e9", "\"ts\": 1, \"dur\": 2").getBytes(ISO_8859_1));
        assertThat(read.work()).contains("caf\u00e9 2000");
        assertThat(read.causes()).containsExactly("not_utf8");
    }

    @Test
    void lettersFarPastTheDetectorsSample() {
        String late = "[1/9] the loss is falling\n".repeat(20_000) + kernels("caf\u00e9", "\"ts\": 1, \"dur\": 2");
        assertThat(Read.of(late).work()).contains("caf\u00e9 2000");
        assertThat(Read.of(late.getBytes(ISO_8859_1)).causes()).contains("not_utf8");
    }

    static Stream<UnaryOperator<String>> spreadsheets() {
        return Stream.of(
                csv -> csv.replace(", ", "~").replace(',', ';').replace("~", ", "),
                csv -> csv.replace(", ", "~")
                        .replace(',', ';')
                        .replace("~", ", ")
                        .replaceAll("(\\d)\\.(\\d+?)0*;", "$1,$2;")
                        .replace("1088,", "1.088,"),
                csv -> csv.replace(", ", "~")
                        .replace(',', '\t')
                        .replace("~", ", ")
                        .replace("\"", ""),
                csv -> csv.replace("1088.320000", "\"1,088.32\"").replace("\n", ",,\n"),
                csv -> csv.replace("\"", "\"\"").replaceAll("(?m)^.+$", "\"$0\""),
                csv -> csv.replaceAll("(\\d)\\.(\\d{6})", "$1,$2"));
    }

    @ParameterizedTest
    @MethodSource
    void spreadsheets(UnaryOperator<String> resave) throws IOException {
        String csv = Read.text("nvprof.csv");
        assertThat(Read.of(resave.apply(csv)).work()).isEqualTo(Read.of(csv).work());
    }

    @Test
    void aRowOfTotalsIsNoKernel() throws IOException {
        Read read = Read.of(Read.text("rocprofv3.csv") + "Total,,4,,684662978173377,684662978179188,320,1124\n");
        assertThat(read.all(GpuOp.class)).hasSize(2);
        assertThat(read.causes()).containsExactly("bad_record");
    }

    @Test
    void nvprofsTableMayHoldNamedStreamsAndReadings() {
        Read read = Read.of("""
                "Start","Duration","Grid X","Size","Device","Stream","System","Name"
                ms,us,,KB,,,,
                1.0,2.0,1,,"GPU (0)","left",,"a"
                2.0,2.0,1,,"GPU (0)","right",,"b"
                3.0,2.0,,n/a,"GPU (0)","left",,"[CUDA memcpy HtoD]"
                4.0,,,,"GPU (0)",,"1300/877","[SM/Memory Clock (MHz)]"
                5.0,,,,"GPU (0)",,"61500/300000","[Power/Limit (mW)]"
                """);
        assertThat(read.all(StreamInfo.class)).map(stream -> stream.name).containsExactly("left", "right");
        assertThat(read.all(Counter.class))
                .map(reading -> reading.name + " " + reading.value)
                .containsExactly("sm_clock_mhz 1300.0", "memory_clock_mhz 877.0", "power_w 61.5");
        assertThat(read.all(Loss.class))
                .map(loss -> loss.count + " " + loss.detail)
                .containsExactly("1 size is not a number and counts in no total (line 5)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[1,%d]<stderr>:", " %d: ", "\u001b[3%1$dm[%1$d] "})
    void interleavedRanksKeepTheirOwnUnits(String tag) throws IOException {
        String text = Read.text("nvprof.csv")
                .lines()
                .map(line -> tag.formatted(0) + line + "\n" + tag.formatted(1)
                        + line.replace("ms,us", "ms,ms").replace("==77", "==78") + "\n")
                .collect(Collectors.joining());
        Read read = Read.of(text);
        assertThat(read.work()).hasSize(6).contains("residual(float*) 5216", "residual(float*) 5216000");
        assertThat(read.all(ProcessInfo.class)).hasSize(2);
        assertThat(read.causes()).isEmpty();
    }

    @Test
    void aStartLeftAtZeroCountsInNoTotal() {
        Read read = Read.of(kernels("k", "\"ts\": 0, \"dur\": 1700000000000000"));
        assertThat(read.work()).containsExactly("k -", "~ 1000");
        assertThat(read.causes()).containsExactly("endless");
    }

    @Test
    void workThatCannotBePlacedIsNeverDroppedInSilence() throws IOException {
        String jax = Read.text("jax.json");
        assertThat(Read.of(jax.replace("Stream #", "Stream\u00a0#")).work())
                .isEqualTo(Read.of(jax).work());
        assertThat(Read.of(jax.replace("Stream #", "Queue ")).causes()).containsExactly("no_lane");
        assertThat(Read.of(kernels("k", "\"ts\": 1, \"dur\": 2").replace("kernel", "mtia_ccp_events"))
                        .all(Notice.class))
                .map(notice -> notice.code)
                .containsExactly("foreign_work");
    }

    @Test
    void onnxRuntimeWithoutItsKernelsSaysSo() throws IOException {
        String nodes = Read.text("onnxruntime.json")
                .replaceAll(".*\"Kernel\".*\n", "")
                .replace("\"output_size\"", "\"provider\" : \"CUDAExecutionProvider\",\"output_size\"");
        assertThat(Read.of(nodes).all(Notice.class)).map(notice -> notice.code).containsExactly("no_gpu_work");
    }

    static Stream<Arguments> refusals() throws IOException {
        String nvprof = Read.text("nvprof.csv");
        return Stream.of(
                arguments("", "is empty"),
                arguments("Start (ns),Duration (ns),CorrId,Name\n", "nsys stats"),
                arguments("\n\u0004\b\u0001\u0010\u0002", "looks like protobuf"),
                arguments("{'traceEvents': []}", "printed as a Python value"),
                arguments("{\"a\": 1}", "no trace events"),
                arguments("<?xml version=\"1.0\"?>\n<session/>", "no timeline"),
                arguments("{\"traceEvents\": [{\"ph\": \"X\", \"na", "cut short at line 1"),
                arguments(kernels("k", "\"ts\": 1, \"dur\": 4,500"), "file:2: the comma in 4,500"),
                arguments(kernels("k", "\"x\": " + "[".repeat(2000)), "file:2: the JSON is nested more than 1000"),
                arguments(kernels("k".repeat(Limits.TEXT_BYTES + 1), ""), "file:2: a string is longer than 16 MiB"),
                arguments("{\"rocprofiler-sdk-tool\":[{\"agents\":[{\"si", "is cut short at line 1"),
                arguments("{\"rocprofiler-sdk-tool\":[{\"x\":" + "[".repeat(2000), "nested more than 1000"),
                arguments(Read.text("rocprofv3/70_agent_info.csv"), "lists the machine's agents"),
                arguments(Read.text("rocprofv3/70_kernel_stats.csv"), "table of totals"),
                arguments(nvprof + "x".repeat(Limits.TEXT_BYTES + 1), "file:8: the line is longer"),
                arguments(nvprof.replace("ms,us,,,,,,,KB,,,\n", ""), "file:4: no row of units"),
                arguments(nvprof.replace("4.125000", "4.125.000"), "file:5: the marks in 4.125.000"),
                arguments(
                        Read.text("rocprofv3.csv").replace("342331487558371", "3.42331E+14"), "file:2: the timestamp"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource
    void refusals(String content, String message) {
        assertThatThrownBy(() -> Read.of(content)).isInstanceOf(Problem.class).hasMessageContaining(message);
    }
}
