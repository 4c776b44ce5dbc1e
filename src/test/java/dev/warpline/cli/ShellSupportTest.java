package dev.warpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.report.Report;
import dev.warpline.report.Reports;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShellSupportTest {
    private Sandbox sandbox;

    @BeforeEach
    void makeSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder).with("HOME", folder);
    }

    private Path printed(String file, Object... command) {
        return sandbox.write(file, Outcome.of(command).succeeded().out());
    }

    @ParameterizedTest
    @CsvSource({
        "rep, report",
        "--sample-r, --sample-rate",
        "-o x --launch-b, --launch-blocking",
        "--profile-from-start of, off",
        "--env A = 1 --laye, --layers",
        "report kern, kernels",
        "report kernels kern, ''",
        "report --format j, json",
        "report --format = j, json",
        "report --format json kern, kernels",
        "completion f, fish",
        "run whoam, whoami",
        "python --laye, ''",
        "warm-u, ''"
    })
    void bashCompletes(String typed, String offered) {
        String script = "source \"$0\"; COMP_WORDS=(warpline $1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _warpline;"
                + " printf '%s\\n' \"${COMPREPLY[@]}\" | sort -u";
        Outcome bash = sandbox.run("bash", "-c", script, printed("script", "completion", "bash"), typed);
        assertThat(bash.succeeded().out().strip()).isEqualTo(offered);
    }

    @Test
    void fishCompletes() {
        String script = "source $argv[1]; complete -C 'warpline rep'; complete -C 'warpline --sample-r';"
                + " complete -C 'warpline report kern'; complete -C 'warpline sql --format j'";
        Outcome fish = sandbox.run("fish", "--no-config", "-c", script, printed("script", "completion", "fish"));
        assertThat(fish.succeeded().out().lines().map(line -> line.split("\t")[0]))
                .contains("report", "--sample-rate", "kernels", "json");
    }

    @Test
    void zshCompletes() {
        String script =
                "autoload -U compinit; compinit -uD; source $0; COMP_WORDS=(warpline report --bott); COMP_CWORD=2;"
                        + " compgen -F _warpline";
        Outcome zsh = sandbox.run("zsh", "-fc", script, printed("script", "completion", "zsh"));
        assertThat(zsh.succeeded().out()).contains("--bottom-up").doesNotContain("--sample-rate");
    }

    @Test
    void theManPageHasEveryCommandAndReport() {
        Outcome groff = sandbox.run("groff", "-man", "-Tascii", "-P-cbu", "-ww", printed("warpline.1", "man-page"));
        assertThat(groff.succeeded().err()).isEmpty();
        assertThat(groff.out())
                .contains("warpline [record] [OPTIONS]", "--sample-rate", "--fail-over", "warpline completion")
                .contains(Reports.ALL.stream().map(Report::name).toList())
                .doesNotContain("warpline warm-up", "warpline in-code", "@");
    }
}
