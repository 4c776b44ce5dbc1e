package dev.warpline.analysis.graph;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class OrderTest {
    @Property(seed = "1", tries = 100)
    void aSearchFindsTheSamePlaceWhereverItStarts(@ForAll long seed) {
        Random random = new Random(seed);
        long[] values = random.longs(random.nextInt(60), -20, 20).sorted().toArray();
        int count = random.nextInt(values.length + 1);
        long limit = random.nextLong(-22, 22);
        long expected =
                Arrays.stream(values, 0, count).filter(value -> value <= limit).count();

        for (int near = 0; near <= count; near++) {
            assertThat(Order.firstAboveNear(near, values, count, limit)).isEqualTo(expected);
        }
    }
}
