package dev.warpline.capture;

import dev.warpline.store.Folders;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** All that a recorder knows and has not stored yet. With it, another command can carry on where that one died. */
final class Checkpoint implements Serializable {
    private static final String FILE = "checkpoint";
    private static final ObjectInputFilter OWN_CLASSES_ONLY =
            ObjectInputFilter.Config.createFilter("dev.warpline.**;java.util.*;java.lang.*;!*");

    final Destination destination = new Destination();
    /** By the name of the capture file. */
    final Map<String, ProcessDecoder> decoders = new LinkedHashMap<>();
    /** Files that are wholly stored, and may still be on disk. */
    final Set<String> finished = new HashSet<>();

    final Retention retention = new Retention();

    int nextPart;
    boolean usedGpu;
    boolean storedProgram;

    static Checkpoint read(Path folder) throws IOException {
        if (!Files.exists(folder.resolve(FILE))) {
            return new Checkpoint();
        }
        try (ObjectInputStream in =
                new ObjectInputStream(new BufferedInputStream(Files.newInputStream(folder.resolve(FILE))))) {
            in.setObjectInputFilter(OWN_CLASSES_ONLY);
            return (Checkpoint) in.readObject();
        } catch (ClassNotFoundException | ClassCastException | ObjectStreamException e) {
            throw new IOException("it was left by another version of Warpline, which can finish it", e);
        }
    }

    void write(Path folder) throws IOException {
        Folders.replace(folder.resolve(FILE), path -> {
            try (ObjectOutputStream out =
                    new ObjectOutputStream(new BufferedOutputStream(Files.newOutputStream(path)))) {
                out.writeObject(this);
            }
        });
    }
}
