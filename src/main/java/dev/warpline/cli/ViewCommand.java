package dev.warpline.cli;

import dev.warpline.capture.Recovery;
import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.MineOption;
import dev.warpline.session.Session;
import dev.warpline.session.Traces;
import dev.warpline.store.Cache;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.view.Api;
import dev.warpline.view.Browser;
import dev.warpline.view.Editions;
import dev.warpline.view.Indexing;
import dev.warpline.view.SavedPage;
import dev.warpline.view.Server;
import dev.warpline.view.endpoints.ViewedTrace;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "view",
        description = "Show a trace in the browser, or compare two.",
        customSynopsis = "warpline view [OPTIONS] TRACE [TRACE]")
final class ViewCommand implements Subcommand {
    private static final int HIGHEST_PORT = 65_535;

    @Option(names = "--port", paramLabel = "N", description = "Listen on this port, and not on any free one.")
    private int port;

    @Option(names = "--host", paramLabel = "ADDRESS", description = "Listen on this address, and not on 127.0.0.1.")
    private String host = "127.0.0.1";

    @Option(names = "--no-browser", description = "Only print the address.")
    private boolean noBrowser;

    @Option(names = "--html", paramLabel = "FILE", description = "Write one self-contained page, and serve nothing.")
    private @Nullable Path html;

    @Mixin
    private final MineOption mine = new MineOption();

    @Parameters(arity = "1..*", paramLabel = "TRACE", description = "A trace, or another profiler's file.")
    private List<Path> paths = List.of();

    @Override
    public int run(Console console) throws IOException, InterruptedException {
        if (paths.size() > 2) {
            throw new Problem.Usage(
                    "The viewer shows one trace, or compares two.",
                    "To see the ranks of one job together, name the folder that holds them.");
        }
        if (port < 0 || port > HIGHEST_PORT) {
            throw new Problem.Usage("There is no port " + port + ".", "Choose one up to 65535, or leave --port out.");
        }
        if (html != null && Files.isRegularFile(html) && !html.toString().matches("(?i).*\\.html?")) {
            throw new Problem.Usage(
                    html + " exists, and is not named like a web page.",
                    "Write `warpline view TRACE --html FILE.html`.");
        }
        List<ViewedTrace> traces = new ArrayList<>();
        try {
            // Asked first, so that a recording which ends during the indexing is still read to its end.
            boolean follows = html == null && paths.size() == 1 && Recovery.isUnfinishedTrace(paths.getFirst());
            List<String> warnings = new ArrayList<>();
            Consumer<String> warn = warning -> {
                console.warn(warning);
                warnings.add(warning);
            };
            // The page will soon have the latest work, which they would warn of.
            Traces opener = new Traces(console.progress, follows ? _ -> {} : warn);
            for (Path path : paths) {
                traces.add(Indexing.open(
                        nameOf(path),
                        mine.applyTo(opener.open(path), warn),
                        Cache.of(System.getenv()),
                        console.progress));
            }
            if (follows) {
                try (Editions editions = new Editions(traces.getFirst(), trace -> reopen(trace, console))) {
                    serve(console, new Api(traces, warnings, editions));
                }
            } else if (html == null) {
                serve(console, new Api(traces, warnings, null));
            } else {
                SavedPage.write(new Api(traces, warnings, null), html, console.progress)
                        .forEach(console::note);
                console.tell(String.format(Locale.ROOT, "Wrote %s (%.1f MB).", html, Files.size(html) / 1e6));
            }
        } finally {
            for (ViewedTrace trace : traces) {
                trace.close();
            }
        }
        return 0;
    }

    private Session reopen(TraceFolder trace, Console console) {
        return mine.applyTo(trace.snapshot() == null ? console.traces.open(trace.path()) : new Session(trace));
    }

    /** The last part of the path, and before it as many as tell two traces apart. */
    private String nameOf(Path given) {
        Path path = given.toAbsolutePath().normalize();
        List<Path> others = paths.stream()
                .map(other -> other.toAbsolutePath().normalize())
                .filter(other -> !other.equals(path))
                .toList();
        for (int first = path.getNameCount() - 1; first >= 0; first--) {
            Path tail = path.subpath(first, path.getNameCount());
            if (others.stream().noneMatch(other -> other.endsWith(tail))) {
                return tail.toString();
            }
        }
        return path.toString();
    }

    private void serve(Console console, Api api) throws IOException, InterruptedException {
        try (Server server = new Server(api, host, port)) {
            console.out.out().println(server.url());
            console.out.out().flush();
            if (server.isLoopback()) {
                String tunnel = server.port() + ":" + URI.create(server.url()).getHost() + ":" + server.port();
                String account = System.getProperty("user.name") + "@" + Platform.hostName();
                console.tell("From another machine, first run: ssh -N -L " + tunnel + " " + account);
            } else {
                console.warn(
                        "Other machines can reach this viewer, and nothing is encrypted. Whoever sees its address can read the trace.");
            }
            console.tell("Press Ctrl-C to stop.");
            if (!noBrowser) {
                Browser.open(server.url());
            }
            new CountDownLatch(1).await();
        }
    }
}
