package dev.warpline.importers;

import dev.warpline.importers.protobuf.XSpace;
import dev.warpline.store.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A log folder of JAX or TensorFlow, which has {@code plugins/profile/TIME/HOST.xplane.pb} for each profile. */
final class ProfileLogs {
    /** Keras writes {@code logs/fit/TIME/train/plugins}. */
    private static final int MAX_DEPTH = 3;

    private static final int MAX_FOLDERS = 4096;
    private static final Pattern MADE_FROM_XPLANE = Pattern.compile(
            "(.*)\\.(?:trace\\.json(?:\\.gz)?"
                    + "|memory_profile\\.json\\.gz|(?:overview_page|input_pipeline|tensorflow_stats|kernel_stats|op_stats)\\.pb)");

    private ProfileLogs() {}

    /** The folders of the profiles below a folder, the oldest first. */
    static List<Path> profilesBelow(Path folder) throws IOException {
        List<Path> profiles = new ArrayList<>();
        Path real = folder.toRealPath();
        if (real.endsWith("plugins")) {
            profiles.addAll(foldersIn(folder.resolve("profile")));
        } else if (real.endsWith("plugins/profile")) {
            profiles.addAll(foldersIn(folder));
        }
        List<Path> level = List.of(folder);
        for (int depth = 0; depth <= MAX_DEPTH && profiles.isEmpty(); depth++) {
            List<Path> below = new ArrayList<>();
            for (Path parent : level) {
                profiles.addAll(foldersIn(parent.resolve("plugins/profile")));
                if (depth < MAX_DEPTH && below.size() < MAX_FOLDERS) {
                    below.addAll(foldersIn(parent));
                }
            }
            level = below;
        }
        profiles.sort(Comparator.comparing(Path::getFileName));
        return profiles;
    }

    /**
     * Keeps each host's latest XPlane, and drops what the profiler made from it, such as the capped JSON. The hosts of
     * one job may start in different seconds, and so have folders of their own.
     *
     * @param files the oldest first
     */
    static List<Source> latest(List<Source> files) throws IOException {
        Map<Path, Source> byHost = new LinkedHashMap<>();
        List<Source> rest = new ArrayList<>();
        for (Source file : files) {
            if (XSpace.recognises(file)) {
                // The ranks on one host may each have a log folder.
                Path host = file.path()
                        .resolveSibling("..")
                        .resolve(file.shortName())
                        .normalize();
                Source replaced = byHost.put(host, file);
                file.earlierProfiles = replaced == null ? 0 : replaced.earlierProfiles + 1;
            } else {
                rest.add(file);
            }
            file.forgetHead();
        }
        if (byHost.isEmpty()) {
            return files;
        }
        List<String> hosts = byHost.values().stream()
                .map(file -> file.shortName().replaceFirst("(?:\\.xplane)?(?:\\.pb)?(?:\\.gz)?$", ""))
                .toList();
        rest.removeIf(file -> isCompanion(file.shortName(), hosts));
        rest.addAll(0, byHost.values());
        return rest;
    }

    static void noteEarlier(List<Source> read, TraceBuilder trace) {
        int earlier = read.stream().mapToInt(file -> file.earlierProfiles).sum();
        if (earlier > 0) {
            trace.notice(
                    "earlier_profiles",
                    "Each host's latest profile was read, and not the " + earlier
                            + " earlier. To read one of those, name its folder in plugins/profile.");
        }
    }

    private static boolean isCompanion(String name, List<String> hosts) {
        Matcher made = MADE_FROM_XPLANE.matcher(name);
        return name.startsWith("events.out.tfevents.")
                || name.startsWith("perfetto_trace.json")
                || (made.matches() && hosts.contains(made.group(1)));
    }

    /** Other users' folders, and links that might lead in a circle, are not searched. */
    private static List<Path> foldersIn(Path folder) throws IOException {
        if (!Files.isDirectory(folder) || !Files.isReadable(folder)) {
            return List.of();
        }
        return Folders.list(folder, "").stream()
                .filter(path -> Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS))
                .toList();
    }
}
