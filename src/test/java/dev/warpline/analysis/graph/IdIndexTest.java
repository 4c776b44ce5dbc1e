package dev.warpline.analysis.graph;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class IdIndexTest {
    @Property(seed = "1")
    void findsWhatALinearSearchFinds(@ForAll long seed) {
        Random random = new Random(seed);
        long[] ids = random.longs(random.nextInt(80), -50, 50).distinct().toArray();
        List<Long> listed = LongStream.of(ids).boxed().toList();
        IdIndex index = new IdIndex(ids, ids.length);

        random.longs(100, -60, 60).forEach(id -> assertThat(index.rowOf(id)).isEqualTo(listed.indexOf(id)));
    }
}
