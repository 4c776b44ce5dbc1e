package dev.warpline.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.doctor.Finding.Level;
import dev.warpline.doctor.Recogniser.Sighting;
import dev.warpline.system.Resources;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RecogniserTest {
    private static final String HEALTHY = Resources.text(RecogniserTest.class, "healthy.log");
    private static final List<Sample> SAMPLES = Stream.of(
                    Resources.text(RecogniserTest.class, "errors.txt").split("(?m)^== "))
            .skip(1)
            .map(Sample::of)
            .toList();

    private static final List<String> PREFIXES = List.of(
            "[rank3]: ",
            "\033[1;36m(EngineCore_DP0 pid=812)\033[0;0m ERROR 03-01 10:00:05 [core.py:714] ",
            "(RayWorkerWrapper pid=7, ip=10.0.0.2) ERROR 04-24 16:06:40 worker_base.py:157] ",
            "[36m(train pid=7)[0m ",
            "2026-03-01T10:00:05.1234567Z ",
            "2026-03-01 10:00:05,123 - trainer - ERROR - ",
            "E0301 10:00:05.123456 140268 torch/api.py:757] ",
            "Mar  1 10:00:05 box python[300]: ",
            "#12 255.9       ",
            "server-1  | ",
            "[1,0]<stderr>:",
            "gpu-node-07: 3: ",
            "E       ",
            "> │ ");

    record Sample(String findings, String words, String text) {
        static Sample of(String entry) {
            String[] lines = entry.split("\n", 2);
            String[] heading = lines[0].split(": ", 2);
            return new Sample(heading[0], heading.length > 1 ? heading[1] : "", lines[1]);
        }
    }

    private static String findings(String log) {
        return Recogniser.recognise(log).stream()
                .map(Sighting::finding)
                .map(finding -> finding.id() + (finding.level() == Level.ERROR ? "" : "?"))
                .collect(Collectors.joining(" "));
    }

    private static void assertSamplesSurvive(UnaryOperator<String> change) {
        assertThat(SAMPLES.stream().flatMap(sample -> {
                    String log = change.apply(sample.text);
                    String found = findings(log);
                    return found.equals(sample.findings) ? Stream.empty() : Stream.of(found + " for " + log);
                }))
                .isEmpty();
    }

    @Test
    void eachErrorGetsItsCauseAndItsFix() {
        assertSamplesSurvive(text -> text);
        for (Sample sample : SAMPLES) {
            Finding first = Recogniser.recognise(sample.text).getFirst().finding();
            assertThat(first.cause() + first.fix()).contains(sample.words).doesNotContain("{");
        }
    }

    @Test
    void prefixesChangeNothing() {
        Random random = new Random(22);
        for (int round = 0; round < 3; round++) {
            assertSamplesSurvive(text -> {
                String prefix = PREFIXES.get(random.nextInt(PREFIXES.size()));
                return text.lines().map(line -> prefix + line).collect(Collectors.joining("\n"));
            });
        }
    }

    @Test
    void sourceThatANotebookShowsIsNoError() {
        assertThat(findings("""
                    289     raise RuntimeError(
                    290         "Cannot re-initialize CUDA in forked subprocess. To use CUDA with "
                AssertionError: Torch not compiled with CUDA enabled
                """)).isEqualTo("W3");
    }

    @Test
    void aMessageMayBeWrappedAtAnySpaceUnderAnyPrefix() {
        Random random = new Random(22);
        String message =
                "The detected CUDA version (13.0) mismatches the version that was used to compile PyTorch (12.6).";
        for (String prefix : PREFIXES) {
            String log = Stream.of(message.split(" "))
                    .map(word -> word + (random.nextInt(3) == 0 ? "\r\n" + prefix : " "))
                    .collect(Collectors.joining("", prefix, ""));
            assertThat(Recogniser.recognise(log).getFirst().finding().fix())
                    .as(log)
                    .contains("CUDA 12.6 toolkit");
        }
    }

    @Test
    void aTerminalMayCutLinesInMidWord() {
        String message =
                "ImportError: /home/me/env/lib/python3.12/site-packages/ops/_C.so: undefined symbol: _ZN3c105ErrorC2E";
        for (int width = 40; width < message.length(); width++) {
            assertThat(findings(message.replaceAll("(.{" + width + "})", "$1\n")))
                    .isEqualTo("W1");
        }
    }

    @Test
    void aHealthyLogIsSilentAndHidesNoError() {
        assertThat(Recogniser.recognise(HEALTHY)).extracting(Sighting::finding).isEmpty();
        assertSamplesSurvive(text -> HEALTHY + text);
    }

    @Test
    void anErrorThatTheProgramSurvivedIsAWarning() {
        String survived = "W dso_loader.cc:64] Could not load dynamic library 'libcudart.so.11.0'; dlerror:"
                + " libcudart.so.11.0: cannot open shared object file\n";
        assertThat(findings(survived)).isEqualTo("L6?");
        assertThat(findings("WARNING: no fused kernels: No module named 'amp_C'"))
                .isEqualTo("W9?");
        assertThat(findings("INFO CUDA out of memory, halving the batch")).isEqualTo("M1?");
        assertThat(findings(survived + "ImportError: libcublas.so.12: cannot open shared object file"))
                .isEqualTo("L6");
    }

    @Test
    void aMessageIsFoundAtAnyPlaceAmongItsKeyword() {
        Random random = new Random(22);
        for (int i = 0; i < 30; i++) {
            int before = random.nextInt(400);
            String log = "all devices are available\n".repeat(before) + "No CUDA GPUs are available\n";
            assertThat(Recogniser.recognise(log)).extracting(Sighting::line).containsExactly(before + 1);
        }
    }

    @Test
    void noFaultsFollowFromEachOther() {
        for (Fault fault : Fault.ALL.values()) {
            assertThat(fault.follows()).allMatch(id -> id.length() == 1 || Fault.ALL.containsKey(id));
            assertThat(causesOf(Stream.of(fault), Fault.ALL.size()))
                    .as(fault.id())
                    .isEmpty();
        }
    }

    private static List<Fault> causesOf(Stream<Fault> effects, int depth) {
        List<Fault> causes = effects.flatMap(
                        effect -> Fault.ALL.values().stream().filter(effect::followsFrom))
                .distinct()
                .toList();
        return depth == 0 || causes.isEmpty() ? causes : causesOf(causes.stream(), depth - 1);
    }
}
