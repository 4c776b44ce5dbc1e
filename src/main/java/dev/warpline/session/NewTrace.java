package dev.warpline.session;

import dev.warpline.store.Folders;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** Makes a trace out of others. It appears whole or not at all, and never takes the place of anything but a trace. */
final class NewTrace {
    private NewTrace() {}

    /** Fills an empty trace. */
    @FunctionalInterface
    interface Content {
        void writeTo(TraceFolder draft) throws IOException;
    }

    /** Where it will lie, if it may. */
    static Path placeFor(Path out, boolean overwrite, List<Path> inputs) throws IOException {
        boolean exists = Files.exists(out, LinkOption.NOFOLLOW_LINKS);
        if (exists && !TraceFolder.isTrace(out)) {
            throw new Problem(
                    out + " exists and is not a trace, so Warpline will not replace it.", "Choose another name.");
        }
        if (exists && !overwrite) {
            throw Problem.exists(out);
        }
        Path place = exists ? out.toRealPath() : out.toAbsolutePath().normalize();
        for (Path input : inputs) {
            if (Files.exists(input) && input.toAbsolutePath().normalize().startsWith(place)) {
                throw new Problem(out + " is also one of the traces to read.", "Choose another name.");
            }
        }
        return place;
    }

    static void make(Path out, boolean overwrite, List<Path> inputs, Content content) throws IOException {
        Path place = placeFor(out, overwrite, inputs);
        Path draft = place.resolveSibling("." + place.getFileName() + ".draft-" + UUID.randomUUID());
        try {
            content.writeTo(TraceFolder.create(draft));
            Folders.delete(place);
            Files.move(draft, place);
        } finally {
            Folders.delete(draft);
        }
    }
}
