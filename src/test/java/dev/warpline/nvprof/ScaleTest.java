package dev.warpline.nvprof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScaleTest {
    /** As nvprof 12.9 prints them. */
    @ParameterizedTest
    @CsvSource({
        "TIME, 0, 8, 0ns", "TIME, 468, 8, 468ns", "TIME, 6823, 8, 6.8230us", "TIME, 999996, 8, 1000.0us",
        "TIME, 5067577000, 8, 5.06758s", "TIME, 1.2e12, 8, 1.2e+03s", "SIZE, 999, 8, 999B", "SIZE, 1000, 8, 0.9766KB",
        "SIZE, 32388096, 8, 30.888MB", "RATE, 1e9, 10, 953.67MB/s", "RATE, 8.1e13, 10, 8e+04GB/s"
    })
    void aQuantityTakesItsOwnUnit(Scale scale, double value, int width, String text) {
        assertThat(scale.withUnit(value, width)).isEqualTo(text);
    }

    @Property(seed = "1")
    void anyTimeFitsItsColumnAndReadsBack(@ForAll @LongRange(min = 1, max = 999_000_000_000L) long ns) {
        String text = Scale.TIME.withUnit((double) ns, 8);
        String unit = text.replaceAll("[\\d.]", "");

        assertThat(text.length()).isLessThanOrEqualTo(8);
        assertThat(Double.parseDouble(text.replace(unit, "")) * Math.pow(1000, Scale.TIME.indexOf(unit)))
                .isCloseTo((double) ns, withinPercentage(0.006));
    }
}
