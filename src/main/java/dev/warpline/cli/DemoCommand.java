package dev.warpline.cli;

import dev.warpline.record.Installation;
import dev.warpline.record.RecordOptions;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "demo", description = "Profile a bundled workload: on CUDA where there is a GPU, else on OpenCL.")
final class DemoCommand implements Callable<Integer> {
    private final Session session;

    @Mixin
    private final RecordCommand.Destination destination = new RecordCommand.Destination();

    DemoCommand(Session session) {
        this.session = session;
    }

    @Override
    public Integer call() throws IOException {
        List<String> command = List.of(Installation.library("warpline-demo").toString());
        return RecordCommand.record(session, destination, new RecordOptions(), command, session.out);
    }
}
