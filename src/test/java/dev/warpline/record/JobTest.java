package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How ranks come to share a trace. The launchers are stood in for by their variables. */
class JobTest {
    @TempDir
    Path folder;

    @Test
    void theInnermostLauncherTellsTheRank() {
        Map<String, String> variables = new HashMap<>(Map.of("RANK", "admiral", "SLURM_PROCID", "1"));
        assertThat(Job.of(variables)).as("a batch script").isNull();
        variables.put("SLURM_STEP_NUM_TASKS", "2");
        assertThat(Job.of(variables).rank()).isEqualTo(1);
        variables.putAll(Map.of("PMI_RANK", "2", "PMI_SIZE", "4"));
        assertThat(Job.of(variables).rank()).isEqualTo(2);
        variables.putAll(Map.of("RANK", "9", "WORLD_SIZE", "16"));
        assertThat(Job.of(variables).rank()).isEqualTo(9);
        assertThat(Job.of(Map.of("RANK", "0", "WORLD_SIZE", "1"))).isNull();
    }

    @Test
    void onlyTheRanksOfOneRunJoin() throws IOException {
        Path trace = folder.resolve("run.warpline");
        assertThat(slurm(7, 0).join(trace)).isTrue();
        assertThat(slurm(7, 1).join(trace)).isTrue();
        assertThat(slurm(7, 1).join(trace)).as("the same rank again").isFalse();
        assertThat(slurm(8, 2).join(trace)).as("another job").isFalse();
        assertThat(slurm(7, 0).join(folder)).as("a folder of other things").isFalse();
    }

    @Test
    void aSecondRunReplacesTheFirstOnlyWhenForced() {
        Sandbox sandbox = new Sandbox(folder).with("WORLD_SIZE", 2);
        assertThat(both(sandbox, "true")).containsOnly(0);
        assertThat(sandbox.warpline("-o", "run.warpline", "true").endedWith(1).err())
                .contains("exists already");
        assertThat(both(sandbox, "-f", "echo")).containsOnly(0);
        assertThat(Recorded.at(folder.resolve("run.warpline"))
                        .texts("SELECT rank || ' ' || command FROM processes ORDER BY rank"))
                .containsExactly("0 echo", "1 echo");
    }

    private static List<Integer> both(Sandbox sandbox, String... words) {
        Object[] command = {Tools.WARPLINE, "-q", "-o", "run.warpline", words};
        return List.of(
                        sandbox.with("RANK", 0).start(command),
                        sandbox.with("RANK", 1).start(command))
                .stream()
                .map(rank -> rank.finish().status())
                .toList();
    }

    private static Job slurm(int job, int rank) {
        return Job.of(Map.of("SLURM_JOB_ID", "" + job, "SLURM_PROCID", "" + rank, "SLURM_STEP_NUM_TASKS", "4"));
    }
}
