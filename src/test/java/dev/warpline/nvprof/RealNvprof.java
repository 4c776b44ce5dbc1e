package dev.warpline.nvprof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** NVIDIA's nvprof 12.9, which reads saved runs without a GPU. */
final class RealNvprof {
    private static final Pattern DECIMAL = Pattern.compile("\\d+\\.\\d+");

    private RealNvprof() {}

    static String run(String flags, Object... more) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of(Tools.installed("nvprof/bin/nvprof").toString()));
        command.addAll(Commands.words(flags, more));
        Process nvprof = new ProcessBuilder(command).redirectErrorStream(true).start();
        String text = new String(nvprof.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(nvprof.waitFor()).as(text).isZero();
        return text;
    }

    /** The same to the character, but that a last digit may be off by one: nvprof rounds ties either way. */
    static void assertSameText(String ours, String theirs) {
        List<String> own = ours.lines().toList();
        List<String> real = theirs.lines().toList();
        for (int i = 0; i < Math.min(own.size(), real.size()); i++) {
            assertThat(roundedLike(real.get(i), own.get(i)))
                    .as("line %d", i + 1)
                    .isEqualTo(real.get(i));
        }
        assertThat(own.size()).isEqualTo(real.size());
    }

    private static String roundedLike(String model, String line) {
        Matcher theirs = DECIMAL.matcher(model);
        return DECIMAL.matcher(line)
                .replaceAll(own -> theirs.find()
                                && theirs.group().indexOf('.') == own.group().indexOf('.')
                                && Math.abs(digits(theirs.group()) - digits(own.group())) <= 1
                        ? theirs.group()
                        : own.group());
    }

    private static long digits(String number) {
        return Long.parseLong(number.replace(".", ""));
    }
}
