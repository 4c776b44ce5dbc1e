package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import dev.warpline.testing.Wine;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The launcher, the agent and Java, all as Windows programs under Wine. Only NVIDIA's libraries are stand-ins. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WindowsTest {
    private static final String CUPTI = "cupti64_2025.3.0.dll";
    private static final String DRIVER = "nvcuda.dll";
    private static final String TRACE = "l'été 1.warpline";
    private static final int KERNELS = 6000;

    private static Wine wine;
    private static Path toolkit;
    private static Path endings;

    private Sandbox sandbox;
    private Recorded recorded;

    @BeforeAll
    static void install(@TempDir Path folder) throws IOException {
        wine = new Wine(folder);
        toolkit = folder.resolve("CUDA Toolkit");
        Sandbox building = new Sandbox(Files.createDirectories(toolkit.resolve("extras/CUPTI/lib64")));
        Wine.compile(building, "cupti_double.c", "-shared", "-s", "-lpthread", "-o", CUPTI);
        Wine.compile(building, "windows/endings.c", "-Wl,-Bdynamic", "./" + CUPTI, "-o", "les fins é.exe");
        Wine.compile(building, "windows/driver.c", "-shared", "-Wl,-Bdynamic", "./" + CUPTI, "-o", DRIVER);
        endings = building.folder.resolve("les fins é.exe");
    }

    @BeforeEach
    void enterFolder(@TempDir Path folder) throws IOException {
        sandbox = wine.sandboxIn(Files.createDirectory(folder.resolve("dépôt à moi")));
        Files.createDirectory(sandbox.folder.resolve("capturé 日本"));
        recorded = Recorded.at(sandbox.folder.resolve(TRACE));
    }

    private Sandbox.Running start(Object... command) {
        Object[] options = {"-o", TRACE, "--capture-dir", "capturé 日本"};
        Object[] arguments = Stream.of(options, command).flatMap(Arrays::stream).toArray();
        return sandbox.start(Wine.throughPipes(wine.warpline(arguments)));
    }

    /** Copies a script into the sandbox, with the stand-ins that it loads. */
    private void bring(String script, String name) throws IOException {
        Files.copy(Path.of("agent/test/windows", script), sandbox.folder.resolve(name));
        for (String library : List.of(CUPTI, DRIVER)) {
            Files.copy(endings.resolveSibling(library), sandbox.folder.resolve(library));
        }
    }

    private void awaitSample(Sandbox.Running running, String condition) {
        String query = "SELECT count(*) FROM samples JOIN stacks USING (stack_id) WHERE " + condition;
        Sandbox.await(
                () -> !running.process().isAlive()
                        || (TraceFolder.isTrace(recorded.trace()) && recorded.number(query) > 0),
                "a sample with " + condition);
    }

    private String launchSites() {
        return String.join("\n", recorded.texts("""
                SELECT DISTINCT function || ' ' || file || ':' || line FROM gpu_ops JOIN stacks USING (stack_id)
                WHERE NOT library AND line IS NOT NULL"""));
    }

    private static long lineOfLaunch(String source) throws IOException {
        List<String> lines = Files.readAllLines(Path.of("agent/test/windows", source));
        return 1
                + lines.stream().takeWhile(line -> !line.endsWith("the launch")).count();
    }

    @Test
    void everyOrderlyEndLosesNothingAndTheCHeaderWorks() throws IOException {
        List<String> ways = List.of("return", "ExitProcess", "other-thread", "ExitThread", "abort");
        sandbox.with("ENDINGS", Wine.path(endings))
                .write("all.bat", "@for %%h in (" + String.join(" ", ways) + ") do @\"%ENDINGS%\" %%h\r\n@exit 5\r\n");
        Outcome outcome = start("all").finish().endedWith(5);
        assertThat(outcome.err()).contains("nothing lost");
        assertThat(outcome.out()).contains("configured: 0 1");
        assertThat(recorded.texts("SELECT name FROM ranges"))
                .hasSize(ways.size())
                .containsOnly("début");
        assertThat(recorded.texts("""
                        SELECT exit_status || ': ' || count(gpu_ops.end_ns) FROM gpu_ops JOIN processes USING (process)
                        GROUP BY exit_status, processes.start_ns ORDER BY processes.start_ns""")).containsExactly("300: 6000", "300: 6000", "300: 6000", "300: 6000", "3: 6000");
        assertThat(recorded.number("SELECT count(*) FROM losses")).isZero();
        assertThat(launchSites()).containsPattern("launch_all .*/endings.c:" + lineOfLaunch("endings.c"));
        assertThat(sandbox.folder.resolve("capturé 日本")).isEmptyDirectory();
    }

    /** First, since a recording loads most of the classes that the others need. */
    @Test
    @Order(1)
    void aViolentEndKeepsFinishedWorkAndCountsTheRest() {
        Sandbox.Running running = start(Wine.path(endings), "crash").awaitOutput("launched");
        Sandbox.await(() -> recorded.finishedKernels() == 2 * KERNELS, "the kernels in the live trace");
        sandbox.write("go", "");
        assertThat(running.finish().err()).doesNotContain("nothing lost");
        assertThat(recorded.finishedKernels()).isEqualTo(2 * KERNELS);
        assertThat(recorded.texts("SELECT name FROM gpu_ops WHERE end_ns IS NULL"))
                .containsExactly("hung", "hung");
        assertThat(recorded.texts("SELECT sum(count) || '' FROM losses GROUP BY process"))
                .containsExactly("1", "1");
        assertThat(recorded.number("SELECT exit_status FROM processes WHERE command LIKE '%crash'"))
                .isEqualTo(0xC000_0005L);
    }

    @Test
    void aPythonProgramKeepsItsArgumentsAndGetsLinesAndSamples() throws IOException {
        bring("train.py", "entraîne.py");
        sandbox.with("JAVA_TOOL_OPTIONS", "-not-for-warpline");
        String python = Wine.path(Tools.installed("windows/python.exe"));
        Sandbox.Running running = start("--sample-rate", 10, python, "entraîne.py", "a \"b\"\\", "", "*", "日本");
        awaitSample(running, "function = 'compute' AND state = 'running'");
        sandbox.write("go", "");
        awaitSample(running, "function = 'rest' AND state <> 'running'");
        running.process().getOutputStream().write("typed\n".getBytes(StandardCharsets.UTF_8));
        running.process().getOutputStream().close();
        Outcome outcome = running.finish().endedWith(7);
        assertThat(outcome.out().strip()).isEqualTo("""
                ['a "b"\\\\', '', '*', '\\u65e5\\u672c', 'typed', '-not-for-warpline']""");
        assertThat(outcome.err()).contains("nothing lost", "entraîne.py:");
        assertThat(recorded.finishedKernels()).isEqualTo(50);
        assertThat(launchSites()).contains("dépôt à moi/entraîne.py:" + lineOfLaunch("train.py"));
        assertThat(recorded.texts("SELECT name FROM ranges WHERE source = 'nvtx'"))
                .containsExactly("étape 𝛁");
        assertThat(recorded.texts("SELECT command FROM processes").getFirst())
                .endsWith("entraîne.py \"a \\\"b\\\"\\\\\" \"\" \"*\" 日本");
        assertThat(recorded.texts("SELECT text FROM sources")).anyMatch(line -> line.endsWith("# the launch"));
    }

    @Test
    void aPythonProgramConfiguresAndRecordsItself() throws IOException {
        bring("in_code.py", "seul.py");
        sandbox.with("PYTHONPATH", Wine.path(wine.home.resolve("lib/api/python")));
        Outcome outcome = sandbox.run(Wine.throughPipes(Wine.command(Tools.installed("windows/python.exe"), "seul.py")))
                .succeeded();
        assertThat(outcome.out().strip()).isEqualTo("""
                ['\\xe9 "a" \\\\', [{'name': 'inside'}], False]""");
        assertThat(outcome.err()).contains("Only CUDA will be recorded");
        assertThat(recorded.finishedKernels()).isEqualTo(20);
        assertThat(launchSites()).contains("dépôt à moi/seul.py:" + lineOfLaunch("in_code.py"));
    }

    /** No registry has a Lua for Windows. The variable names some, with colons between. */
    @TestFactory
    Stream<DynamicTest> aLuaProgramGetsSettingsRangesLinesAndSamples() throws IOException {
        String interpreters = System.getenv("WARPLINE_TEST_WINDOWS_LUAS");
        assumeTrue(interpreters != null, "WARPLINE_TEST_WINDOWS_LUAS names no lua.exe or luajit.exe");
        bring("train.lua", "train.lua");
        return Stream.of(interpreters.split(":"))
                .map(lua -> dynamicTest(lua, () -> {
                    Sandbox.Running running = start(Wine.path(Path.of(lua)), "train.lua");
                    awaitSample(running, "function = 'compute' AND line IN (7, 8) AND state = 'running'");
                    Path word = sandbox.write("go", "");
                    assertThat(running.finish().succeeded().out().strip()).isEqualTo("a \"b\"");
                    assertThat(recorded.finishedKernels()).isEqualTo(200);
                    assertThat(launchSites()).contains("dépôt à moi/train.lua:" + lineOfLaunch("train.lua"));
                    assertThat(recorded.texts("SELECT name FROM ranges")).containsExactly("steps");
                    Files.delete(word);
                    Folders.delete(recorded.trace());
                }));
    }

    @Test
    void theDemoRunsRealOpenClKernelsThroughTheLayer() throws IOException {
        // The loader has to lie beside the demo, where the doctor's probe would find it too.
        Path loader = wine.home.resolve("lib/OpenCL.dll");
        Wine.compile(sandbox, "windows/opencl_loader.c", "-shared", "-o", loader);
        Path preloaded = sandbox.folder.getParent().resolve("wine_signal.so");
        Path source = Path.of("agent/test/wine_signal.c").toAbsolutePath();
        sandbox.run("gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", preloaded)
                .succeeded();
        // Wine's dbghelp.dll takes a relative name of a source file to start at the working folder.
        Outcome outcome = wine.sandboxIn(loader.getParent())
                .with("LD_PRELOAD", preloaded)
                .run(wine.warpline("demo", "-o", Wine.path(recorded.trace())));
        Files.delete(loader);
        assertThat(outcome.succeeded().out())
                .contains("Heat left in the rod: 669.0", "nothing lost", "demo.c:", "device->diffuse()");
        assertThat(recorded.finishedKernels()).isEqualTo(440);
    }

    @Test
    void explainsAMissingProgramAndMissingFiles() throws IOException {
        assertThat(start("no-such").finish().endedWith(127).err()).contains("no-such is neither a program");
        Path alone = Files.createDirectory(sandbox.folder.resolve("bin")).resolve("warpline.exe");
        Files.copy(wine.home.resolve("bin/warpline.exe"), alone);
        assertThat(sandbox.run(Wine.command(alone, "--version")).endedWith(1).err())
                .contains("its other files are not in");
    }

    @Test
    void theDoctorFindsTheToolkitAndItsCupti() {
        sandbox.with("CUDA_PATH_V13_0", Wine.path(toolkit));
        assertThat(sandbox.run(wine.warpline("doctor")).succeeded().out())
                .contains(Wine.path(endings.resolveSibling(CUPTI)) + " (toolkit", "Visual Studio", "no layers");
    }

    @Test
    void importsAndServesAnotherProfilersTrace() throws IOException {
        Files.copy(Path.of("testdata/imports/kineto.json"), sandbox.folder.resolve("tracé 日本.json"));
        sandbox.run(wine.warpline("convert", "tracé 日本.json", "out é.nvvp", "--to", "nvprof"))
                .succeeded();
        String query = "SELECT count(*) FROM gpu_ops";
        assertThat(Outcome.of("sql", sandbox.folder.resolve("out é.nvvp").toString(), query)
                        .succeeded()
                        .out())
                .isEqualTo(
                        Outcome.of("sql", "testdata/imports/kineto.json", query).out());
        Sandbox.Running viewer = sandbox.start(wine.warpline("view", "--no-browser", "out é.nvvp"));
        try (var page =
                URI.create(viewer.awaitOutput("\n").out().strip()).toURL().openStream()) {
            assertThat(new String(page.readAllBytes(), StandardCharsets.UTF_8)).contains("<title>Warpline</title>");
        } finally {
            viewer.process().destroy();
        }
    }
}
