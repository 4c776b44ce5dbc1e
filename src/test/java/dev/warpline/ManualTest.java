package dev.warpline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.store.Folders;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's commands run, and its links lead somewhere. */
class ManualTest {
    private static final Pattern CONSOLE = Pattern.compile("(?ms)^```console$(.*?)^```$");
    private static final Pattern LINK = Pattern.compile("]\\(([^):#]*)(?:#([^)]*))?\\)");

    private static List<Path> pages() throws IOException {
        List<Path> pages = new ArrayList<>(Folders.list(Path.of("docs"), ".md"));
        pages.add(Path.of("README.md"));
        return pages;
    }

    @Test
    void commandsSucceed(@TempDir Path folder) throws IOException {
        Files.createSymbolicLink(
                folder.resolve("workloads"), Path.of("workloads").toAbsolutePath());
        Sandbox sandbox = new Sandbox(folder).with("PATH", Tools.WARPLINE.getParent() + ":/usr/bin:/bin");
        List<String> commands = new ArrayList<>();
        for (Path page : pages()) {
            CONSOLE.matcher(Files.readString(page))
                    .results()
                    .flatMap(block -> block.group(1).lines())
                    .filter(line -> line.startsWith("$ "))
                    .forEach(line -> commands.add(line.substring(2)));
        }
        assertThat(commands).hasSizeGreaterThan(15);
        commands.forEach(command -> sandbox.run("bash", "-c", command).succeeded());
    }

    @Test
    void linksLeadToFilesAndHeadings() throws IOException {
        for (Path page : pages()) {
            for (MatchResult link :
                    LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("a link in %s", page).exists();
                if (link.group(2) != null) {
                    assertThat(anchors(target))
                            .as("a link in %s to %s", page, target)
                            .contains(link.group(2));
                }
            }
        }
    }

    /** As GitHub makes them of headings. */
    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
