package dev.warpline.doctor;

import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import dev.warpline.trace.GpuOp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A healthy machine with CUDA 12.4 and an sm_80 GPU, made of scripts and tiny libraries, for a test to break. */
final class MadeMachine {
    static final String TOOLKIT = "usr/local/cuda";
    static final String SITE = "venv/site-packages";

    private static final Map<String, byte[]> COMPILED = new HashMap<>();
    private static final String DRIVER = """
            #include <stdlib.h>
            #include <string.h>
            int cuDriverGetVersion(int *v) { *v = atoi(getenv("DRIVER_CUDA")); return 0; }
            int cuInit(void) { return atoi(getenv("DRIVER_STATUS")); }
            int cuDeviceGetCount(int *n) { *n = 1; return 0; }
            int cuDeviceGetName(char *name) { strcpy(name, "Made GPU"); return 0; }
            int cuDeviceGetAttribute(int *v, int a) { int sm = atoi(getenv("SM")); *v = a == 75 ? sm / 10 : sm % 10; return 0; }
            """;

    final Path root;
    final Map<String, String> environment = new HashMap<>();
    boolean isWindows;
    Path program;

    MadeMachine(Path root) throws IOException {
        this.root = root.toRealPath();
        set("HOME", path("home")).set("PATH", path("bin") + ":" + path(TOOLKIT + "/bin"));
        set("LD_LIBRARY_PATH", path("driver"))
                .set("DRIVER_CUDA", 12040)
                .set("DRIVER_STATUS", 0)
                .set("SM", 80);
        library("driver/libcuda.so.550.54.14", DRIVER);
        Files.createSymbolicLink(path("driver/libcuda.so.1"), Path.of("libcuda.so.550.54.14"));
        // An empty file keeps the real one out.
        write("driver/libOpenCL.so.1", "");
        write("proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.14  Thu\n");
        write("proc/sys/kernel/perf_event_paranoid", "2\n");
        write("work/.keep", "");
        nvcc("12.4", "sm_50 sm_80 sm_90");
        cupti(TOOLKIT + "/extras/CUPTI/lib64/libcupti.so.12", 22, 0);
        script("bin/gcc", "echo 12.2.0");
        script(TOOLKIT + "/bin/ncu", "");
        script("bin/python", "echo version=3.11.0; echo folder=" + path(SITE));
        script(
                "warpline/lib/warpline-probe",
                "[ $1 = perf ] && echo errno=${PERF_ERRNO:-0} || exec " + Tools.WARPLINE.getParent()
                        + "/../lib/warpline-probe \"$@\"");
        script("warpline/bin/warpline", "/bin/cp -r " + path("recorded") + " $3");
        try (TraceWriter writer = new TraceWriter(TraceFolder.create(path("recorded")), "made")) {
            GpuOp kernel = new GpuOp();
            kernel.name = "answer";
            kernel.endNs = 1;
            writer.add(kernel);
        }
    }

    Path path(String name) {
        return root.resolve(name);
    }

    MadeMachine set(String variable, Object value) {
        environment.put(variable, value.toString());
        return this;
    }

    MadeMachine prepend(String variable, String folder) {
        return set(variable, path(folder) + ":" + environment.get(variable));
    }

    MadeMachine write(String name, String text) throws IOException {
        Files.createDirectories(path(name).getParent());
        Files.writeString(path(name), text);
        return this;
    }

    MadeMachine script(String name, String body) throws IOException {
        write(name, "#!/bin/sh\n" + body + "\n");
        path(name).toFile().setExecutable(true);
        return this;
    }

    MadeMachine remove(String name) throws IOException {
        Files.delete(path(name));
        return this;
    }

    MadeMachine library(String name, String source) throws IOException {
        if (!COMPILED.containsKey(source)) {
            write("made.c", source);
            new Sandbox(root)
                    .run("gcc", "-shared", "-fPIC", "made.c", "-o", "made.so")
                    .succeeded();
            COMPILED.put(source, Files.readAllBytes(path("made.so")));
        }
        Files.createDirectories(path(name).getParent());
        Files.write(path(name), COMPILED.get(source));
        return this;
    }

    MadeMachine nvcc(String release, String gpus) throws IOException {
        String body = """
                case "$*" in
                --version) echo "Cuda compilation tools, release %s, V0" ;;
                --list-gpu-code) printf '%%s\\n' %s ;;
                *sm_30*) echo "nvcc fatal   : Unsupported gpu architecture 'sm_30'"; exit 1 ;;
                *) /bin/cp /bin/true answer; /bin/cp /bin/true cudnn ;;
                esac""".formatted(release, gpus);
        return script(TOOLKIT + "/bin/nvcc", body).script(TOOLKIT + "/bin/nvcc.exe", body);
    }

    MadeMachine cupti(String name, int version, int status) throws IOException {
        return library(
                name,
                "int cuptiGetVersion(int *v) { *v = %d; return 0; } int cuptiSubscribe(void) { return %d; }"
                        .formatted(version, status));
    }

    /** A whole cuDNN 9, in lib and include below the folder. */
    MadeMachine cudnn(String folder, int minor, int cuda) throws IOException {
        for (String part : List.of("graph", "ops", "cnn")) {
            write(folder + "/lib/libcudnn_" + part + ".so.9", "");
        }
        write(folder + "/include/cudnn.h", "");
        write(
                folder + "/include/cudnn_version.h",
                "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR " + minor + "\n#define CUDNN_PATCHLEVEL 0\n");
        return library(
                folder + "/lib/libcudnn.so.9",
                "long cudnnGetVersion(void) { return %d; } long cudnnGetCudartVersion(void) { return %d; }"
                        .formatted(90000 + 100 * minor, cuda));
    }

    MadeMachine installed(String nameAndVersion, String metadata) throws IOException {
        return write(SITE + "/" + nameAndVersion + ".dist-info/METADATA", metadata);
    }

    /** PyTorch for CUDA 12.4, with its wheel of cuDNN 9.5. */
    MadeMachine torch() throws IOException {
        installed("torch-2.6.0", "Requires-Dist: nvidia-cudnn-cu12==9.5.0.50; platform_system == \"Linux\"\n");
        return write(SITE + "/torch/version.py", "cuda: Optional[str] = '12.4'\n")
                .cudnn(SITE + "/nvidia/cudnn", 5, 12040);
    }

    MadeMachine theano(String version, String rc) throws IOException {
        return installed("Theano-" + version, "").write("home/.theanorc", rc);
    }

    MadeMachine windows(String clVersion) throws IOException {
        isWindows = true;
        cupti(TOOLKIT + "/extras/CUPTI/lib64/cupti64_2024.1.0.dll", 22, 0);
        String banner = "echo 'Microsoft (R) C/C++ Optimizing Compiler Version " + clVersion + ".33523 for x64'";
        return script("vs1/cl.exe", banner).script("vs2/cl.exe", banner).prepend("PATH", "vs1");
    }

    /** Three compilers, of which only vswhere knows the middle one. */
    MadeMachine visualStudios() throws IOException {
        String studios = "Program Files/Microsoft Visual Studio";
        return set("PROGRAMFILES", path("Program Files"))
                .write(studios + "/2022/Community/VC/Tools/MSVC/14.44.35207/bin/Hostx64/x64/cl.exe", "")
                .write("elsewhere/VC/Tools/MSVC/14.39.33519/bin/Hostx64/x64/cl.exe", "")
                .write(studios + " 12.0/VC/bin/amd64/cl.exe", "")
                .script(studios + "/Installer/vswhere.exe", "echo " + path("elsewhere"));
    }

    MadeMachine program(String name, String text) throws IOException {
        program = path(name);
        return write(name, text);
    }

    Diagnosis examine() throws IOException {
        Path scratch = Files.createTempDirectory(root, "scratch");
        return Doctor.examine(
                new Machine(
                        environment, path("work"), root, isWindows, path("warpline"), scratch, Duration.ofMinutes(5)),
                new Doctor.Request(null, null, program, null, Map.of()));
    }
}
