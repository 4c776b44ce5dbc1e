package dev.warpline.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Outcome;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads a metrics file as a collector would. */
final class Scraped {
    private Scraped() {}

    /** Once the real promtool has passed it. */
    static Map<String, Double> checked(Path file) throws IOException {
        Path promtool = Tools.installed("prometheus/usr/bin/promtool");
        Outcome check = new Sandbox(Files.createTempDirectory(file.getParent(), "check"))
                .run("sh", "-c", "\"$0\" check metrics <\"$1\"", promtool, file)
                .succeeded();
        assertThat(check.out() + check.err()).isEmpty();
        return of(Files.readString(file));
    }

    /** By name and labels, less the prefix and the label that all have. A series that comes twice fails. */
    static Map<String, Double> of(String text) {
        return text.lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.replaceFirst("^warpline_(\\w+\\{)trace=\"[^\"]*\",?", "$1")
                        .replace("{}", ""))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
    }
}
