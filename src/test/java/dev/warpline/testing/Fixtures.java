package dev.warpline.testing;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The traces recorded on a real GPU, unpacked into a folder. */
public record Fixtures(Path folder) {
    public static Fixtures unpack(Path folder) throws IOException {
        return unpack("advice/h200-driver-580.zip", folder);
    }

    public static Fixtures unpack(String archive, Path folder) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(Path.of("testdata", archive));
                Stream<Path> entries = Files.walk(zip.getPath("/"))) {
            for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                Path file = folder.resolve(entry.toString().substring(1));
                Files.createDirectories(file.getParent());
                Files.copy(entry, file);
            }
        }
        return new Fixtures(folder);
    }

    public Path path(String name) {
        return folder.resolve(name + ".warpline");
    }

    public Recorded trace(String name) {
        return Recorded.at(path(name));
    }

    /** The median time of a version's loop without Warpline. */
    public double nanoseconds(String workload, String version) throws IOException {
        double[] times = Files.readAllLines(folder.resolve(workload + ".times")).stream()
                .filter(line -> line.startsWith(version))
                .mapToDouble(line -> 1e9 * Double.parseDouble(line.substring(version.length())))
                .sorted()
                .toArray();
        return times[times.length / 2];
    }
}
