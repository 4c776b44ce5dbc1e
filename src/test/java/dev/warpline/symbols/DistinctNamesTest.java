package dev.warpline.symbols;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DistinctNamesTest {
    private static List<String> shown(String... names) {
        Map<String, String> distinct = DistinctNames.of(List.of(names));
        return List.of(names).stream().map(distinct::get).toList();
    }

    @Test
    void onlyEqualShortNamesGrow() {
        assertThat(shown("void scale<float>(float*)", "void scale<int>(int*)", "void add<int>(int*)"))
                .containsExactly("scale<float>", "scale<int>", "add");
        assertThat(shown("fill(float*)", "fill(double*)")).containsExactly("fill [float]", "fill [double]");
    }

    @Test
    void namesThatDifferInManyPlacesOrInNoWordStillDiffer() {
        assertThat(shown(
                        "void t<1, 1, 1>()",
                        "void t<1, 1, 2>()",
                        "void t<1, 2, 1>()",
                        "void t<2, 1, 1>()",
                        "f(int*)",
                        "f(int&)"))
                .doesNotHaveDuplicates()
                .contains("t<2>", "t<1, 2>");
    }
}
