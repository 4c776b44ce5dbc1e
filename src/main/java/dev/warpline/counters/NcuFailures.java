package dev.warpline.counters;

import dev.warpline.importers.ncu.Ncu;
import dev.warpline.system.Problem;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Why ncu read no counters, by what it printed. */
public final class NcuFailures {
    public static final Failure NO_PRIVILEGE = new Failure(
            "ERR_NVGPUCTRPERM",
            "The driver keeps the GPU's counters for administrators.",
            "Run as root, in a container with --cap-add SYS_ADMIN. Or have an administrator put `options nvidia"
                    + " NVreg_RestrictProfilingToAdminUsers=0` in /etc/modprobe.d/nvidia-profiling.conf and reboot.");

    public static final Failure IN_USE = new Failure(
            "driver resource was unavailable|ResourceUnavailable",
            "Another tool holds the GPU's counters: most often DCGM, or else another profiler.",
            "Run `dcgmi profile --pause` first and `dcgmi profile --resume` afterwards, or wait for the other profiler.");

    private static final List<Failure> ALL = List.of(
            NO_PRIVILEGE,
            IN_USE,
            new Failure(
                    "InterprocessLockFailed|nsight-compute-lock",
                    "ncu can't open its lock file, which another user has left in the temporary folder.",
                    "Set TMPDIR to a folder of your own."),
            new Failure(
                    "(?i)not supported on (this )?device|Unsupported GPU|ERR_NVGPU\\b",
                    "This ncu does not support the GPU.",
                    "A new GPU needs a newer Nsight Compute; Volta needs 2025.2 or older, and Pascal NVIDIA's nvprof."),
            new Failure(
                    "failed to connect to the CUDA driver|(?i)driver is not compatible",
                    "ncu found no NVIDIA driver that it can work with.",
                    "`warpline doctor` checks the driver. An old driver needs the ncu of its own CUDA release."),
            new Failure(
                    "does not exist or is not an executable",
                    "The program was not found.",
                    "Check its name and its permissions; write ./NAME for one in this folder."),
            new Failure(
                    "LaunchFailed|Failed to (prepare|profile|save)",
                    "A kernel could not be replayed. It may wait for the host or for another kernel, or memory may be"
                            + " too short for a copy of its data.",
                    "Name other kernels, or run a smaller case."));

    /** @param sign a pattern in ncu's output */
    public record Failure(String sign, String cause, String fix) {}

    private NcuFailures() {}

    /** Empty if ncu told of no error, or only of the program's own. */
    public static Optional<Problem> in(String log) {
        List<String> errors = log.lines()
                .filter(line -> line.startsWith("==ERROR==") && !line.contains("The application returned an error"))
                .toList();
        if (errors.isEmpty()) {
            return Optional.empty();
        }
        for (Failure failure : ALL) {
            for (String error : errors) {
                if (Pattern.compile(failure.sign).matcher(error).find()) {
                    return Optional.of(new Problem(failure.cause + "\nncu said: " + Ncu.errorIn(error), failure.fix));
                }
            }
        }
        return Optional.of(new Problem(
                "ncu failed: " + Ncu.errorIn(errors.getFirst()), "`warpline doctor` checks the driver and ncu."));
    }
}
