package dev.warpline.importers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.system.Problem;
import dev.warpline.trace.Notice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A cut or a wrong byte gives a refusal, a warning or the right work: never a crash, a hang or a silent loss. */
@Timeout(600)
class DamageTest {
    private static final int MUTATIONS = Integer.getInteger("mutations", 250);
    private static final String NOISE = "\"\\{}[],:;# \n\0\u00ffx-.";

    static Stream<String> textFixtures() {
        return Stream.of(
                "kineto.json",
                "tensorflow.json",
                "jax.json",
                "rocprof.json",
                "clintercept.json",
                "nvprof.csv",
                "rocprofv1.csv",
                "rocprofv3.csv",
                "rocprofv3.json",
                "rocprofv3/70_memory_copy_trace.csv",
                "onnxruntime.json",
                "proton.hatchet",
                "legacy.log",
                "legacy-csv.log");
    }

    static Stream<String> fixtures() {
        return Stream.concat(textFixtures(), Stream.of("nvprof.sql", "nsys.sql", "rocpd.sql"));
    }

    static Stream<String> protobufFixtures() {
        return Read.WRITTEN.keySet().stream().sorted();
    }

    @ParameterizedTest
    @MethodSource({"fixtures", "protobufFixtures"})
    void cuts(String fixture) throws Exception {
        byte[] whole = Read.fixture(fixture);
        Read original = Read.of(whole);
        for (int length = 0; length < whole.length; length += 1 + whole.length / MUTATIONS) {
            Optional<Read> silent = silent(Arrays.copyOf(whole, length), original);
            if (silent.isPresent()) {
                // Only a format with no closing mark can end early unnoticed, and only after a whole record.
                List<String> work = silent.get().work();
                assertThat(original.work()).as("cut at %d", length).containsAll(work);
                if (whole[0] == '{') {
                    assertThat(work).as("cut at %d", length).isEqualTo(original.work());
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource({"fixtures", "protobufFixtures"})
    void gzipNoticesAnyCutOrChange(String fixture) throws Exception {
        byte[] packed = Read.gzip(Read.fixture(fixture));
        Read original = Read.of(packed);
        for (int at = 0; at < packed.length; at += 1 + packed.length * 10 / MUTATIONS) {
            assertThat(silent(Arrays.copyOf(packed, at), original))
                    .as("cut at %d", at)
                    .isEmpty();
            byte[] changed = packed.clone();
            changed[at] ^= 0x10;
            silent(changed, original).ifPresent(read -> assertThat(read.work()).isEqualTo(original.work()));
        }
    }

    /** A changed digit or name can't be noticed, but must not spread: no work appears or vanishes. */
    @ParameterizedTest
    @MethodSource({"fixtures", "protobufFixtures"})
    void mutations(String fixture) throws Exception {
        String whole = new String(Read.fixture(fixture), ISO_8859_1);
        Read original = Read.of(whole.getBytes(ISO_8859_1));
        Random random = new Random(4);
        List<String> silentlyWrong = new ArrayList<>();
        for (int i = 0; i < MUTATIONS; i++) {
            int at = random.nextInt(whole.length());
            String noise = i % 3 == 0 ? "" : String.valueOf(NOISE.charAt(random.nextInt(NOISE.length())));
            String text = whole.substring(0, at) + noise + whole.substring(i % 3 == 1 ? at : at + 1);
            Optional<Read> silent = silent(text.getBytes(ISO_8859_1), original);
            if (silent.isPresent()
                    && silent.get().work().size() != original.work().size()
                    && !saysWhatIsWork(fixture, whole, at)) {
                silentlyWrong.add(text.substring(Math.max(0, at - 40), Math.min(text.length(), at + 20)));
            }
        }
        assertThat(silentlyWrong).isEmpty();
    }

    /** A file with another lane, table or label is a sound file of other content. */
    private static boolean saysWhatIsWork(String fixture, String whole, int at) {
        String line = whole.substring(whole.lastIndexOf('\n', at - 1) + 1)
                .lines()
                .findFirst()
                .orElse("");
        boolean byLane = fixture.endsWith(".json") && !fixture.equals("kineto.json");
        return fixture.endsWith(".sql")
                ? whole.substring(Math.max(0, at - 40), Math.min(whole.length(), at + 40))
                        .contains("CUPTI")
                : byLane
                        && (line.contains("\"M\"")
                                || whole.substring(Math.max(0, at - 12), at + 1).contains("id")
                                || line.contains("(Queued)"));
    }

    /** What was read, unless the reader refused or warned. Any other exception fails the test. */
    private static Optional<Read> silent(byte[] content, Read original) {
        try {
            Read read = Read.of(content);
            boolean warns = !read.causes().isEmpty()
                    || read.all(Notice.class).size()
                            > original.all(Notice.class).size();
            return warns ? Optional.empty() : Optional.of(read);
        } catch (Problem refusal) {
            assertThat(refusal.getMessage()).startsWith("file");
            return Optional.empty();
        }
    }
}
