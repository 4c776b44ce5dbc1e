package dev.warpline.cli;

import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.SettingFlags;
import dev.warpline.record.Installation;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.settings.Settings;
import dev.warpline.system.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "demo",
        description = "Profile a bundled workload: on CUDA where there is a GPU, else on OpenCL.",
        customSynopsis = "warpline demo [OPTIONS]")
final class DemoCommand implements Subcommand {

    @Mixin
    private final SettingFlags flags = SettingFlags.destination();

    @Override
    public int run(Console console) throws IOException {
        String program = Platform.IS_WINDOWS ? "warpline-demo.exe" : "warpline-demo";
        List<String> command = List.of(Installation.library(program).toString());
        // A project's settings are for the project's programs.
        Settings.Request request = new Settings.Request(flags.request().flags(), Settings.FileUse.NONE, null);
        RecordOptions options = new Settings(request, Map.of(), Path.of("")).options();
        return RecordCommand.record(console, options, command, console.out);
    }
}
