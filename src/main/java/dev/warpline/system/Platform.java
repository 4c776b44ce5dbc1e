package dev.warpline.system;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.List;
import java.util.Map;

/** What differs between the systems that Warpline itself runs on. */
public final class Platform {
    public static final boolean IS_WINDOWS = System.getProperty("os.name").startsWith("Windows");
    public static final boolean IS_MAC = System.getProperty("os.name").startsWith("Mac");

    /** The variables that name a CUDA toolkit. */
    public static final List<String> CUDA_ROOTS = List.of("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT");

    private Platform() {}

    /** Without asking a name server, which can take seconds. */
    public static String hostName() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException e) {
            return System.getenv().getOrDefault("COMPUTERNAME", "localhost");
        }
    }

    /** As traces hold a path: with forward slashes, which Windows takes too. */
    public static String slashed(String path) {
        return IS_WINDOWS ? path.replace('\\', '/') : path;
    }

    public static boolean isAbsolute(String slashedPath) {
        return slashedPath.startsWith("/") || (IS_WINDOWS && slashedPath.startsWith(":/", 1));
    }

    public static Path temporaryFolder() {
        return Path.of(IS_WINDOWS ? System.getProperty("java.io.tmpdir") : "/tmp");
    }

    /** The user's TMPDIR, if that can be written to. */
    public static Path temporaryFolder(Map<String, String> environment) {
        File chosen = new File(environment.getOrDefault("TMPDIR", ""));
        return !chosen.getPath().isEmpty() && chosen.isDirectory() && chosen.canWrite()
                ? chosen.toPath().toAbsolutePath()
                : temporaryFolder();
    }

    /** On Windows it takes its parent's permissions, and each user has a folder for temporary files of their own. */
    public static Path createPrivateFolder(Path folder) throws IOException {
        return Files.createDirectory(
                folder,
                IS_WINDOWS
                        ? new FileAttribute<?>[0]
                        : new FileAttribute<?>[] {
                            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))
                        });
    }

    /** The owner of the files that this process makes. */
    public static UserPrincipal user() throws IOException {
        if (!IS_WINDOWS && !IS_MAC) {
            return Files.getOwner(Path.of("/proc/self"));
        }
        Path own = Files.createTempFile("warpline-", "");
        try {
            return Files.getOwner(own);
        } finally {
            Files.delete(own);
        }
    }

    public static Path installation() {
        return Path.of(System.getProperty("warpline.home", "."));
    }

    public static Path home(Map<String, String> environment) {
        return Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")));
    }

    /** The start of a file that may well not be there. Empty where it can't be read. */
    public static String peek(Path file, int maxBytes) {
        try (InputStream in = Files.isRegularFile(file) ? Files.newInputStream(file) : InputStream.nullInputStream()) {
            return new String(in.readNBytes(maxBytes), StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    /** The end of what a program has printed into a file since this offset. */
    public static String tail(Path file, long from, int maxBytes) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(Math.max(from, Files.size(file) - maxBytes));
            return new String(in.readNBytes(maxBytes), StandardCharsets.UTF_8);
        }
    }
}
