package dev.warpline.counters;

import dev.warpline.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Stands in for ncu and its GPU, with the pages that the real one printed. */
public record RecordedNcu(Path folder) {
    /** A run that goes well. */
    public static final String WRITES_REPORT = "printf 'NVR\\000' > \"$report\"";

    /**
     * @param pages a folder with raw.csv, and source-N.csv for launch N
     * @param run what it does in place of running the program
     */
    public static RecordedNcu in(Path folder, Path pages, String run) throws IOException {
        RecordedNcu ncu = new RecordedNcu(Files.createTempDirectory(folder, "ncu"));
        Files.writeString(ncu.program(), """
                #!/bin/sh
                for word; do
                    case $previous in --export) report=$word;; --log-file) log=$word;; --launch-skip) launch=$word;; esac
                    previous=$word
                done
                case $* in
                *--export*) printf '%%s\\n' "$@" > '%s/arguments'; %s;;
                *--help*) echo --pipeline-boost-state;;
                *'--page raw'*) cat '%3$s/raw.csv';;
                *'--page source'*) cat '%3$s'/source-$launch.csv;;
                esac
                """.formatted(ncu.folder, run, pages));
        ncu.program().toFile().setExecutable(true);
        return ncu;
    }

    public Path program() {
        return folder.resolve("ncu");
    }

    public boolean hasRun() {
        return Files.exists(folder.resolve("arguments"));
    }

    public List<String> arguments() throws IOException {
        return Files.readAllLines(folder.resolve("arguments"));
    }

    Outcome analyze(Object... words) {
        return Outcome.of(Stream.concat(Stream.of("analyze-kernels", "--ncu", program()), Stream.of(words))
                .toArray());
    }
}
