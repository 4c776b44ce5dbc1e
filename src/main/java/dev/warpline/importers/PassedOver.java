package dev.warpline.importers;

import dev.warpline.store.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** What a folder holds that no reader takes. A rank's file that is empty or packed is a loss; a README is not. */
final class PassedOver {
    private static final Pattern NO_TRACE = Pattern.compile(
            "(?i)README|LICENSE|Makefile|Thumbs\\.db|events\\.out\\.tfevents\\..*"
                    + "|.*\\.(?:md|txt|log|out|err|py|sh|ipynb|ya?ml|toml|ini|png|jpe?g|svg|pdf|html|pt|pth|safetensors|profile-empty)");

    private PassedOver() {}

    /** Those beside the files that are read. */
    static List<String> foldersBeside(Source read) throws IOException {
        return Folders.list(Objects.requireNonNull(read.path().toAbsolutePath().getParent()), "").stream()
                .filter(Files::isDirectory)
                .map(folder -> folder.getFileName() + "/")
                .filter(name -> !name.startsWith("."))
                .toList();
    }

    static void report(List<String> names, List<Source> read, TraceBuilder trace) {
        List<String> harmless = new ArrayList<>();
        for (String name : names) {
            String extension = name.substring(Math.max(0, name.lastIndexOf('.')));
            if (name.endsWith("/")
                    || (NO_TRACE.matcher(name).matches()
                            && read.stream().noneMatch(file -> file.name().endsWith(extension)))) {
                harmless.add(name);
            } else {
                trace.lose(Damage.UNREAD_FILE, name);
            }
        }
        if (!harmless.isEmpty()) {
            trace.notice(
                    "other_files",
                    "Folders, and files that are not traces, were passed over: " + harmless.getFirst()
                            + (harmless.size() > 1 ? " and " + (harmless.size() - 1) + " more." : "."));
        }
    }
}
