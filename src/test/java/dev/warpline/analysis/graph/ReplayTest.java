package dev.warpline.analysis.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.analysis.graph.CriticalPath.Part;
import dev.warpline.analysis.graph.Machine.Action;
import dev.warpline.analysis.graph.Machine.Step;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ReplayTest {
    @Property(seed = "1")
    void anUnchangedTraceKeepsItsLengthWhateverTheClocksSay(
            @ForAll long seed, @ForAll @IntRange(min = -40, max = 40) int skew) {
        Machine machine = new Machine(Machine.randomProgram(seed));
        assertThat(new Replay(machine.graph(skew, null), 0).length(new Change()))
                .isEqualTo(machine.length);
    }

    @Property(seed = "2", tries = 500)
    void otherDurationsGiveWhatRunningAgainGives(@ForAll long seed) {
        List<Step> program = Machine.randomProgram(seed);
        long[] durations = new Random(seed).longs(program.size(), 1, 150).toArray();
        Graph graph = new Machine(program).graph();
        Change change = new Change();
        change.duration = (op, _) -> durations[graph.ops.call[op]];

        assertThat(new Replay(graph, 0).length(change)).isEqualTo(new Machine(program, step -> durations[step]).length);
    }

    @Property(seed = "3", tries = 500)
    void removingWaitsGivesWhatRunningWithoutThemGives(@ForAll long seed) {
        List<Step> program = Machine.randomProgram(seed);
        List<Step> fixed = new ArrayList<>(program);
        Change change = new Change();
        Random random = new Random(seed);
        for (int i = 0; i < program.size(); i++) {
            Step step = program.get(i);
            if (step.action().waits() && random.nextBoolean()) {
                change.unblockedCalls.set(i);
                fixed.set(i, new Step(Action.RECORD, step.gap(), step.stream(), 0, -1));
            }
        }

        assertThat(new Replay(new Machine(program).graph(), 0).length(change)).isEqualTo(new Machine(fixed).length);
    }

    /** By brute force: if shortening an operation shortens the run it is on the path, and on it, lengthening tells. */
    @Property(seed = "4")
    void theCriticalPathHasTheOperationsThatDecideTheLength(@ForAll long seed) {
        List<Step> program = Machine.randomProgram(seed);
        Machine machine = new Machine(program);
        Graph graph = machine.graph();
        Set<Integer> onPath = new HashSet<>();
        long[] reached = {machine.length};
        CriticalPath.walk(graph, (start, end, part, row) -> {
            assertThat(end).isEqualTo(reached[0]).isGreaterThan(start);
            reached[0] = start;
            if (part == Part.OPERATION) {
                assertThat(end - start).isEqualTo(graph.ops.duration(row));
                onPath.add(graph.ops.call[row]);
            }
        });

        assertThat(reached[0]).isZero();
        for (int step = 0; step < program.size(); step++) {
            if (onPath.contains(step)) {
                assertThat(lengthWith(program, step, 1)).isEqualTo(machine.length + 1);
            } else {
                assertThat(lengthWith(program, step, -1)).isEqualTo(machine.length);
            }
        }
    }

    private static long lengthWith(List<Step> program, int changed, int by) {
        return new Machine(program, step -> program.get(step).duration() + (step == changed ? by : 0)).length;
    }
}
