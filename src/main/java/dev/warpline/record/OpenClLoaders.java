package dev.warpline.record;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Puts the system's OpenCL loader in front of one that takes no layers, such as the CUDA toolkit's. The agent's other
 * way in, through the drivers' tables, saw nothing of NVIDIA's driver 580, so it serves only where this can't be done.
 */
final class OpenClLoaders {
    private static final String LOADER = "libOpenCL.so.1";
    private static final String LIBRARY_PATH = "LD_LIBRARY_PATH";
    private static final String SORTING = "OCL_ICD_PLATFORM_SORT";
    private static final Path SYSTEMS_CACHE = Path.of("/etc/ld.so.cache");
    private static final Pattern CACHED = Pattern.compile("(?<=\0)/[^\0]{1,300}?/libOpenCL\\.so\\.1(?=\0)");

    private OpenClLoaders() {}

    /** The variables to set, if any. Links go in a new folder below {@code scratch}. */
    static Map<String, String> preferOneWithLayers(Map<String, String> user, Path scratch) throws IOException {
        // ocl-icd would not load the drivers that are named there.
        if (user.containsKey("OCL_ICD_FILENAMES") || !Files.isReadable(SYSTEMS_CACHE)) {
            return Map.of();
        }
        String libraryPath = user.getOrDefault(LIBRARY_PATH, "");
        List<String> installed = CACHED.matcher(Files.readString(SYSTEMS_CACHE, StandardCharsets.ISO_8859_1))
                .results()
                .map(MatchResult::group)
                .filter(OpenClLoaders::exists)
                .toList();
        List<String> candidates = Arrays.stream(libraryPath.split(":"))
                .map(folder -> folder + "/" + LOADER)
                .filter(OpenClLoaders::exists)
                .findFirst()
                .map(List::of)
                .orElse(installed);
        Optional<String> better =
                installed.stream().filter(OpenClLoaders::takesLayers).findFirst();
        if (better.isEmpty() || candidates.stream().allMatch(OpenClLoaders::takesLayers)) {
            return Map.of();
        }
        Path links = scratch.resolve("opencl-loader");
        Files.createDirectory(links);
        for (String name : List.of(LOADER, "libOpenCL.so")) {
            Files.createSymbolicLink(links.resolve(name), Path.of(better.get()));
        }
        // Unsorted, the platforms come in the order that the other loader gives.
        return Map.of(
                LIBRARY_PATH,
                Launcher.asBytes(links) + (libraryPath.isEmpty() ? "" : ":" + libraryPath),
                SORTING,
                user.getOrDefault(SORTING, "none"));
    }

    private static boolean exists(String file) {
        try {
            return Files.isRegularFile(Path.of(file));
        } catch (InvalidPathException e) {
            return false;
        }
    }

    private static boolean takesLayers(String loader) {
        try {
            return Files.readString(Path.of(loader), StandardCharsets.ISO_8859_1)
                    .contains("OPENCL_LAYERS");
        } catch (IOException e) {
            return false;
        }
    }
}
