package dev.warpline.nvprof;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** NVIDIA's nvprof 12.9, which reads saved runs without a GPU. */
final class RealNvprof {
    private static final Pattern DECIMAL = Pattern.compile("\\d+\\.\\d+");

    private RealNvprof() {}

    static String run(String flags, Object... more) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("/opt/envs/nvprof/bin/nvprof"));
        command.addAll(Ran.words(flags, more));
        Process nvprof = new ProcessBuilder(command).redirectErrorStream(true).start();
        String text = new String(nvprof.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(nvprof.waitFor()).as(text).isZero();
        return text;
    }

    /** The same to the character, but that a last digit may be off by one: nvprof rounds ties either way. */
    static void assertSameText(String ours, String theirs) {
        assertThat(DECIMAL.matcher(ours).replaceAll(RealNvprof::shape)).isEqualTo(DECIMAL.matcher(theirs).replaceAll(RealNvprof::shape));
        List<MatchResult> expected = DECIMAL.matcher(theirs).results().toList();
        for (MatchResult number : expected) {
            String own = ours.substring(number.start(), number.end());
            assertThat(Math.abs(digits(own) - digits(number.group()))).as("%s for %s", own, number.group()).isLessThanOrEqualTo(1);
        }
    }

    private static String shape(MatchResult number) {
        return number.group().replaceAll("\\d", "#");
    }

    private static long digits(String number) {
        return Long.parseLong(number.replace(".", ""));
    }
}
