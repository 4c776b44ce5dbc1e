package dev.warpline.analysis.advice;

import dev.warpline.analysis.graph.Catalog;
import dev.warpline.trace.GpuApi;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The terms in which a fix is put. */
public enum Framework {
    PYTORCH,
    JAX,
    CUPY,
    TENSORFLOW,
    PYOPENCL,
    NUMBA,
    OPENCL,
    /** HIP too, whose calls are named alike. */
    CUDA;

    static @Nullable Framework ofLibrary(@Nullable String library) {
        return switch (String.valueOf(library)) {
            case "torch" -> PYTORCH;
            case "jax" -> JAX;
            case "cupy" -> CUPY;
            case "tensorflow" -> TENSORFLOW;
            case "numba" -> NUMBA;
            case "pyopencl" -> PYOPENCL;
            default -> null;
        };
    }

    /** By the libraries that the program's lines call, or else that it loaded, and failing that by its kernels' names. */
    public static Framework of(Catalog catalog) {
        return first(IntStream.range(0, catalog.sites.count())
                        .mapToObj(site -> catalog.sites.get(site).library()))
                .filter(called -> called != PYTORCH || !isJaxAlone(catalog))
                .or(() -> isJaxAlone(catalog) ? Optional.of(JAX) : first(catalog.settings.stream()))
                .orElseGet(() -> byKernels(catalog));
    }

    /** A JAX program may use PyTorch for its data. */
    private static boolean isJaxAlone(Catalog catalog) {
        return catalog.settings.contains("jax") && !catalog.types.isEmpty() && !hasKernel(catalog, "at::native");
    }

    private static Optional<Framework> first(Stream<@Nullable String> libraries) {
        return libraries.map(Framework::ofLibrary).filter(Objects::nonNull).min(Enum::compareTo);
    }

    private static boolean hasKernel(Catalog catalog, String part) {
        return catalog.types.stream().anyMatch(type -> type.name().contains(part));
    }

    private static Framework byKernels(Catalog catalog) {
        if (catalog.gpus.stream().anyMatch(gpu -> gpu.api() == GpuApi.OPENCL)) {
            return OPENCL;
        }
        if (hasKernel(catalog, "at::native")) {
            return PYTORCH;
        }
        return hasKernel(catalog, "tensorflow::") ? TENSORFLOW : CUDA;
    }

    /** Whose words serve where this one has none of its own. */
    public Framework base() {
        return this == PYOPENCL ? OPENCL : this;
    }

    /** Whether the time between two launches is mostly the framework's own dispatch. */
    public boolean dispatches() {
        return this != OPENCL && this != CUDA;
    }
}
