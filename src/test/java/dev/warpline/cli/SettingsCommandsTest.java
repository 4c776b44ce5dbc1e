package dev.warpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsCommandsTest {
    private Sandbox sandbox;

    @BeforeEach
    void enter(@TempDir Path folder) {
        sandbox = new Sandbox(folder).with("XDG_CONFIG_HOME", folder);
    }

    @Test
    void runAppliesSettingsAndRecordsNothing() {
        sandbox.write("warpline.toml", "launch-blocking = true\n[env]\nA = 'é $x'\nB = 1\n");
        Outcome outcome =
                sandbox.warpline("run", "--env", "B=2=3", "sh", "-c", "echo \"$A|$B|$CUDA_LAUNCH_BLOCKING\"; exit 7");
        assertThat(outcome).isEqualTo(new Outcome(7, "é $x|2=3|1\n", ""));
        assertThat(sandbox.folder).isDirectoryNotContaining("glob:**.warpline");
        sandbox.warpline("run", "no-such-program").endedWith(127);
    }

    @Test
    void configTellsWhereEachValueCameFrom() {
        Path file = sandbox.write("warpline.toml", "\nlaunch-blocking = true\n");
        assertThat(sandbox.warpline("config", "--format", "csv", "--delay", "20ms")
                        .succeeded()
                        .out())
                .contains("launch-blocking,true," + file + ":2", "delay,0.02s,flag --delay", "stacks,true,default");
    }

    @Test
    void aWrongFlagIsWrongUsage() {
        assertThat(Outcome.of("config", "--env", "A").endedWith(2).err()).contains("--env NAME=VALUE");
        assertThat(Outcome.of("config", "--capture-limit", "2G").endedWith(2).err())
                .contains("1M to 1G");
        Outcome.of("config", "--no-stacks", "--native-stacks").endedWith(2);
    }

    @Test
    void aTraceKeepsItsSettingsButNoSecret() {
        Recorded run = sandbox.record("-q", "--preset", "light", "--env", "HF_TOKEN=abc", "--env", "SEED=4", "true");
        assertThat(run.texts("SELECT name || '=' || value FROM settings"))
                .contains("preset=light", "stacks=false", "sample-rate=100", "env.SEED=4", "env.HF_TOKEN=(hidden)");
    }

    @Test
    void openClLaunchesBlockOnlyWhenAsked() {
        String program = Tools.workload("blocking.py");
        assertThat(sandbox.warpline("run", Tools.PYTHON, program).out()).isEqualTo("returned early\n");
        assertThat(sandbox.warpline("run", "--launch-blocking", Tools.PYTHON, program)
                        .out())
                .isEqualTo("blocked\n");
        Recorded run = sandbox.record("-q", "--launch-blocking", Tools.PYTHON, program);
        assertThat(run.outcome().out()).isEqualTo("blocked\n");
        assertThat(run.finishedKernels()).isEqualTo(4);
    }
}
