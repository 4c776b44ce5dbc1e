package dev.warpline.importers;

import static dev.warpline.importers.Packets.fields;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.system.Problem;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Range;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

class ProtobufPropertiesTest {
    @Property(tries = 100, seed = "1")
    void anXPlaneKeepsEveryLetterAndNanosecond(
            @ForAll @StringLength(min = 1, max = 200) @Chars({'"', '\n', '\0', 'k', '\u00e9', '\u6838'}) String name,
            @ForAll @LongRange(max = 4_000_000_000_000_000_000L) long lineNs,
            @ForAll @LongRange(min = -1_000_000_000L, max = 1_000_000_000_000L) long offsetNs,
            @ForAll @LongRange(max = 1_000_000_000_000L) long durationNs,
            @ForAll @IntRange(max = 499) int sparePs) {
        XPlanes gpu = new XPlanes("/device:GPU:0");
        gpu.line(1, "Stream #1", lineNs, gpu.event(name, offsetNs * 1000 + sparePs, durationNs * 1000 - sparePs));

        Read read = Read.of(XPlanes.space(gpu.end()).toArray());

        assertThat(read.work()).containsExactly(name + " " + durationNs);
        assertThat(read.all(GpuOp.class).getFirst().startNs).isEqualTo(lineNs + offsetNs);
        assertThat(read.causes()).isEmpty();
    }

    /** A step is a track, whether to begin or end there, and the time since the last step, which may be none. */
    @Property(tries = 100, seed = "2")
    void slicesAreTheSameInDifferencesAndCompressed(
            @ForAll @Size(min = 1, max = 40) List<@IntRange(max = 11) Integer> steps, @ForAll boolean compressed)
            throws IOException {
        Packets file = new Packets()
                .add(13, 1, 59, fields(58, 64), 6, fields(1, fields(1, 6, 2, 1000), 1, fields(1, 64, 3, 1)));
        List<List<String>> open = List.of(new ArrayList<>(), new ArrayList<>());
        List<String> expected = new ArrayList<>();
        long now = 1000;
        for (int i = 0; i < steps.size(); i++) {
            int track = steps.get(i) % 2;
            int delta = steps.get(i) / 4;
            now += delta;
            if (steps.get(i) / 2 % 2 == 0 || open.get(track).isEmpty()) {
                file.begin(track + 1, "", "s" + i, delta);
                open.get(track).add("s" + i + " " + now);
            } else {
                file.end(track + 1, delta);
                expected.add(open.get(track).removeLast() + " " + now);
            }
        }
        open.forEach(track -> track.forEach(slice -> expected.add(slice + " " + Long.MIN_VALUE)));

        Read read = Read.of(compressed ? Packets.deflated(file.toArray()) : file.toArray());

        assertThat(read.all(Range.class))
                .extracting(range -> range.name + " " + range.startNs + " " + range.endNs)
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    @Property(tries = 400, seed = "3")
    void anyBytesGiveRowsOrARefusal(@ForAll long seed, @ForAll @IntRange(max = 2) int kind) {
        byte[] file = kind == 0 ? XPlanes.small() : kind == 1 ? Packets.rocprofv3() : Packets.pyTorch();
        int operations = Read.of(file).work().size();
        Random random = new Random(seed);
        for (int changes = 1 + random.nextInt(4); changes > 0; changes--) {
            file[random.nextInt(file.length)] = (byte) random.nextInt();
        }
        try {
            // PyTorch's annotation and event may turn into work.
            assertThat(Read.of(file).work()).hasSizeLessThanOrEqualTo(operations + 2);
        } catch (Problem refusal) {
            assertThat(refusal.getMessage()).startsWith("file");
        }
    }
}
