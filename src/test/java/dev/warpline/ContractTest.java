package dev.warpline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.api.Trace;
import dev.warpline.api.Warpline;
import dev.warpline.fixes.FixesReport;
import dev.warpline.report.DiffReport;
import dev.warpline.report.Reports;
import dev.warpline.report.output.Column;
import dev.warpline.store.Folders;
import dev.warpline.testing.Outcome;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a release has offered stays. Add to testdata/contract.txt, and copy it to testdata/contracts at a release. */
class ContractTest {
    private static final Path CONTRACT = Path.of("testdata/contract.txt");
    private static final Pattern COMMAND = Pattern.compile("(?m)^  ([a-z-]+)  ");
    private static final Pattern FLAG = Pattern.compile("(?m)^ {2,6}(?:(-[\\w-]+), )?\\s*(--[\\w-]+)");

    @Test
    void commandsFlagsFieldsTablesAndFunctionsAreThoseListed() throws IOException {
        List<String> offered = new ArrayList<>();
        COMMAND.matcher(Outcome.of("--help").out()).results().forEach(command -> {
            Outcome help = Outcome.of(command.group(1), "--help");
            Stream<String> flags = FLAG.matcher(help.out() + help.err())
                    .results()
                    .map(flag -> (flag.group(1) == null ? "" : flag.group(1) + ",") + flag.group(2));
            offered.add(line("command " + command.group(1), flags.sorted()));
        });
        Reports.ALL.forEach(report -> offered.add(
                line("report " + report.name(), report.columns().stream().map(Column::name))));
        offered.add(line("report diff", DiffReport.COLUMNS.stream().map(Column::name)));
        offered.add(line("report try-fixes", FixesReport.COLUMNS.stream().map(Column::name)));
        for (Table table : Table.values()) {
            offered.add(
                    line("table " + table.sqlName(), table.columns().stream().map(Table.Column::name)));
        }
        offered.addAll(libraries());
        Files.write(Path.of("target/contract.txt"), offered);
        assertThat(offered)
                .as("what is offered now, which target/contract.txt holds")
                .containsExactlyInAnyOrderElementsOf(Files.readAllLines(CONTRACT));
    }

    @Test
    void allThatAReleaseOfferedIsStillListed() throws IOException {
        List<Path> releases = Folders.list(Path.of("testdata/contracts"), ".txt");
        assertThat(releases).hasSizeGreaterThan(1);
        for (Path release : releases) {
            assertThat(promises(CONTRACT)).as(release.toString()).containsAll(promises(release));
        }
    }

    /** Each word, behind its line's subject. */
    private static List<String> promises(Path contract) throws IOException {
        return Files.readAllLines(contract).stream()
                .map(line -> line.split(":", 2))
                .flatMap(parts -> Stream.of(parts[1].split("[ ,]")).map(word -> parts[0] + ": " + word))
                .toList();
    }

    private static List<String> libraries() throws IOException {
        return List.of(
                line("library Java Trace", methods(Trace.class)),
                line("library Java Warpline", methods(Warpline.class)),
                line("library Python", found("python/warpline/__init__.py", "(?:__all__ = \\[|\\G, )\"(\\w+)\"")),
                line("library Python Run", found("python/warpline/_recording.py", "(?m)^    def ([a-z]\\w*)")),
                line("library C", found("c/warpline.h", "inline \\w+ (warpline_(?!internal)\\w+)")),
                line(
                        "library Lua",
                        found("lua/warpline.lua", "(?:function warpline\\.|ipairs\\(\\{ \"|\\G\", \")(\\w+)")));
    }

    private static Stream<String> methods(Class<?> type) {
        return Stream.of(type.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .map(ContractTest::signature)
                .sorted();
    }

    private static String signature(Method method) {
        return Stream.of(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(";", method.getName() + "(", ")"));
    }

    private static Stream<String> found(String file, String name) throws IOException {
        return Pattern.compile(name)
                .matcher(Files.readString(Path.of("api", file)))
                .results()
                .map(match -> match.group(1));
    }

    private static String line(String subject, Stream<String> words) {
        return words.filter(word -> !word.isEmpty())
                .collect(Collectors.joining(" ", subject + ": ", ""))
                .strip();
    }
}
