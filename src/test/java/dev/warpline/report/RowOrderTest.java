package dev.warpline.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.report.output.Column;
import dev.warpline.report.output.Unit;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.WithNull;
import org.junit.jupiter.api.Test;

class RowOrderTest {
    private static final Recorded TOUR = Recorded.at(Path.of("testdata/traces/warpline-1-cuda.warpline"));

    @Property(tries = 200, seed = "17")
    void theTopRowsAreThoseOfAStableSortWithTheUnknownLast(
            @ForAll List<@WithNull @LongRange(max = 5) Long> times, @ForAll @IntRange(max = 8) int top) {
        List<Object> kept = new ArrayList<>();
        long more = new RowOrder("time", top)
                .apply(
                        List.of(Column.of("time_ns", "Time", Unit.DURATION), Column.of("row", "Row", Unit.ID)),
                        name -> name,
                        rows -> IntStream.range(0, times.size())
                                .forEach(row -> rows.accept(Arrays.asList(times.get(row), row))),
                        row -> kept.add(row.get(1)));

        assertThat(kept)
                .isEqualTo(IntStream.range(0, times.size())
                        .boxed()
                        .sorted(Comparator.comparing(times::get, Comparator.nullsLast(Comparator.<Long>reverseOrder())))
                        .limit(top == 0 ? times.size() : top)
                        .toList());
        assertThat(more + kept.size()).isEqualTo(times.size());
    }

    @Test
    void everyReportTakesBoth() {
        for (Report report : Reports.ALL) {
            String field = report.columns().stream()
                    .map(Column::name)
                    .filter(name -> !name.isEmpty())
                    .findFirst()
                    .orElseThrow();
            assertThat(TOUR.report(report.name(), "--sort", field, "--top", 2))
                    .as(report.name())
                    .hasSizeLessThan(3);
        }
    }

    @Test
    void aShapeIsOrderedByItsSize() {
        for (String shape : List.of("grid", "block")) {
            assertThat(TOUR.report("gpu-trace", "--sort", shape + ":asc").stream()
                            .filter(row -> row.text("kind").equals("kernel"))
                            .map(row -> row.number(shape + "_x") * row.number(shape + "_y") * row.number(shape + "_z")))
                    .isNotEmpty()
                    .isSorted();
        }
    }

    @Test
    void theLargestBatchIsOrderedAsANumber() {
        List<Column> columns = Reports.named("what-fits").orElseThrow().columns();
        List<Object> kept = new ArrayList<>();
        new RowOrder("Largest batch:asc", 0)
                .apply(
                        columns,
                        name -> name,
                        rows -> List.of(12.0, 9.5)
                                .forEach(times -> rows.accept(columns.stream()
                                        .<Object>map(column -> column.key().equals("largest") ? times + " ×" : times)
                                        .toList())),
                        row -> kept.add(row.getFirst()));
        assertThat(kept).containsExactly(9.5, 12.0);
    }

    @Test
    void aColumnIsNamedByItsFieldOrHeadingAndAWrongOneIsRefused() {
        assertThat(TOUR.report("kernels", "--sort", "launches"))
                .extracting(row -> row.text("count"))
                .containsExactly("111", "10", "3", "1");
        assertThat(TOUR.report("kernels", "--sort", "count:asc", "--top", 1)
                        .getFirst()
                        .text("name"))
                .contains("reverse_blocks");
        assertThat(Outcome.of("report", "kernels", TOUR.trace(), "--top", 1).err())
                .contains("3 more rows");
        assertThat(Outcome.of("report", TOUR.trace(), "--top", 9).out()).contains("Your lines (top 9 of 17)");
        assertThat(Outcome.of("report", "kernels", TOUR.trace(), "--sort", "cuont")
                        .endedWith(2)
                        .err())
                .contains("Did you mean count?");
        Outcome.of("report", "kernels", TOUR.trace(), "--top", -1).endedWith(2);
    }
}
