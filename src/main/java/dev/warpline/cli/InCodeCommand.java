package dev.warpline.cli;

import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.SettingFlags;
import dev.warpline.record.Caller;
import dev.warpline.record.InCode;
import dev.warpline.record.settings.Assignment;
import dev.warpline.record.settings.Settings;
import dev.warpline.system.Problem;
import dev.warpline.system.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Internal: the libraries in api/ run it on their program's behalf. */
@Command(name = "in-code", hidden = true)
final class InCodeCommand implements Subcommand {

    @Parameters(index = "0")
    private Action action = Action.CONFIGURE;

    @Parameters(index = "1")
    private long pid;

    @Parameters(index = "2..*", paramLabel = "KEY=VALUE")
    private List<String> words = List.of();

    @Option(names = "--cuda-started")
    private boolean cudaHasStarted;

    @Option(names = "--name")
    private String name = "trace";

    @Option(names = "--preloaded")
    private String preloaded = "";

    private enum Action {
        CONFIGURE,
        RECORD
    }

    @Override
    public int run(Console console) throws IOException {
        Assignment.Origin origin =
                new Assignment.Origin(Words.of(action) + "()", Path.of("").toAbsolutePath());
        List<Assignment> given = new ArrayList<>();
        Path projectFile = null;
        for (String word : words) {
            String[] pair = word.split("=", 2);
            if (pair.length < 2) {
                throw new Problem(origin.place() + ": " + word + " has no value.", "Write " + word + "=VALUE.");
            } else if (pair[0].equals("config")) {
                projectFile = Path.of(pair[1]);
            } else {
                given.add(Assignment.of(pair[0], pair[1], origin));
            }
        }
        boolean hasFiles = action == Action.CONFIGURE && projectFile == null && InCode.wasLaunched(System.getenv());
        Settings.FileUse files = hasFiles ? Settings.FileUse.PRESETS_ONLY : Settings.FileUse.ALL;
        Settings settings = SettingFlags.load(new Settings.Request(given, files, projectFile), console);
        InCode call = new InCode(new Caller(pid, cudaHasStarted, preloaded), settings, given, console::note);
        switch (action) {
            case CONFIGURE -> call.configure();
            case RECORD -> call.record(name, console.progress);
        }
        return 0;
    }
}
