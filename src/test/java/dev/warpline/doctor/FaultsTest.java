package dev.warpline.doctor;

import static dev.warpline.doctor.MadeMachine.SITE;
import static dev.warpline.doctor.MadeMachine.TOOLKIT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each fault, on a machine that is silent until that one thing is broken. RealNvccTest has N4 and N7. */
class FaultsTest {
    private static final String RC = "home/.theanorc";
    private static final String JIT_LINK = "int nvJitLinkVersion(int *a, int *b) { *a = 12; *b = %d; return 0; }";
    private static final String BLOCK = "os.environ['CUDA_LAUNCH_BLOCKING'] = '1'\n";

    interface Change {
        void to(MadeMachine machine) throws IOException;
    }

    /** @param told the level and the id, and then words from the finding */
    record Case(List<String> told, Change healthy, Change broken) {
        @Override
        public String toString() {
            return told.toString();
        }
    }

    private static Case fault(Change healthy, Change broken, String... told) {
        return new Case(List.of(told), healthy, broken);
    }

    private static Case rc(String version, String healthy, String broken, String... told) {
        return fault(m -> m.theano(version, healthy), m -> m.write(RC, broken), told);
    }

    private static Case variable(String name, Object healthy, Object broken, String... told) {
        return fault(m -> m.set(name, healthy), m -> m.set(name, broken), told);
    }

    static List<Case> settings() {
        String bindir = "[nvcc]\ncompiler_bindir = ";
        return List.of(
                rc("1.0.5", "[dnn]\nenabled = True", "[dnn]\nenable = True", "WARNING T1", "rc:2", "enabled = True"),
                rc("1.0.5", "[global]\nFLOATX: 32", "[Global]\nfloatX = 32", "WARNING T1", "[global]\nfloatX = 32"),
                rc("1.0.5", "[gpuarray]\npreallocate=.5", "[lib]\ncnmem=.5", "WARNING T1", "no longer reads"),
                variable("PYTENSOR_FLAGS", "gcc__cxxflags=-g", "gcc.cxxflags=-g", "WARNING T1", "=gcc__cxxflags=-g"),
                rc("1.0.5", "[global]\ndevice = cuda", "[global]\ndevice = 'cuda'", "ERROR T2", "=device = cuda]"),
                rc("1.0.5", "[global]\n# c\nmode=X", "[global]\nmode=X # c", "ERROR T2", "=mode = X]"),
                rc("1.0.5", "[global]\n mode=X\n cxx=", "[global]\nmode=X\n cxx=", "ERROR T2", "indented"),
                variable(
                        "THEANO_FLAGS",
                        "compiledir='C:\\x'",
                        "compiledir=C:\\x\\y",
                        "ERROR T3",
                        "as compiledir=C:xy",
                        "C:/x/y"),
                fault(
                        m -> m.write(RC, "[global]\nmode=X"),
                        m -> m.write("work/.theanorc", ""),
                        "WARNING T4",
                        "export THEANORC="),
                fault(
                        m -> m.write(RC, "[global]\nmode=X"),
                        m -> m.set("THEANO_FLAGS", "mode=Y"),
                        "WARNING T4",
                        "THEANO_FLAGS sets Y"),
                rc("1.0.5", "[cuda]\nroot = /usr", "[cuda]\nroot = /usr.", "ERROR T5", "=root = /usr]"),
                fault(
                        m -> m.windows("19.39")
                                .script("V S/cl.exe", "")
                                .prepend("PATH", "V S")
                                .theano("0.9.0", bindir + m.path("V S")),
                        m -> m.installed("Theano-0.8.2", ""),
                        "ERROR T6",
                        "b''"),
                rc("1.0.5", "[dnn.conv]\nalgo_fwd=small", "[dnn.conv]\nalgo_fwd=time_once", "NOTE T7", "guess_once"),
                fault(
                        m -> m.theano("0.9.0", "[global]\ndevice=gpu0"),
                        m -> m.remove(SITE + "/Theano-0.9.0.dist-info/METADATA")
                                .remove(SITE + "/Theano-0.9.0.dist-info")
                                .installed("Theano-1.0.5", ""),
                        "ERROR T8",
                        "device = cuda0"),
                variable("PYTENSOR_FLAGS", "device=cpu", "device=cuda", "ERROR T8", "device=cpu"),
                rc("1.0.5", "[global]\n[dnn]", "[global]\n[global]", "ERROR T9", "rc:2", "DuplicateSectionError"),
                rc("1.0.5", "[global]\r\n", "\uFEFF[global]\r\n", "ERROR T9", "byte order mark"),
                rc("1.0.5", "[global]\nopenmp=true", "[global]\nopenmp=TRUE", "ERROR T10", "openmp = True"),
                rc("1.0.5", "[global]\ndevice=cuda0", "[global]\ndevice=cuda:0", "ERROR T10", "cudaN"),
                rc("1.0.5", "[global]", "[global]\nCUDA_LAUNCH_BLOCKING = 1", "WARNING V2", "launch-blocking = true"));
    }

    static List<Case> compilers() {
        String bindir = "[nvcc]\ncompiler_bindir = ";
        return List.of(
                fault(
                        m -> m.windows("19.39").theano("0.9.0", bindir + m.path("vs1")),
                        m -> m.prepend("PATH", "vs2"),
                        "ERROR N1",
                        "rc:2",
                        "vs1/cl.exe",
                        "vs2/cl.exe"),
                fault(m -> m.windows("19.39"), m -> m.remove("vs1/cl.exe"), "ERROR N2"),
                fault(
                        m -> m.windows("19.39")
                                .visualStudios()
                                .write(
                                        TOOLKIT + "/include/crt/host_config.h",
                                        "#if _MSC_VER < 1910 || _MSC_VER >= 1940"),
                        m -> m.remove("vs1/cl.exe"),
                        "ERROR N2",
                        "MSVC 19.39 is installed",
                        "elsewhere/VC/Auxiliary/Build/vcvars64.bat\" -vcvars_ver=14.39"),
                rc(
                        "0.9.0",
                        "[nvcc]\nflags=-O3",
                        "[nvcc]\nflags=--use-local-env -O3 --cl-version=2008",
                        "WARNING N3",
                        "=flags = -O3]"),
                fault(
                        m -> m.windows("19.39")
                                .write(
                                        TOOLKIT + "/include/crt/host_config.h",
                                        "#if _MSC_VER < 1910 || _MSC_VER >= 1940"),
                        m -> m.windows("19.40"),
                        "ERROR N5",
                        "1910 to 1939",
                        "is 1940"),
                rc(
                        "0.9.0",
                        "[nvcc]\nflags=-arch=sm_80",
                        "[nvcc]\nflags=-arch=sm_30",
                        "ERROR N6",
                        "flags = -arch=sm_80"),
                variable("SM", 50, 35, "ERROR N6", "CUDA 7.5 to 11.8"),
                fault(
                        m -> m.set("NOTHING", 0),
                        m -> m.script(TOOLKIT + "/bin/nvcc", "echo odd; exit 9"),
                        "ERROR X1",
                        "exit status 9"));
    }

    static List<Case> drivers() {
        return List.of(
                fault(m -> m.set("SM", 90), m -> m.write("driver/libcuda.so.1", ""), "ERROR D1", "has an NVIDIA GPU"),
                fault(m -> m.nvcc("12.0", "sm_80"), m -> m.nvcc("13.0", "sm_80"), "ERROR D2", "driver 580.65.06"),
                variable("DRIVER_CUDA", 13000, 12020, "WARNING D3", "-arch=sm_80"),
                fault(
                        m -> m.set("SM", 90),
                        m -> m.set("DRIVER_STATUS", 803)
                                .write("proc/driver/nvidia/version", "NVRM version: Kernel Module  535.54.03  x"),
                        "ERROR D4",
                        "535.54.03",
                        "550.54.14"),
                fault(
                        m -> m.library("stubs/libcuda.so.1", "int cuInit(void) { return 34; }"),
                        m -> m.prepend("LD_LIBRARY_PATH", "stubs"),
                        "ERROR D5",
                        "export LD_LIBRARY_PATH="),
                fault(
                        m -> m.program("app", "\u007fELF")
                                .script("bin/cuobjdump", "echo app.1.sm_70.cubin app.1.sm_70.ptx"),
                        m -> m.script("bin/cuobjdump", "echo app.1.sm_70.cubin app.2.sm_86.cubin app.1.sm_86.ptx"),
                        "ERROR D6",
                        "-arch=sm_80"),
                variable("DRIVER_STATUS", 0, 100, "ERROR D7", "gave 100"),
                variable("CUDA_LAUNCH_BLOCKING", 0, 1, "WARNING V1", "unset CUDA_LAUNCH_BLOCKING"),
                fault(
                        m -> m.program("a.py", BLOCK + "import theano\n"),
                        m -> m.program("a.py", "import theano\n" + BLOCK),
                        "WARNING V2",
                        "a.py:2"),
                variable("CUDA_VISIBLE_DEVICES", 0, "", "ERROR V3", "empty"),
                variable("CUDA_VISIBLE_DEVICES", "GPU-8932f937", "1,0", "ERROR V3", "hides them all"));
    }

    static List<Case> libraries() {
        return List.of(
                fault(
                        m -> m.library(SITE + "/nvidia/nvjitlink/lib/libnvJitLink.so.12", JIT_LINK.formatted(4))
                                .library("old/libnvJitLink.so.12", JIT_LINK.formatted(6))
                                .prepend("LD_LIBRARY_PATH", "old"),
                        m -> m.library("old/libnvJitLink.so.12", JIT_LINK.formatted(1)),
                        "WARNING L1",
                        "nvJitLink 12.1",
                        "old off LD_LIBRARY_PATH"),
                fault(
                        m -> m.cudnn(TOOLKIT, 1, 12040).cudnn("other", 2, 12040),
                        m -> m.prepend("LD_LIBRARY_PATH", "other/lib"),
                        "ERROR L2",
                        "header is cuDNN 9.1.0",
                        "cuDNN 9.2.0"),
                fault(
                        m -> m.torch().cudnn("other", 6, 12040).prepend("LD_LIBRARY_PATH", "other/lib"),
                        m -> m.cudnn("other", 1, 12040),
                        "ERROR L3",
                        "built with cuDNN 9.5.0",
                        "other/lib off"),
                fault(
                        MadeMachine::torch,
                        m -> m.remove(SITE + "/nvidia/cudnn/lib/libcudnn.so.9"),
                        "ERROR L4",
                        "pip install"),
                fault(
                        MadeMachine::torch,
                        m -> m.remove(SITE + "/nvidia/cudnn/lib/libcudnn_ops.so.9"),
                        "ERROR L4",
                        "lacks libcudnn_ops"),
                fault(
                        m -> m.cudnn("dnn", 1, 12020).prepend("LD_LIBRARY_PATH", "dnn/lib"),
                        m -> m.cudnn("dnn", 1, 11080),
                        "ERROR L5",
                        "built for CUDA 11.8"),
                fault(
                        m -> m.set("SM", 50).cudnn("dnn", 10, 12040).prepend("LD_LIBRARY_PATH", "dnn/lib"),
                        m -> m.cudnn("dnn", 17, 12040),
                        "ERROR L5",
                        "needs sm_75"));
    }

    static List<Case> profilers() {
        String cupti = TOOLKIT + "/extras/CUPTI/lib64/libcupti.so.12";
        String parameters = "proc/driver/nvidia/params";
        return List.of(
                fault(
                        m -> m.set("SM", 90),
                        m -> m.remove(cupti),
                        "ERROR P1",
                        "extras/CUPTI/lib64",
                        "nvidia-cuda-cupti-cu12"),
                fault(m -> m.cupti(cupti, 18, 0), m -> m.cupti(cupti, 130000, 0), "ERROR P2", "CUPTI 13.0"),
                fault(m -> m.cupti(cupti, 28, 0), m -> m.cupti(cupti, 28, 39), "ERROR P3", "gave 39"),
                variable("CUDA_INJECTION64_PATH", "", "/nsys/inject.so", "ERROR P3", "unset CUDA_INJECTION64_PATH"),
                fault(
                        m -> m.write(parameters, "RmProfilingAdminOnly: 1")
                                .write("proc/self/status", "CapEff:\t200000"),
                        m -> m.write("proc/self/status", "CapEff:\t0000"),
                        "NOTE P4"),
                fault(m -> {}, m -> m.remove(MadeMachine.TOOLKIT + "/bin/ncu"), "NOTE K1", "conda-forge"),
                fault(
                        m -> m.write("proc/812/comm", "bash\n"),
                        m -> m.write("proc/813/comm", "nv-hostengine\n"),
                        "NOTE K2",
                        "dcgmi profile --pause"),
                fault(
                        m -> m.script("bin/nvprof", "").set("SM", 50),
                        m -> m.set("SM", 80),
                        "NOTE P5",
                        "warpline nvprof"),
                variable("PERF_ERRNO", 0, 13, "NOTE C1", "paranoid at 2"),
                fault(
                        m -> m.set("SM", 90),
                        m -> m.script("warpline/bin/warpline", "exit 1"),
                        "ERROR X1",
                        "Record a CUDA"),
                fault(
                        m -> m.write("work/util.lua", "").program("work/a.lua", "require 'util'"),
                        m -> m.write("src/helper.lua", "").program("src/a.lua", "\nlocal h = require('helper')"),
                        "ERROR S1",
                        "a.lua:2",
                        "src/?.lua;;"));
    }

    /** With the real loaders and PoCL, which needs the system's linker. */
    static List<Case> openCl() {
        Change real = m -> m.remove("driver/libOpenCL.so.1")
                .set("POCL_CACHE_DIR", m.path("cache"))
                .set("PATH", m.environment.get("PATH") + ":/usr/bin");
        return List.of(
                fault(
                        real,
                        m -> m.write("vendors/gone.icd", "libgone.so\n").set("OCL_ICD_VENDORS", m.path("vendors")),
                        "ERROR O1",
                        "gone.icd:1"),
                fault(
                        real,
                        m -> m.set(
                                        "LD_LIBRARY_PATH",
                                        m.path("driver") + ":"
                                                + Tools.installed("cuda-opencl/targets/x86_64-linux/lib"))
                                .set("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/"),
                        "NOTE O2",
                        "cuda-opencl"));
    }

    @ParameterizedTest
    @MethodSource({"settings", "compilers", "drivers", "libraries", "profilers", "openCl"})
    void onlyTheBrokenTwinIsTold(Case fault, @TempDir Path folder) throws IOException {
        MadeMachine machine = new MadeMachine(folder);
        fault.healthy.to(machine);
        assertThat(machine.examine().findings()).isEmpty();
        fault.broken.to(machine);
        assertThat(machine.examine().findings())
                .extracting(found -> found.level() + " " + found.id() + " " + found)
                .singleElement()
                .asString()
                .startsWith(fault.told.getFirst() + " ")
                .contains(fault.told);
    }

    @Test
    void aVersionNewerThanTheTablesIsUnknownAndNoFault(@TempDir Path folder) throws IOException {
        Diagnosis diagnosis = new MadeMachine(folder)
                .nvcc("19.0", "")
                .set("DRIVER_CUDA", 19000)
                .set("SM", 200)
                .script("bin/gcc", "echo 30.1.0")
                .examine();
        assertThat(diagnosis.findings()).isEmpty();
        assertThat(diagnosis.inventory).anyMatch(item -> item.text().matches("19.0, .*unknown to Warpline's tables.*"));
    }

    @Test
    void aCommandThatHangsIsStopped(@TempDir Path folder) {
        ProcessResult result = ProcessResult.run(
                List.of("/bin/sh", "-c", "sleep 600; :"), System.getenv(), folder, Duration.ofMillis(200));
        assertThat(result.transcript()).isEqualTo("(stopped at the time limit of 0.2 s)");
    }
}
