package dev.warpline.cli;

import dev.warpline.cli.shell.ManPage;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** For the packages, which hold what it prints. */
@Command(name = "man-page", hidden = true)
final class ManPageCommand implements Callable<Integer> {
    private final Session session;

    ManPageCommand(Session session) {
        this.session = session;
    }

    @Override
    public Integer call() {
        session.out.out().print(ManPage.of(Main.describeAll(session), Main.version()));
        return 0;
    }
}
