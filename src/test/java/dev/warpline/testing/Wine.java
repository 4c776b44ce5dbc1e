package dev.warpline.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Warpline for Windows, installed under Wine in a folder with a space and an accent. */
public final class Wine {
    // Wine 8 lacks the calls by which Java counts processors and lists network interfaces. The first JVM leaves an
    // archive of its classes, which takes a third off each later command.
    private static final String JAVA_OPTIONS = "-XX:-PrintWarnings -Djava.security.properties=java.security"
            + " -Djava.net.preferIPv4Stack=true -XX:TieredStopAtLevel=1 -XX:+AutoCreateSharedArchive";

    public final Path home;
    private final Path classes;

    public Wine(Path folder) throws IOException {
        home = folder.resolve("Mes données");
        classes = folder.resolve("classes.jsa");
        Sandbox sandbox = new Sandbox(folder);
        sandbox.run(Path.of("packaging/windows").toAbsolutePath()).succeeded();
        sandbox.run("cp", "-r", Path.of("target/windows/warpline").toAbsolutePath(), home)
                .succeeded();
        Files.createSymbolicLink(home.resolve("runtime"), Tools.installed("windows/Library/lib/jvm"));
        // Else Wine would start and stop its own processes around every command. It fails if one is running.
        sandboxIn(folder).run("wineserver", "-p20");
        // They inherit the outputs of the first command, and would keep a pipe open.
        sandboxIn(folder).run(command("cmd", "/c", "exit")).succeeded();
    }

    public Sandbox sandboxIn(Path folder) {
        Sandbox sandbox = new Sandbox(folder);
        sandbox.write("java.security", "security.provider.1=SunMSCAPI\nsecurity.provider.2=SUN\n");
        return sandbox.with("WINEPREFIX", Tools.installed("wine"))
                .with("WINEDEBUG", "-all")
                // Wine's desktop would take time to start, and keep open the pipes of the process that started it.
                .with("WINEDLLOVERRIDES", "explorer.exe,winedbg.exe,winemenubuilder.exe=;opencl=n,b")
                .with("DISPLAY", "")
                .with("LC_ALL", "C.UTF-8")
                .with("XDG_CACHE_HOME", path(folder.resolve("cache")))
                .with("POCL_CACHE_DIR", folder.resolve("pocl"))
                .with("WARPLINE_JAVA_OPTIONS", JAVA_OPTIONS + " -XX:SharedArchiveFile=" + path(classes));
    }

    /** The command that runs warpline.exe. */
    public Object[] warpline(Object... arguments) {
        return command(home.resolve("bin/warpline.exe"), arguments);
    }

    /** Linux may put a randomised heap where Wine needs a page of its own, and Wine then exits with 1 and no word. */
    public static Object[] command(Object program, Object... arguments) {
        return Stream.concat(Stream.of("setarch", "-R", "wine", program), Stream.of(arguments))
                .toArray();
    }

    /** Under Wine 8, Python does not start with a Linux file for an output. */
    public static Object[] throughPipes(Object... command) {
        String script = "set -o pipefail; { \"$@\" 2>&1 >&3 3>&- | cat >&2; } 3>&1 | cat";
        return Stream.concat(Stream.of("bash", "-c", script, "bash"), Stream.of(command))
                .toArray();
    }

    public static String path(Path file) {
        return "Z:" + file.toAbsolutePath().toString().replace('/', '\\');
    }

    /** Wine reads DWARF up to version 4 as Windows reads a .pdb. */
    public static void compile(Sandbox sandbox, String source, Object... more) {
        Path agent = Path.of("agent").toAbsolutePath();
        List<Object> command = new ArrayList<>(List.of(
                "x86_64-w64-mingw32-gcc",
                "-O2",
                "-gdwarf-4",
                "-static",
                "-I" + agent,
                "-I" + Path.of("target/windows/include").toAbsolutePath(),
                agent.resolve("test").resolve(source)));
        command.addAll(List.of(more));
        sandbox.run(command.toArray()).succeeded();
    }
}
