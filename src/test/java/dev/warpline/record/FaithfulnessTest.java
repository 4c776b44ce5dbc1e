package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The program keeps what is its own. */
class FaithfulnessTest {
    private static final Path TERMINAL =
            Path.of("src/test/resources/dev/warpline/record/terminal.py").toAbsolutePath();

    private Sandbox sandbox;

    @BeforeEach
    void makeSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    /** `$W` is empty on the first run, then Warpline, then a Warpline whose Java can't start. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "LC_ALL=C $W printf '[%s]' $'\\xff\\xe9' 'é' '' '-o' '@file' $'a\\nb' | od -c",
                "$W bash -c 'cat <&7; cat $0; cat; ls /proc/self/fd' <(echo two) 7<<<one <<<three",
                "$W sh -c 'ls /proc/self/fd >&2' 2>&1 <&- >&- | grep -x '[0-9]'",
                "trap '' PIPE HUP; $W grep -E '^Sig(Ign|Blk)' /proc/self/status | cut -c17-",
                "umask 027; ulimit -n 300; $W sh -c 'umask; ulimit -n; exit 42'; echo $?",
                "$W yes | head -1; echo ${PIPESTATUS[0]}",
                "JAVA_TOOL_OPTIONS=-Xnonsense X=$'\\xfe' $W printenv JAVA_TOOL_OPTIONS X | od -c",
                "echo 'print(1)' >sitecustomize.py; PYTHONPATH=. $W /usr/bin/python3 -c 'import sys; print(sys.path[:2])'",
                "LUA_INIT='x = 5' $W luajit -e 'print(x)'"
            })
    void behavesAsItDoesAlone(String script) {
        String alone = sandbox.with("W", "").run("bash", "-c", script).out();
        Outcome recorded = sandbox.with("W", Tools.WARPLINE + " -q").run("bash", "-c", script);
        assertThat(recorded.out()).as(recorded.err()).isNotEmpty().isEqualTo(alone);
        Outcome withoutJava =
                sandbox.with("WARPLINE_JAVA_OPTIONS", "-Xnonsense").run("bash", "-c", script);
        assertThat(withoutJava.out()).as(withoutJava.err()).isEqualTo(alone);
    }

    private String press(String key, String script) {
        return sandbox.run(Tools.PYTHON, TERMINAL, key, Tools.WARPLINE, Tools.PYTHON, "-c", script)
                .succeeded()
                .out();
    }

    @Test
    void ctrlCReachesTheProgramOnce() {
        String shown = press("C", """
            import signal, sys, time
            seen = []
            signal.signal(signal.SIGINT, lambda *_: seen.append(1))
            print("ready", flush=True)
            while not seen: time.sleep(0.01)
            time.sleep(0.3)
            print("signals:", len(seen), "terminal:", sys.stdin.isatty(), sys.stdout.isatty())
            """);
        assertThat(shown).startsWith("ended with 0").contains("signals: 1 terminal: True True", "nothing lost");
    }

    private String pressCtrlCIn(String script) {
        return sandbox.with("W", Tools.WARPLINE)
                .run(Tools.PYTHON, TERMINAL, "C", "bash", "-c", script)
                .succeeded()
                .out();
    }

    @Test
    void ctrlCStopsAShellsLoopAfterTheSummary() {
        assertThat(pressCtrlCIn("for i in 1; do $W sh -c 'echo ready; exec sleep 60'; echo went on; done"))
                .startsWith("ended with -2")
                .contains("killed by SIGINT", "nothing lost")
                .doesNotContain("went on");
    }

    @Test
    void aStatusAfterCtrlCIsNoFailure() {
        assertThat(pressCtrlCIn("$W sh -c 'trap \"exit 255\" INT; echo ready; while :; do :; done'; echo ended in $?."))
                .contains("interrupted, exit status 255", "ended in 255.")
                .doesNotContain("failed");
    }

    /** The orphan holds the recorder still, and speaks once the launcher has reaped the program. */
    @Test
    void soDoesOneBetweenTheProgramsEndAndTheSummary() {
        sandbox.write("program", """
            java=$(pgrep -P $PPID -x java)
            kill -STOP $java
            (trap 'kill -CONT $java; exit' INT; while [ -e /proc/$$ ]; do :; done; echo ready; while ((SECONDS < 60)); do :; done) &
            """);
        assertThat(pressCtrlCIn("for i in 1; do $W bash program; echo went on; done"))
                .startsWith("ended with -2")
                .doesNotContain("went on");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                $W sh -c 'trap "exit 130" INT; echo ready; while :; do :; done' | 130
                $W nvprof sh -c 'echo ready; exec sleep 60'                     | 2""")
    void butNotWhereTheProgramOrNvprofHasAStatusForIt(String command, int status) {
        assertThat(pressCtrlCIn(command + "; echo went on after $?."))
                .startsWith("ended with 0")
                .contains("went on after " + status + ".");
    }

    @Test
    void ctrlBackslashEndsTheProgramAndNotTheSummary() {
        assertThat(press("\\", "input('ready')"))
                .startsWith("ended with 131")
                .contains("nothing lost")
                .doesNotContain("thread dump");
    }

    @Test
    void ctrlZStopsTheJobUntilItIsContinued() {
        assertThat(press("Z", "input('ready'); print('went on')"))
                .startsWith("stopped by SIGTSTP\nended with 0")
                .contains("went on", "nothing lost");
    }

    @Test
    void keepsOnlyListedVariables() {
        Recorded run =
                sandbox.with("CUDA_LAUNCH_BLOCKING", 1).with("TOKEN", "hunter2").record("-q", "true");
        assertThat(run.texts("SELECT name || '=' || value FROM settings"))
                .contains("CUDA_LAUNCH_BLOCKING=1")
                .noneMatch(setting -> setting.contains("hunter2"));
    }
}
