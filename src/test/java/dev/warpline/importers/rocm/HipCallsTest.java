package dev.warpline.importers.rocm;

import static dev.warpline.trace.Row.NULL;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class HipCallsTest {
    @Test
    void workGoesToItsThreadsLastCallIfThatLaunches() {
        Random random = new Random(1);
        HipCalls calls = new HipCalls();
        TreeMap<Long, Boolean> own = new TreeMap<>();
        for (long id = 1; id < 50_000; id += 1 + random.nextInt(random.nextBoolean() ? 3 : 3000)) {
            long thread = random.nextInt(2);
            boolean launches = random.nextBoolean();
            calls.add(thread, id, launches);
            if (thread == 0) {
                own.put(id, launches);
            }
        }
        for (long id = 1; id < 60_000; id++) {
            Map.Entry<Long, Boolean> last = own.floorEntry(id);
            assertThat(calls.launchOf(0, id)).isEqualTo(last != null && last.getValue() ? last.getKey() : id);
        }
    }

    @Test
    void workWithNoThreadIsNotGuessedAt() {
        HipCalls calls = new HipCalls();
        calls.add(1, 10, true);
        calls.add(2, 20, true);
        assertThat(calls.launchOf(NULL, 15)).isEqualTo(10);
        assertThat(calls.launchOf(NULL, 20)).isEqualTo(20);
        assertThat(calls.launchOf(NULL, 25)).isEqualTo(25);
    }
}
