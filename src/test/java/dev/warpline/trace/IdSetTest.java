package dev.warpline.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Objects;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class IdSetTest {
    @Test
    void agreesWithASortedSet() {
        Random random = new Random(1);
        IdSet ids = new IdSet();
        TreeSet<Long> expected = new TreeSet<>();
        for (int round = 0; round < 2000; round++) {
            long id = (random.nextLong(3) << 40) + 4096 * random.nextLong(1, 40) + random.nextLong(-8, 8);
            assertThat(ids.contains(id)).isEqualTo(expected.contains(id));
            assertThat(ids.floor(id)).isEqualTo(Objects.requireNonNullElse(expected.floor(id), 0L));
            ids.add(id);
            expected.add(id);
        }
    }
}
