package dev.warpline.counters;

import dev.warpline.importers.ncu.Ncu;
import dev.warpline.system.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One run of a program under ncu, which leaves its report and its log in a folder. */
public record NcuRun(Ncu ncu, Path folder) {
    /** All that {@code report counters} and {@code report stalls} read. No section here samples the counters. */
    public static final List<String> ANALYSIS = List.of(
            "--section=SpeedOfLight",
            "--section=LaunchStats",
            "--section=Occupancy",
            "--section=SourceCounters",
            "--import-source=yes",
            "--metrics="
                    + String.join(
                            ",",
                            "smsp__issue_active.avg.pct_of_peak_sustained_active",
                            "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed",
                            "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum",
                            "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum",
                            "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum",
                            "smsp__sass_thread_inst_executed_op_dadd_pred_on.sum",
                            "smsp__sass_thread_inst_executed_op_dmul_pred_on.sum",
                            "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum",
                            // A pattern, since GPUs have different ones of these, and a missing name is an error.
                            "regex:^(dram__bytes|sm__ops_path_tensor_src_(fp8|fp16|fp64|(bf16|tf32)_dst_fp32))\\.sum$"));

    /** A pattern for the kernels that wait for other GPUs. ncu replays a kernel by itself, so these would hang. */
    public static final String NOT_REPLAYABLE =
            "nccl|nvshmem|cross_device_reduce|deep_ep|[sS]hot_?[aA]ll_?[rR]educe|multimem_all";

    private static final String KEEP_BOOST = "--pipeline-boost-state";
    private static final int MAX_LOG_BYTES = 1 << 22;

    /** Left to itself, ncu would lock the device's clocks, and since 2025 the tensor cores' boost. */
    public List<String> command(List<String> options, List<String> program) throws IOException {
        List<String> words = new ArrayList<>(List.of("--clock-control", "none"));
        if (Platform.peek(ncu.print(List.of("--help"), folder), MAX_LOG_BYTES).contains(KEEP_BOOST)) {
            words.addAll(List.of(KEEP_BOOST, "dynamic"));
        }
        words.addAll(List.of("--apply-rules", "no", "--kernel-name-base", "mangled"));
        words.addAll(List.of("--export", literal(report()), "--log-file", literal(logFile())));
        words.addAll(options);
        words.add("--");
        words.addAll(program);
        return ncu.command(words);
    }

    public Path report() {
        return folder.resolve("counters.ncu-rep");
    }

    public boolean hasReport() {
        return report().toFile().length() > 0;
    }

    public String log() {
        return Files.exists(logFile()) ? Platform.peek(logFile(), MAX_LOG_BYTES) : "";
    }

    private Path logFile() {
        return folder.resolve("ncu.log");
    }

    private static String literal(Path file) {
        return file.toAbsolutePath().toString().replace("%", "%%");
    }
}
