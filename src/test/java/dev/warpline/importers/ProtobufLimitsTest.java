package dev.warpline.importers;

import static dev.warpline.importers.Packets.fields;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warpline.system.Problem;
import dev.warpline.system.Protobuf;
import dev.warpline.trace.Range;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The limits and the encodings of the two protobuf formats. */
class ProtobufLimitsTest {
    static Stream<byte[]> files() {
        return Stream.of(XPlanes.small(), Packets.rocprofv3(), Packets.pyTorch());
    }

    private static void assertRefused(byte[] file, String message) {
        assertThatThrownBy(() -> Read.of(file)).isInstanceOf(Problem.class).hasMessageContaining(message);
    }

    @ParameterizedTest
    @MethodSource("files")
    void packedTwiceOrPaddedItHasTheSameWork(byte[] file) throws IOException {
        assertThat(Read.of(Read.gzip(Read.gzip(file))).work())
                .isEqualTo(Read.of(file).work());
        Read padded = Read.of(ArrayUtils.addAll(file, new byte[100]));
        assertThat(padded.work()).isEqualTo(Read.of(file).work());
        assertThat(padded.causes()).contains("broken_off");
    }

    @ParameterizedTest
    @MethodSource("files")
    void copiedAsTextItIsRefused(byte[] file) {
        String text = new String(file, ISO_8859_1);
        assertRefused(text.replace("\n", "\r\n").getBytes(ISO_8859_1), "copied as text");
        assertRefused(("\ufeff" + text).getBytes(UTF_16LE), "copied as text");
    }

    @ParameterizedTest
    @MethodSource("files")
    void aNameThatIsNotUtf8IsCounted(byte[] file) {
        String text = new String(file, ISO_8859_1).replaceAll("(fus|bl|ge)[ium]", "$1\u00e9");
        Read read = Read.of(text.getBytes(ISO_8859_1));
        assertThat(read.work()).hasSameSizeAs(Read.of(file).work());
        assertThat(read.causes()).contains("not_utf8");
    }

    @Test
    void jsonAfterAnEmptyLineIsNoProtobuf() throws IOException {
        assertThat(Read.of("\n " + Read.text("jax.json")).work()).hasSize(2);
    }

    @Test
    void aHugeRecordIsRefused() {
        String name = "k".repeat(Limits.TEXT_BYTES);
        XPlanes gpu = new XPlanes("/device:GPU:0");
        gpu.line(1, "Stream #1", 0, gpu.event(name, 0, 1));
        assertRefused(XPlanes.space(gpu.end()).toArray(), "is longer than 16 MiB");
        assertRefused(new Packets().begin(1, "", name, 1).toArray(), "is longer than 16 MiB");
    }

    @Test
    void aCompiledProgramMayBeOfAnySize() {
        XPlanes programs = new XPlanes("/host:metadata");
        programs.event("k".repeat(Limits.TEXT_BYTES), 0, 0);
        byte[] file = ArrayUtils.addAll(XPlanes.space(programs.end()).toArray(), XPlanes.small());
        assertThat(Read.of(file).work()).hasSize(2);
    }

    @Test
    void tooManyNamesOrTracksAreRefused() {
        Protobuf plane = fields(2, "/host:CPU");
        for (int id = 0; id <= Limits.NAMES; id++) {
            plane.message(5, new Protobuf().number(1, id));
        }
        assertRefused(XPlanes.space(plane).toArray(), "more than 3000000 names");
        Packets tracks = new Packets();
        for (int id = 0; id <= Limits.LANES; id++) {
            tracks.add(60, fields(1, id));
        }
        assertRefused(tracks.toArray(), "more than 500000 processes, threads or streams");
    }

    @Test
    void packetsThatUnpackWithoutEndAreRefused() throws IOException {
        byte[] packet =
                Packets.deflated(new Packets().add(900, "\0".repeat(8 << 20)).toArray());
        assertRefused(new String(packet, ISO_8859_1).repeat(100).getBytes(ISO_8859_1), "unpacks to too much");
    }

    @Test
    void compressionThatCannotBeUndoneIsRefused() throws IOException {
        byte[] packed = Packets.deflated(Packets.pyTorch());
        assertRefused(Packets.deflated(packed), "is damaged");
        packed[packed.length - 1] ^= 1;
        assertRefused(packed, "its compressed packets fail");
        assertRefused(new Packets().add(133, "packed").toArray(), "zstd");
    }

    @Test
    void deepListsAreCutOff() {
        Protobuf list = fields();
        for (int depth = 0; depth < 5000; depth++) {
            list = fields(12, list);
        }
        Protobuf event = Packets.event(1, "cpu_op", "deep").message(4, list.text(10, "Input Dims"));
        assertThat(Read.of(new Packets().add(8, 1, 11, event).end(1, 2).toArray())
                        .all(Range.class))
                .hasSize(1);
    }
}
