package dev.warpline.nvprof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.warpline.export.MadeTrace;
import dev.warpline.importers.Gauge;
import dev.warpline.store.Folders;
import dev.warpline.trace.Call;
import dev.warpline.trace.Counter;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ThreadInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Warpline's text against real nvprof's. */
class SameAsNvprofTest {
    private static final Path PUBLIC_FILES = Path.of("../shared/traces/nvprof");

    /** nvprof gets the parameters of function templates wrong, so those are compared only in their mangled form. */
    private static final Pattern TEMPLATE =
            Pattern.compile("(?m)(void [\\w:]+<.*?>)\\(.*?((?: \\[\\d+]|\"(?:,\\d+)?)?)$");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-s",
                "--print-gpu-trace",
                "--print-api-trace",
                "-s --csv",
                "--print-gpu-trace --csv",
                "--print-api-trace --csv",
                "-s --demangling off",
                "--print-api-trace --demangling off"
            })
    void onOtherPeoplesFiles(String flags) throws IOException, InterruptedException {
        assumeTrue(Files.isDirectory(PUBLIC_FILES), "The public traces are not in " + PUBLIC_FILES);
        for (Path file : Folders.list(PUBLIC_FILES, ".nvvp")) {
            RealNvprof.assertSameText(
                    TEMPLATE.matcher(Commands.nvprof(flags + " -i", file).err()).replaceAll("$1$2"),
                    TEMPLATE.matcher(RealNvprof.run(flags + " -i", file)).replaceAll("$1$2"));
        }
    }

    /** Real nvprof reads the export and Warpline the trace, so this checks the writer too. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "-s",
                "-s --csv",
                "-u us",
                "--print-gpu-summary",
                "--print-api-summary --csv",
                "--print-summary-per-gpu",
                "--print-gpu-trace",
                "--print-api-trace --csv",
                "--print-gpu-trace --print-api-trace -u col",
                "--print-gpu-trace -u us --demangling off --csv"
            })
    void onAnExport(String flags) throws IOException, InterruptedException {
        MadeTrace trace = everyKindOfEvent();
        Path export = folder.resolve("run.nvvp");
        trace.exportTo(export);

        RealNvprof.assertSameText(
                Commands.nvprof(flags + " -i", trace.saveIn(folder).path()).err(),
                RealNvprof.run(flags + " -i", export));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-s", "--csv", "--print-summary-per-gpu"})
    void withClocksAndPower(String flags) throws IOException, InterruptedException {
        MadeTrace trace = everyKindOfEvent();
        for (int round = 1; round <= 2; round++) {
            for (Gauge gauge : Gauge.values()) {
                Counter reading = trace.add(new Counter());
                reading.process = trace.process().process;
                reading.device = 0;
                reading.name = gauge.counter;
                reading.timeNs = 1000L * round + gauge.ordinal();
                reading.value = 30 * round + gauge.ordinal();
            }
        }
        Path export = folder.resolve("run.nvvp");
        trace.exportTo(export);

        String real = RealNvprof.run(flags + " -i", export);
        assertThat(real).containsPattern("Power \\(mW\\).* ?48000\\.00");
        RealNvprof.assertSameText(Commands.nvprof(flags + " -i", export).err(), real);
        RealNvprof.assertSameText(
                Commands.nvprof(flags + " -i", trace.saveIn(folder).path()).err(), real);
    }

    @Test
    void everyFlagInItsHelpIsKnown() throws IOException, InterruptedException {
        assertThat(Pattern.compile("(?m)^ +(?:(-\\w), +)?(--[a-z-]+)(?: <.*>)?$")
                        .matcher(RealNvprof.run("--help"))
                        .results())
                .hasSizeGreaterThan(60)
                .allSatisfy(flag -> assertThat(
                                Flag.named(flag.group(2)).orElseThrow().spellings())
                        .contains(flag.group(flag.group(1) == null ? 2 : 1)));
    }

    private static MadeTrace everyKindOfEvent() {
        MadeTrace trace = new MadeTrace();
        trace.range("step", 1000, 9_000_000);
        trace.range("step", 1100, 8_000_000);
        trace.range("mark", 1200, 1200);
        trace.range("idle", 1300, 1400).domain = "library";
        ThreadInfo thread = trace.add(new ThreadInfo());
        thread.process = trace.process().process;
        thread.thread = trace.process().pid;
        thread.name = "worker";
        trace.call("cuInit", 10, 900);
        trace.call("cudaMalloc", 2000, 2468);
        GpuOp copy = trace.copy("HtoD", 32_388_096, 4000, 3_545_347);
        copy.srcMemory = "pinned";
        copy.dstMemory = "device";
        MadeTrace.link(trace.call("cudaMemcpy", 3000, 3_600_000), copy);
        GpuOp fill = trace.work(GpuOp.MEMSET, "[memset]", 3_710_000, 3_710_938);
        fill.bytes = 1000;
        fill.dstMemory = "device";
        MadeTrace.link(trace.call("cudaMemset", 3_700_000, 3_705_000), fill);
        for (long start : new long[] {4_000_000, 2_000_000_000}) {
            Call launch = trace.call("cudaLaunchKernel", start, start + 6823);
            GpuOp kernel = trace.kernel("add(float*, int)", start + 9000, start + 9000 + start / 7);
            kernel.symbol = "_Z3addPfi";
            MadeTrace.link(launch, kernel);
        }
        GpuOp pages = trace.work(GpuOp.MIGRATION, "[migration DtoH]", 5_000_000, 5_001_568);
        pages.direction = "DtoH";
        pages.bytes = 65_536;
        pages.address = 0x7f4e_aa00_0000L;
        Counter faults = trace.add(new Counter());
        faults.process = trace.process().process;
        faults.device = 0;
        faults.name = "gpu_page_faults";
        faults.timeNs = 4_900_000;
        faults.durationNs = 192_288;
        faults.value = 32;
        faults.address = pages.address;
        for (long bytes : new long[] {16 << 20, 160 << 20}) {
            MadeTrace.link(
                    trace.call("cudaMemcpyAsync", bytes, bytes + 900),
                    trace.copy("DtoD", bytes, bytes + 1000, bytes + 6952));
        }
        return trace;
    }
}
