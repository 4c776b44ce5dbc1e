package dev.warpline.record.watch;

import dev.warpline.capture.Capture;
import dev.warpline.store.Folders;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The recorder's side of {@code warpline attach}. */
final class Attachments {
    private final Capture capture;
    private final Map<AttachRequest, Window> waiting = new HashMap<>();
    private final Set<AttachRequest> answered = new HashSet<>();

    Attachments(Capture capture) throws IOException {
        this.capture = capture;
        Files.createFile(capture.folder().resolve(AttachRequest.OFFER));
    }

    void poll(long nowNs, long patienceNs) throws IOException {
        List<AttachRequest> requests = AttachRequest.allIn(capture.folder());
        waiting.keySet().retainAll(requests);
        for (AttachRequest request : List.copyOf(answered)) {
            if (!requests.contains(request)) {
                answered.remove(request);
                Folders.delete(request.trace());
                Files.deleteIfExists(request.failure());
            }
        }
        for (AttachRequest request : requests) {
            if (!answered.contains(request)) {
                Window window = waiting.computeIfAbsent(request, _ -> new Window(nowNs, request.durationNs()));
                if (window.isComplete(nowNs, capture, patienceNs)) {
                    answer(request, window);
                }
            }
        }
    }

    /** 0 if none is wanted. */
    long wantedUntilNs() {
        return waiting.values().stream().mapToLong(window -> window.endNs).max().orElse(0);
    }

    private void answer(AttachRequest request, Window window) throws IOException {
        waiting.remove(request);
        answered.add(request);
        try {
            capture.saveExcerpt(request.draft(), window.startNs, false);
            Files.move(request.draft(), request.trace());
        } catch (IOException | RuntimeException e) {
            Folders.delete(request.draft());
            Files.writeString(request.failure(), e instanceof IOException io ? Problem.reason(io) : e.toString());
        }
    }
}
