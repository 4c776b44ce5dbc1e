package dev.warpline.symbols;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.symbols.NativeSymbols.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class NativeSymbolsTest {
    @TempDir
    Path folder;

    private Toolchain tools;
    private Path source;
    private Path program;

    @BeforeEach
    void copySource() throws IOException {
        tools = new Toolchain(folder.toRealPath());
        source = tools.source("inlining.cpp");
        program = folder.resolve("program");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "g++ -O0 -gdwarf-4",
                "g++ -O0 -gdwarf-5",
                "g++ -O2 -gdwarf-2",
                "g++ -O2 -gdwarf-3 -no-pie",
                "g++ -O2 -gdwarf-4 -gz=zlib-gnu",
                "g++ -O2 -gdwarf-5 -gz=zlib",
                "g++ -O2 -gdwarf-5 -shared -fPIC",
                "g++ -O2 -gdwarf-5 -ffunction-sections -Wl,--gc-sections"
            })
    void agreesWithAddr2lineOnEveryAddress(String compiler) {
        build(compiler);
        StringBuilder command = new StringBuilder("addr2line -a -i -e program");
        List<String> ours = new ArrayList<>();
        try (NativeSymbols symbols = new NativeSymbols()) {
            for (long address : addressesIn("main|measure|checked")) {
                command.append(" %x".formatted(address));
                ours.add("0x%016x".formatted(address));
                symbols.resolve(program, address).forEach(frame -> ours.add(frame.file() + ":" + frame.line()));
            }
        }
        List<String> theirs = tools.run(command + " | sed 's/ (discriminator.*//'");
        assertThat(ours).hasSizeGreaterThan(200).isEqualTo(theirs);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "g++ -O2 -g",
                "g++ -O2 -g -gdwarf64",
                "clang++-15 -O2 -gdwarf-4",
                "clang++-15 -O2 -gdwarf-5 -ffunction-sections",
                "clang++-15 -O2 -gdwarf-5 -gdwarf64"
            })
    void expandsInlinedCalls(String compiler) throws IOException {
        build(compiler);
        assertThat(resolveAll(addressesIn("measure"))).contains(inlinedStack());
    }

    @Test
    void followsOriginsIntoOtherUnits() throws IOException {
        build("g++ -O2 -g -flto");
        assertThat(resolveAll(addressesIn("measure")))
                .anySatisfy(stack -> assertThat(stack)
                        .extracting(Location::function)
                        .satisfiesExactly(
                                name -> assertThat(name).contains("area"),
                                name -> assertThat(name).contains("twice"),
                                name -> assertThat(name).contains("measure")));
    }

    @Test
    void namesLambdasStaticFunctionsAndTheirColdParts() {
        build("g++ -O2 -g");
        assertThat(resolveAll(addressesIn("main|checked")))
                .extracting(stack -> stack.getLast().function())
                .containsOnly("main", "checked(int)", "main::{lambda(int)#1}::operator()(int) const");
    }

    @ParameterizedTest
    @ValueSource(strings = {"strip --strip-debug program", "strip program"})
    void withoutDwarfOnlyFunctionsAreKnown(String strip) {
        build("g++ -O2 -g -shared -fPIC");
        long[] addresses = addressesIn("measure");
        tools.run(strip);
        assertThat(resolveAll(addresses)).containsOnly(List.of(new Location("measure(int)", null, 0)));
    }

    @Test
    void aStrippedFunctionIsNotGivenItsNeighboursName() {
        build("g++ -O0 -shared -fPIC");
        long[] addresses = addressesIn("checked");
        tools.run("strip program");
        assertThat(resolveAll(addresses)).containsOnly(List.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"sha1", "none"})
    void followsADebugLinkUnlessItsFileIsStale(String buildId) throws IOException {
        build("g++ -O2 -g -Wl,--build-id=" + buildId);
        long[] addresses = addressesIn("measure");
        tools.run("objcopy --only-keep-debug program info; objcopy --strip-all --add-gnu-debuglink=info program");
        assertThat(resolveAll(addresses)).contains(inlinedStack());

        tools.run("g++ -O1 -g inlining.cpp -o info -Wl,--build-id=" + buildId);
        assertThat(resolveAll(addresses)).containsOnly(List.of());
    }

    @Test
    void findsADebugFileByBuildId() throws IOException {
        build("g++ -O2 -g -Wl,--build-id=0xabcdef01");
        long[] addresses = addressesIn("measure");
        tools.run("mkdir -p debug/.build-id/ab; objcopy --only-keep-debug program debug/.build-id/ab/cdef01.debug;"
                + " strip program");
        assertThat(resolveAll(addresses)).contains(inlinedStack());
    }

    @Test
    void knowsNothingOfWhatIsNotAProgram() {
        tools.run("mkfifo pipe; touch empty");
        try (NativeSymbols symbols = new NativeSymbols()) {
            for (String name : List.of("missing", "pipe", "empty", "inlining.cpp", ".")) {
                assertThat(symbols.resolve(folder.resolve(name), 0x1000)).isEmpty();
            }
        }
    }

    @Test
    void survivesAFileEmptiedWhileMapped() {
        build("g++ -O2 -g");
        long[] addresses = addressesIn("measure");
        try (NativeSymbols symbols = new NativeSymbols()) {
            assertThat(symbols.resolve(program, 1)).isEmpty();
            tools.run(": > program");
            assertThat(symbols.resolve(program, addresses[0])).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"g++ -O2 -gdwarf-4", "g++ -O2 -gdwarf-5 -gz", "clang++-15 -O2 -gdwarf-5"})
    void aDamagedFileGivesFewerAnswersAndNoException(String compiler) throws IOException {
        build(compiler + " -Wl,-z,noseparate-code,-z,norelro");
        long[] addresses = Arrays.stream(addressesIn("main|measure"))
                .filter(a -> a % 8 == 0)
                .toArray();
        byte[] intact = Files.readAllBytes(program);
        Random random = new Random(1);
        int trials = Integer.getInteger("symbols.trials", 500);
        int answered = 0;
        for (int trial = 0; trial < trials; trial++) {
            Files.write(program, damage(intact, random));
            List<List<Location>> stacks = resolveAll(addresses);
            assertThat(stacks.stream().flatMap(List::stream))
                    .allMatch(frame -> !frame.function().isEmpty() && frame.line() >= 0);
            answered += stacks.stream().anyMatch(stack -> !stack.isEmpty()) ? 1 : 0;
        }
        assertThat(answered).isBetween(trials / 2, trials - 1);
    }

    private static byte[] damage(byte[] intact, Random random) {
        byte[] bytes =
                Arrays.copyOf(intact, random.nextInt(20) == 0 ? random.nextInt(1, intact.length) : intact.length);
        for (int spots = random.nextInt(1, 12); spots > 0; spots--) {
            int start = random.nextInt(bytes.length);
            int end = Math.min(bytes.length, start + (random.nextBoolean() ? 1 : random.nextInt(12)));
            Arrays.fill(bytes, start, end, (byte) (random.nextBoolean() ? random.nextInt() : -random.nextInt(2)));
        }
        return bytes;
    }

    private void build(String compiler) {
        tools.run(compiler + " inlining.cpp -o program");
    }

    /** Every address in the functions whose symbols match. */
    private long[] addressesIn(String pattern) {
        return tools.run("nm -S --defined-only program | grep -E ' [tT] .*(" + pattern + ")'").stream()
                .map(line -> line.split(" "))
                .flatMapToLong(fields -> {
                    long start = Long.parseLong(fields[0], 16);
                    return LongStream.range(start, start + Long.parseLong(fields[1], 16));
                })
                .toArray();
    }

    private List<List<Location>> resolveAll(long[] addresses) {
        try (NativeSymbols symbols = new NativeSymbols(folder.resolve("debug"))) {
            return Arrays.stream(addresses)
                    .mapToObj(address -> symbols.resolve(program, address))
                    .toList();
        }
    }

    private List<Location> inlinedStack() throws IOException {
        return List.of(
                markedLine("shapes::Square::area() const", "// in area"),
                markedLine("int shapes::twice<shapes::Square>(shapes::Square const&)", "// in twice"),
                markedLine("measure(int)", "// in measure"));
    }

    private Location markedLine(String function, String mark) throws IOException {
        long before = Files.readAllLines(source).stream()
                .takeWhile(line -> !line.endsWith(mark))
                .count();
        return new Location(function, source.toString(), (int) before + 1);
    }
}
