package dev.warpline.store;

import dev.warpline.system.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** SQL that lies beside a class, as a resource. */
public final class SqlFiles {
    private SqlFiles() {}

    /** Warpline's jar, or its folder of classes. */
    public static Path home() {
        try {
            return Path.of(SqlFiles.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The names of those in a folder beside the class. */
    public static List<String> list(Class<?> owner, String folder) {
        String path = owner.getPackageName().replace('.', '/') + "/" + folder;
        // The packages' runtime has no zip file system.
        try (ZipFile jar = Files.isDirectory(home()) ? null : new ZipFile(home().toFile())) {
            Stream<String> names = jar == null
                    ? Folders.list(home().resolve(path), ".sql").stream().map(file -> path + file.getFileName())
                    : jar.stream().map(ZipEntry::getName);
            return names.filter(name -> name.matches(path + "[^/]+[.]sql"))
                    .map(name -> name.substring(path.length(), name.lastIndexOf('.')))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String read(Class<?> owner, String name) {
        return Resources.text(owner, name + ".sql");
    }

    /** With its parameters, as {@link Sql#fill} takes them. */
    public static String read(Class<?> owner, String name, Map<String, ?> values) {
        return Sql.fill(read(owner, name), values);
    }
}
