package dev.warpline.doctor;

import dev.warpline.system.Platform;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The nvcc that a build would get.
 *
 * @param hostConfig the text of its crt/host_config.h, which lists the compilers that it takes
 * @param gpus those that it builds for; empty before CUDA 11, where it can't be asked
 * @param host the host compiler that it says it would run
 */
public record Toolkit(
        Path nvcc, Version version, Path root, String hostConfig, List<Integer> gpus, Optional<String> host) {

    /** Where toolkits are, the named ones first. */
    static List<Path> roots(Machine machine) {
        List<Path> roots = new ArrayList<>();
        Platform.CUDA_ROOTS.forEach(name -> roots.addAll(machine.folders(name)));
        if (machine.isWindows()) {
            roots.addAll(new WindowsTools(machine).toolkits());
        }
        Machine.list(machine.root().resolve("usr/local"), "cuda(-.*)?").forEach(roots::add);
        Machine.list(machine.root().resolve("opt"), "cuda(-.*)?").forEach(roots::add);
        return roots;
    }

    static Optional<Toolkit> find(Machine machine, NvccFlags flags) {
        String name = machine.isWindows() ? "nvcc.exe" : "nvcc";
        return machine.which(name)
                .or(() -> roots(machine).stream()
                        .map(root -> root.resolve("bin").resolve(name))
                        .filter(Files::isExecutable)
                        .findFirst())
                .map(nvcc -> describe(machine, nvcc, flags));
    }

    private static Toolkit describe(Machine machine, Path nvcc, NvccFlags flags) {
        // A wrong flag in these would spoil the answers.
        Machine plain = machine.with(NvccFlags.PREPEND, "")
                .with("NVCC_APPEND_FLAGS", "")
                .with("NVCC_CCBIN", "");
        Version version =
                Version.find("release ([\\d.]+)", plain.run(nvcc, "--version").output());
        List<Integer> gpus = plain.run(nvcc, "--list-gpu-code")
                .findNumbers("(?m)^sm_(\\d{2,3})")
                .toList();
        List<String> dryRun = new ArrayList<>(List.of(nvcc.toString(), "--dryrun", "-c", "answer.cu"));
        dryRun.addAll(flags.arguments(null));
        String plan = machine.run(dryRun).output();
        // What is on PATH may be a script that runs the real one.
        Path bin = ProcessResult.firstGroup("_HERE_=(.+)", plan)
                .map(Path::of)
                .orElse(Machine.folderOf(Machine.real(nvcc)));
        Path root = Machine.folderOf(Machine.real(bin));
        String hostConfig = includeFolders(root)
                .flatMap(folder -> Stream.of(folder.resolve("crt/host_config.h"), folder.resolve("host_config.h")))
                .map(Machine::read)
                .filter(text -> text.contains("__GNUC__") || text.contains("_MSC_VER"))
                .findFirst()
                .orElse("");
        Optional<String> host = ProcessResult.firstGroup("(?m)^#\\$ ((?:\"[^\"]*\"|[^\\s\"=])+) .*-D__CUDACC__", plan)
                .map(word -> word.replace("\"", ""));
        return new Toolkit(nvcc, version, root, hostConfig, gpus, host);
    }

    public static Stream<Path> includeFolders(Path root) {
        return Stream.of(root.resolve("include"), root.resolve("targets/x86_64-linux/include"));
    }

    /** The highest major version that it takes. */
    public Optional<Integer> newest(boolean clang) {
        if (clang) {
            return number(
                            "(?s)#if defined\\(__clang__\\)[^#]*#if \\(__clang_major__ >= +(\\d{1,3})\\)[^#]*#error -- unsupported clang")
                    .map(first -> first - 1);
        }
        return number("#if __GNUC__ > (\\d{1,3})").or(() -> Compatibility.newestGcc(version));
    }

    public Optional<Compatibility.Range> msvc() {
        Optional<Integer> highest = number("#if _MSC_VER < \\d+ \\|\\| _MSC_VER >= (\\d{4})")
                .map(first -> first - 1)
                .or(() -> number("#if _MSC_VER < \\d+ \\|\\| _MSC_VER > (\\d{4})"));
        return number("#if _MSC_VER < (\\d{4}) \\|\\|")
                .flatMap(lowest -> highest.map(top -> new Compatibility.Range(lowest, top)))
                .or(() -> Compatibility.range(version, "msvc"));
    }

    /** True too where nothing is known. */
    public boolean buildsFor(int sm) {
        return gpus.isEmpty()
                ? Compatibility.range(version, "sm")
                        .map(range -> range.holds(sm))
                        .orElse(true)
                : gpus.contains(sm);
    }

    public int oldestGpu() {
        return gpus.stream()
                .min(Integer::compare)
                .or(() -> Compatibility.range(version, "sm").map(Compatibility.Range::lowest))
                .orElse(0);
    }

    private Optional<Integer> number(String pattern) {
        return ProcessResult.firstGroup(pattern, hostConfig).map(Integer::valueOf);
    }
}
