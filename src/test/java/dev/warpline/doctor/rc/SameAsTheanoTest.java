package dev.warpline.doctor.rc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Theano 1.0.5 and the doctor read the same two files and flags, and must give the same values or both refuse. */
class SameAsTheanoTest {
    private static final String ASK_THEANO = """
            import importlib, os, sys, warnings
            warnings.simplefilter("ignore")
            import theano.configparser as parser
            keys = sorted(key.fullname for key in parser._config_var_list)
            print(" ".join(keys))
            for case in range(int(sys.argv[1])):
                os.environ["THEANORC"] = f"{case}.first:missing:{case}.second"
                os.environ["THEANO_FLAGS"] = open(f"{case}.flags", newline="").read()
                try:
                    importlib.reload(parser)
                except Exception:
                    print("refused")
                    continue
                found = []
                for key in keys:
                    try:
                        found.append(key + "=" + parser.fetch_val_for_key(key).encode().hex())
                    except KeyError:
                        pass
                print(" ".join(found))
            """;

    private static final List<String> HEADERS = List.of(
            "[global]", "[dnn]", "[DEFAULT]", "[dnn.conv] ; note", "[Global]", "[ dnn ]", "  [cuda]", "[blas]]");
    private static final List<String> OPTIONS =
            List.of("mode", "FLOATX", "cxx", "enabled", "enable", "root", "algo_fwd", "ldflags", "dir", "dnn.enabled");
    private static final List<String> VALUES = List.of(
            "",
            "a",
            "\"C:\\Program Files\\x\"",
            "a # note",
            "a ; note",
            "100%",
            "%%",
            "%(dir)s/x",
            "%(TMP)s",
            "%(mode)s",
            "%(user)s %(nothing)s",
            "a=b:c",
            "é\u00a0",
            "v7.5.",
            "a\n   more",
            "a\n\n\t\tb\n",
            "a\n# note\n     b",
            "%(dir)");
    private static final List<String> ODD_LINES =
            List.of("", "# a = b", "; c", "  ", "\f", "junk", "= x", "[]", "[open");
    private static final List<String> FLAG_PIECES = List.of(
            ",mode=",
            ",cxx=",
            ", dnn.enabled=",
            ",floatX =",
            ",",
            "a",
            " ",
            "\\",
            "\\x",
            "'b,c'",
            "\"d\\e\\\"\"",
            "#",
            "=",
            "''",
            "\n",
            "'");

    private final Random random = new Random(1);

    private String any(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String awkwardFile() {
        StringBuilder text = new StringBuilder(random.nextInt(40) == 0 ? any(List.of("\uFEFF", "a = b\n")) : "");
        for (int sections = random.nextInt(3); sections >= 0; sections--) {
            text.append(any(HEADERS)).append('\n');
            for (int lines = random.nextInt(4); lines > 0; lines--) {
                String option = any(List.of("", "", "", " ")) + any(OPTIONS) + any(List.of("=", " = ", ":", "\t:\t"));
                text.append(random.nextInt(10) == 0 ? any(ODD_LINES) : option + any(VALUES))
                        .append('\n');
            }
        }
        return text.toString().replace("\n", any(List.of("\n", "\n", "\r\n", "\r", "\r\r\n")));
    }

    private String awkwardFlags() {
        StringBuilder text = new StringBuilder();
        for (int pieces = random.nextInt(8); pieces > 0; pieces--) {
            text.append(any(FLAG_PIECES));
        }
        return text.toString();
    }

    @Test
    void agreesOnAwkwardFilesAndFlags(@TempDir Path folder) {
        Map<String, String> environment = Map.of("USER", "me", "TMP", "/t");
        Sandbox sandbox = new Sandbox(folder)
                .with("THEANO_FLAGS", "cxx=")
                .with("HOME", folder)
                .with("PYTHONUTF8", 1);
        environment.forEach(sandbox::with);
        List<String> inputs = new ArrayList<>();
        List<String> ours = new ArrayList<>();
        for (int i = 0; i < 1500; i++) {
            List<String> texts = List.of(awkwardFile(), i % 2 == 0 ? "" : awkwardFile(), awkwardFlags());
            sandbox.write(i + ".first", texts.get(0));
            sandbox.write(i + ".second", texts.get(1));
            sandbox.write(i + ".flags", texts.get(2));
            List<IniFile> files = texts.subList(0, 2).stream()
                    .map(text -> new IniFile(folder, text.getBytes(UTF_8), Library.THEANO))
                    .toList();
            inputs.add(texts.toString());
            ours.add(answer(new RcSettings(Library.THEANO, files, texts.get(2), environment)));
        }
        List<String> theirs = sandbox.run(Tools.installed("theano/bin/python"), "-c", ASK_THEANO, ours.size())
                .succeeded()
                .out()
                .lines()
                .toList();
        assertThat(Library.THEANO.keys().stream().filter(key -> !key.isOld()).map(Library.Key::name))
                .containsExactly(theirs.getFirst().split(" "));
        for (int i = 0; i < ours.size(); i++) {
            assertThat(ours.get(i)).as("case %d: %s", i, inputs.get(i)).isEqualTo(theirs.get(i + 1));
        }
        assertThat(ours).filteredOn(answer -> answer.contains("=")).hasSizeGreaterThan(300);
        assertThat(ours).filteredOn("refused"::equals).hasSizeGreaterThan(100);
    }

    private static String answer(RcSettings settings) {
        if (settings.flags.isUnfinished || settings.files.stream().anyMatch(file -> !file.refusals.isEmpty())) {
            return "refused";
        }
        return settings.values.values().stream()
                .filter(value -> !value.key().isOld())
                .map(value -> value.key().name() + "="
                        + HexFormat.of().formatHex(value.text().getBytes(UTF_8)))
                .collect(Collectors.joining(" "));
    }
}
