package dev.warpline.record.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.record.StepClock;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SlowStepsTest {
    private static final long MS = 1_000_000;

    private final SlowSteps detector = new SlowSteps();
    private final List<SlowSteps.Spell> spells = new ArrayList<>();
    private long hits;
    private long timeNs;

    @Test
    void aSpellIsToldWithItsStartAndBothPaces() {
        run(50, 100 * MS);
        run(5, 300 * MS);
        assertThat(spells.getFirst()).isEqualTo(new SlowSteps.Spell(5000 * MS, 100 * MS, 300 * MS));
    }

    @Test
    void aCheckpointAWindowOfTracingAndASmallDriftAreNot() {
        run(50, 100 * MS);
        run(1, 20_000 * MS);
        run(10, 100 * MS);
        run(3, 200 * MS);
        run(50, 140 * MS);
        assertThat(spells).isEmpty();
    }

    private void run(int steps, long stepNs) {
        for (int i = 0; i < steps; i++) {
            timeNs += stepNs;
            detector.see(new StepClock.Mark(1, StepClock.Kind.CALL, "Model", 1, ++hits, 0, timeNs))
                    .ifPresent(spells::add);
        }
    }
}
