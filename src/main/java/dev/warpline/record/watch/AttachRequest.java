package dev.warpline.record.watch;

import dev.warpline.store.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * How {@code warpline attach} asks a recorder for a window: by an empty file in its capture folder, which only the job's
 * user and root can enter. The name says it all, since the recorder may not be able to read a file of root's. The answer
 * appears beside it, and goes when the request does.
 */
record AttachRequest(Path file) {
    /** In the capture folder of a job that can be attached to. */
    static final String OFFER = "attachable";

    private static final String SUFFIX = ".request";

    static AttachRequest of(Path capture, long durationNs) {
        long id = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
        return new AttachRequest(capture.resolve(id + "-" + durationNs + SUFFIX));
    }

    static List<AttachRequest> allIn(Path capture) throws IOException {
        return Folders.list(capture, SUFFIX).stream()
                .map(AttachRequest::new)
                .filter(request -> request.name().matches("\\d+-\\d{1,18}"))
                .toList();
    }

    long durationNs() {
        return Long.parseLong(name().substring(name().indexOf('-') + 1));
    }

    Path draft() {
        return file.resolveSibling(name() + ".draft");
    }

    Path trace() {
        return file.resolveSibling(name() + ".warpline");
    }

    /** In place of the trace, a text that says why there is none. */
    Path failure() {
        return file.resolveSibling(name() + ".failure");
    }

    private String name() {
        return String.valueOf(file.getFileName()).replace(SUFFIX, "");
    }
}
