package dev.warpline.importers;

import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Progress;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads the files of one job on many machines, which all see those files and the target under the same names. */
@FunctionalInterface
public interface DistributedImporter {
    /** Runs every share once, or again after a failure. */
    void readAll(List<Share> shares);

    /** One file's part of an import. It gives the ids that reading all the files in turn would give. */
    record Share(String name, List<String> files, int index, int count, String target) implements Serializable {
        public void read() throws IOException {
            Path scratch = Files.createTempDirectory("warpline-import-");
            try {
                List<Source> parts = files.stream()
                        .map(file -> new Source(files.size() == 1 ? name : file, Path.of(file), scratch, Progress.NONE))
                        .toList();
                AuditedImport.write(new TraceFolder(Path.of(target)), "import-" + (10_000 + index), scratch, trace -> {
                    trace.startFile(name, index, count);
                    Formats.read(parts.getLast().following(parts.subList(0, parts.size() - 1)), trace);
                    trace.finish();
                });
            } finally {
                Folders.delete(scratch);
            }
        }
    }
}
