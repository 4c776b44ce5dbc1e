package dev.warpline.record;

import dev.warpline.capture.decode.Records;
import dev.warpline.system.Platform;
import dev.warpline.trace.RankVariables;
import dev.warpline.trace.Row;
import dev.warpline.trace.TraceSink;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The variables that bring the agent into a program and tell it what to do. agent/agent.c reads them. */
final class AgentEnvironment {
    /** The only variables that reach a trace: those that change how fast GPU code runs. */
    private static final String RECORDED_VARIABLES = String.join(
            " ",
            "CUDA_LAUNCH_BLOCKING CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_DEVICE_MAX_CONNECTIONS",
            "CUDA_MODULE_LOADING CUDA_CACHE_DISABLE CUDA_CACHE_MAXSIZE CUDA_FORCE_PTX_JIT",
            "CUDA_MANAGED_FORCE_DEVICE_ALLOC CUBLAS_WORKSPACE_CONFIG NVIDIA_TF32_OVERRIDE",
            "PYTORCH_CUDA_ALLOC_CONF PYTORCH_ALLOC_CONF PYTORCH_NO_CUDA_MEMORY_CACHING TORCHDYNAMO_DISABLE",
            "XLA_FLAGS XLA_PYTHON_CLIENT_PREALLOCATE XLA_PYTHON_CLIENT_MEM_FRACTION THEANO_FLAGS PYTENSOR_FLAGS",
            "NCCL_ALGO NCCL_PROTO NCCL_P2P_DISABLE NCCL_IB_DISABLE OMP_NUM_THREADS MKL_NUM_THREADS",
            "OPENBLAS_NUM_THREADS POCL_DEVICES POCL_KERNEL_CACHE POCL_MAX_PTHREAD_COUNT PYOPENCL_CTX PYOPENCL_NO_CACHE");

    static final String BLOCKING = "WARPLINE_AGENT_BLOCKING";
    static final String CAPTURE = "WARPLINE_AGENT_CAPTURE";
    static final String HOME = "WARPLINE_AGENT_HOME";

    private static final String AGENT = "/" + System.mapLibraryName("warpline");

    private final Map<String, String> user = Starter.newEnvironment();
    private final Map<String, String> changes = new LinkedHashMap<>();
    private final String libraries;
    private final String agent;
    private boolean cudaIsTaken;

    /** For a run that is not recorded. */
    AgentEnvironment(Map<String, String> own, RecordOptions options) throws IOException {
        options.variables.forEach((name, value) -> changes.put(Launcher.asBytes(name), Launcher.asBytes(value)));
        user.putAll(own);
        user.putAll(changes);
        libraries = Launcher.asBytes(Installation.plainLibraryFolder());
        agent = libraries + AGENT.replace('/', File.separatorChar);
        if (options.launchBlocking || options.staysInOpenCl || user.containsKey(BLOCKING)) {
            changes.put(BLOCKING, String.valueOf(bit(options.launchBlocking)));
        }
        if (options.launchBlocking || options.staysInOpenCl) {
            addOpenCl();
        }
    }

    AgentEnvironment(Map<String, String> own, RecordOptions options, Path capture, long launcherPid)
            throws IOException {
        this(own, options);
        changes.put(CAPTURE, Launcher.asBytes(capture));
        changes.put("WARPLINE_AGENT_OPTIONS", agentOptions(options, launcherPid));
        changes.put(
                "WARPLINE_AGENT_VARIABLES",
                String.join(
                        " ",
                        RECORDED_VARIABLES,
                        String.join(" ", RankVariables.ALL),
                        String.join(" ", options.keptVariables)));
        if (Platform.IS_WINDOWS) {
            // Nothing is preloaded there, so the hooks for Python and warpline.h load it.
            changes.put("WARPLINE_AGENT_DLL", agent);
        } else {
            append("LD_PRELOAD", agent);
            // A program built with AddressSanitizer refuses to run behind a preloaded library.
            append("ASAN_OPTIONS", "verify_asan_link_order=0");
        }
        addCuda(options);
        addOpenCl();
        if (options.stacks || options.sampleRate > 0 || options.layers || options.memory) {
            addScriptHooks();
        }
        addLibraries();
    }

    /** Lets the program import the libraries in api/, and them find this installation. */
    void addLibraries() {
        changes.put(HOME, Launcher.asBytes(Platform.installation()));
        append("PYTHONPATH", libraries + "/api/python");
        String luaPath = user.getOrDefault("LUA_PATH", ";");
        if (!luaPath.contains(libraries + "/api/lua/")) {
            changes.put("LUA_PATH", luaPath + ";" + libraries + "/api/lua/?.lua");
        }
    }

    Map<String, String> changes() {
        return changes;
    }

    void addNotices(TraceSink sink) {
        if (cudaIsTaken) {
            sink.notice(
                    Row.NULL,
                    "cuda_injection_taken",
                    "CUDA work was not recorded: CUDA_INJECTION64_PATH already names another profiler, and CUDA takes"
                            + " only one. Run Warpline outside that profiler, or unset the variable.");
        }
    }

    private static String agentOptions(RecordOptions options, long launcherPid) {
        long start = System.nanoTime() + options.delayNs;
        return " capture_limit=" + options.captureLimitBytes
                + " start_time=" + (options.delayNs > 0 ? start : 0)
                + " stop_time=" + (options.durationNs > 0 ? start + options.durationNs : 0)
                + " wait_for_profiler_start=" + bit(!options.profileFromStart)
                + " sample_period=" + (options.sampleRate > 0 ? 1_000_000_000 / options.sampleRate : 0)
                + " stacks=" + bit(options.stacks)
                + " native_stacks=" + bit(options.nativeStacks)
                + " all_calls=" + bit(options.allCalls)
                + " serial_kernels=" + bit(options.serialKernels)
                + " unified_memory=" + bit(options.unifiedMemory)
                + " layers=" + bit(options.layers)
                + " tensors=" + tensors(options)
                + " operators=" + bit(options.operators && options.stacks)
                // A watched operator takes another way through PyTorch, so its native stack is no signature.
                + " exact_shapes=" + bit(options.exactShapes || options.nativeStacks)
                + " watch_steps=" + bit(options.watchesSteps())
                + " watch_launches=" + bit(options.hasTrigger(RecordOptions.STALL))
                + " windows=" + bit(options.tracesInWindows())
                + " standby=" + bit(options.restsBetweenWindows())
                + " only_child_of=" + (options.children ? 0 : launcherPid);
    }

    /** Blocks outlive windows, so they are followed all the time or not at all. */
    private static int tensors(RecordOptions options) {
        if (options.memory) {
            return Records.TENSORS_ALL;
        }
        return options.tensors && !options.tracesInWindows() ? Records.TENSORS_CHEAP : 0;
    }

    private static int bit(boolean on) {
        return on ? 1 : 0;
    }

    private void append(String name, String value) {
        String before = changes.getOrDefault(name, user.getOrDefault(name, ""));
        if (!List.of(before.split(Platform.IS_WINDOWS ? ";" : "[: ]")).contains(value)) {
            changes.put(name, before.isEmpty() ? value : before + File.pathSeparator + value);
        }
    }

    private void addOpenCl() {
        append("OPENCL_LAYERS", agent);
        if (!Platform.IS_WINDOWS) {
            append("OCL_ICD_FILENAMES", libraries + "/libwarpline-opencl.so");
        }
    }

    private void addCuda(RecordOptions options) {
        String taken = user.getOrDefault("CUDA_INJECTION64_PATH", "");
        cudaIsTaken = !taken.isEmpty() && !Platform.slashed(taken).endsWith(AGENT);
        if (cudaIsTaken) {
            return;
        }
        changes.put("CUDA_INJECTION64_PATH", agent);
        changes.put("NVTX_INJECTION64_PATH", agent);
        if (!Platform.IS_WINDOWS && !NcclPlugin.isTaken(user)) {
            changes.put(NcclPlugin.VARIABLE, agent);
        }
        if (options.cupti != null) {
            changes.put("WARPLINE_AGENT_CUPTI", Launcher.asBytes(options.cupti.toAbsolutePath()));
        }
        // Searched after the program's own copy, and before the system's library path.
        changes.put("WARPLINE_AGENT_CUPTI_FOLDERS", cuptiFolders().collect(Collectors.joining(File.pathSeparator)));
    }

    private Stream<String> cuptiFolders() {
        Stream<String> toolkits = Stream.concat(Platform.CUDA_ROOTS.stream(), Stream.of("CONDA_PREFIX"))
                .filter(user::containsKey)
                .map(user::get);
        if (Platform.IS_WINDOWS) {
            return Stream.concat(
                    toolkits.flatMap(root -> Stream.of(root + "/extras/CUPTI/lib64", root + "/Library/bin")),
                    Stream.of(user.getOrDefault("PATH", "")));
        }
        return Stream.concat(
                wheelFolders(),
                Stream.concat(toolkits, Stream.of("/usr/local/cuda"))
                        .flatMap(root -> Stream.of(root + "/lib64", root + "/lib", root + "/extras/CUPTI/lib64")));
    }

    /** Of the active environment, for a program that is not Python. A Python's hook adds its own. */
    private Stream<String> wheelFolders() {
        return Stream.of("VIRTUAL_ENV", "CONDA_PREFIX")
                .filter(user::containsKey)
                .map(name -> new File(user.get(name), "lib").listFiles((_, file) -> file.startsWith("python3")))
                .filter(Objects::nonNull)
                .flatMap(Stream::of)
                .flatMap(python -> Stream.of("cu13", "cuda_cupti")
                        .map(wheel -> python + "/site-packages/nvidia/" + wheel + "/lib"));
    }

    /** Both run whatever the user had there afterwards. */
    private void addScriptHooks() {
        String pythonPath = user.getOrDefault("PYTHONPATH", "");
        String hooks = libraries + "/hooks/python";
        if (!pythonPath.startsWith(hooks)) {
            changes.put("PYTHONPATH", pythonPath.isEmpty() ? hooks : hooks + File.pathSeparator + pythonPath);
        }
        String own = user.getOrDefault("LUA_INIT", "");
        changes.put(
                "LUA_INIT",
                "do local attach = _VERSION == 'Lua 5.1' and package.loadlib(" + luaText(agent)
                        + ", 'warpline_lua_attach') if attach then attach() end end "
                        + "pcall(function() loadfile(" + luaText(libraries + "/hooks/lua/warpline_layers.lua") + ")("
                        + luaText(agent) + ") end) "
                        + (own.startsWith("@") ? "dofile(" + luaText(own.substring(1)) + ")" : own));
    }

    private static String luaText(String bytes) {
        return bytes.chars()
                .mapToObj(
                        c -> c < ' ' || c == '\\' || c == '"' ? String.format(Locale.ROOT, "\\%03d", c) : "" + (char) c)
                .collect(Collectors.joining("", "\"", "\""));
    }
}
