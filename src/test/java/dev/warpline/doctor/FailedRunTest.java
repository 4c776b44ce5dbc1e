package dev.warpline.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import dev.warpline.trace.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailedRunTest {
    private static final String PYTHON = "/usr/bin/python3";

    private Sandbox sandbox;

    @BeforeEach
    void enter(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void anUncaughtExceptionIsExplainedThoughTheProgramPrintsNothingOfIt() {
        sandbox.write("train.py", """
                import ctypes, sys
                assert sys.excepthook is sys.__excepthook__
                class Mine(Exception):
                    def __str__(self):
                        print("worded")
                        return "mine"
                sys.excepthook = lambda kind, error, _: print(str(error))
                try:
                    ctypes.CDLL("libcublas.so.99")
                except OSError as error:
                    raise Mine() from error
                """);
        Outcome outcome =
                sandbox.warpline("-o", "run.warpline", PYTHON, "train.py").endedWith(1);
        assertThat(outcome.out()).isEqualTo("worded\nmine\n");
        String explanation = "error L6: OSError: libcublas.so.99: cannot open shared object file";
        assertThat(outcome.err()).contains(explanation, "\n  Cause: A CUDA library", "\n  Fix: Install");
        assertThat(Outcome.of("report", sandbox.folder.resolve("run.warpline")).out())
                .contains(explanation);
    }

    @Test
    void onlyWhatThisRunAddedToAFileOfErrorsIsExplained() throws IOException {
        String earlier = "CUDA driver is a stub library\n";
        Path log = sandbox.write("log", earlier);
        String run = "\"$0\" sh -c 'echo Error 802: system not yet initialized >&2; exit 7' 2>>log";
        sandbox.run("sh", "-c", run, Tools.WARPLINE).endedWith(7);
        assertThat(Files.readString(log))
                .startsWith(earlier + "Error 802: system not yet initialized\n")
                .contains("error D9: ")
                .doesNotContain("error D5");
    }

    @Test
    void aRealFailedCallIsExplained() {
        sandbox.write("build.py", """
                import os, pyopencl as cl
                os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
                try:
                    cl._cl._Program(cl.create_some_context(False), "not C")._build(b"")
                except cl.Error:
                    os._exit(2)
                """);
        assertThat(sandbox.warpline(PYTHON, "build.py").endedWith(2).err())
                .contains("error O5: clBuildProgram returned OpenCL error -11");
    }

    @Test
    void aFailedCallCountsOnlyIfItWasAmongTheLastAndNoExceptionTellsMore() throws IOException {
        assertThat(explained(209, 3, "")).singleElement().asString().startsWith("D6: cudaLaunchKernel returned");
        assertThat(explained(209, 30, "")).isEmpty();
        assertThat(explained(209, 3, "KeyError: labels\n")).isEmpty();
        assertThat(explained(600, 3, "")).isEmpty();
    }

    private List<String> explained(long error, int laterCalls, String exceptions) throws IOException {
        TraceFolder trace = TraceFolder.create(Files.createTempDirectory(sandbox.folder, "trace"));
        try (TraceWriter writer = new TraceWriter(trace, "test")) {
            for (int i = 0; i <= laterCalls; i++) {
                Call call = new Call();
                call.api = "cuda";
                call.name = "cudaLaunchKernel";
                call.startNs = i;
                call.error = i == 0 ? error : 0;
                writer.add(call);
            }
        }
        FailedRun.explain(trace, exceptions, "");
        try (Database database = Database.open(trace)) {
            return database.list("SELECT message FROM notices", row -> row.textOrEmpty(1));
        }
    }
}
