package dev.warpline.cli;

import dev.warpline.record.PlainRun;
import dev.warpline.record.RecordOptions;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Run a program with the settings (launch-blocking and env), and record nothing.",
        customSynopsis = "warpline run [OPTIONS] [--] PROGRAM [ARGS...]",
        sortOptions = false)
final class RunCommand implements Callable<Integer> {
    private final Session session;

    @Mixin
    private final SettingFlags flags = SettingFlags.unrecorded();

    @Parameters(arity = "1..*", paramLabel = "PROGRAM", hidden = true)
    private List<String> command = List.of();

    RunCommand(Session session) {
        this.session = session;
    }

    @Override
    public Integer call() throws IOException {
        RecordOptions options = flags.load(session).options();
        session.releaseOutput();
        PlainRun.start(session.launcher(), options, command);
        // The launcher stays, and exits with the program's status.
        return 0;
    }
}
