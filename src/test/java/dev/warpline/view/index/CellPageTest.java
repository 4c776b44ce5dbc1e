package dev.warpline.view.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class CellPageTest {
    @Property(seed = "1", tries = 200)
    void valuesOfAnyWidthComeBackAsTheyWere(@ForAll long seed) {
        Random random = new Random(seed);
        long base = random.nextLong();
        int shift = random.nextInt(Long.SIZE);
        long[] ids = random.longs(1 + random.nextInt(CellPage.MAX_CELLS))
                .map(value -> base + (value >> shift))
                .toArray();
        CellPage written = new CellPage(true, false);
        LongStream.of(ids).forEach(id -> written.add(5, 9, 3, Cell.NOTABLE, id));
        ByteBuffer bytes = CellPage.newBuffer();
        written.write(bytes);
        CellPage read = new CellPage(true, false);
        read.read(bytes.clear(), 1000, ids.length);

        assertThat(IntStream.range(0, ids.length)
                        .mapToLong(place -> read.get(place, new Cell()).id)
                        .toArray())
                .isEqualTo(ids);
        assertThat(read.get(0, new Cell()))
                .extracting("start", "end", "name", "flags", "pick")
                .containsExactly(5L, 9L, 3, Cell.NOTABLE, 1000L);
    }
}
