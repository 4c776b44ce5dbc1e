package dev.warpline.doctor;

import dev.warpline.system.CommandLines;
import dev.warpline.system.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A command that has been run under a time limit.
 *
 * @param output both of its streams
 * @param failure how it went wrong; empty if it did not
 */
public record ProcessResult(String commandLine, String output, String failure, long nanoseconds) {
    private static final int MAX_OUTPUT_BYTES = 1 << 18;

    static ProcessResult run(List<String> command, Map<String, String> environment, Path folder, Duration limit) {
        String line = CommandLines.quote(command);
        long start = System.nanoTime();
        try {
            // A file, since a pipe would stay open as long as any child that the command left behind.
            Path log = Files.createTempFile(folder, "output", "");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile());
            builder.environment().clear();
            builder.environment().putAll(environment);
            String failure = await(builder.start(), limit);
            String output = Platform.peek(log, MAX_OUTPUT_BYTES);
            return new ProcessResult(line, output, failure, System.nanoTime() - start);
        } catch (IOException e) {
            return new ProcessResult(line, "", String.valueOf(e.getMessage()), System.nanoTime() - start);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String await(Process process, Duration limit) throws IOException, InterruptedException {
        process.getOutputStream().close();
        if (process.waitFor(limit.toNanos(), TimeUnit.NANOSECONDS)) {
            return process.exitValue() == 0 ? "" : "exit status " + process.exitValue();
        }
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        return "stopped at the time limit of " + limit.toMillis() / 1000.0 + " s";
    }

    public boolean succeeded() {
        return failure.isEmpty();
    }

    public boolean timedOut() {
        return failure.startsWith("stopped");
    }

    public ProcessResult failing(String why) {
        return new ProcessResult(commandLine, output, why, nanoseconds);
    }

    /** Shown with the variables that matter to it. */
    public ProcessResult after(String assignments) {
        return new ProcessResult(assignments + commandLine, output, failure, nanoseconds);
    }

    public String transcript() {
        return (output.strip() + (succeeded() ? "" : "\n(" + failure + ")")).strip();
    }

    /** Those of the probe's lines NAME=VALUE that have this name. */
    public List<String> values(String name) {
        return output.lines()
                .filter(line -> line.startsWith(name + "="))
                .map(line -> line.substring(name.length() + 1))
                .toList();
    }

    public Optional<String> value(String name) {
        return values(name).stream().findFirst();
    }

    public int number(String name, int otherwise) {
        return value(name)
                .filter(text -> text.matches("-?\\d{1,9}"))
                .map(Integer::valueOf)
                .orElse(otherwise);
    }

    /** The first group of each match. */
    public Stream<Integer> findNumbers(String pattern) {
        return Pattern.compile(pattern).matcher(output).results().map(found -> Integer.valueOf(found.group(1)));
    }

    public static Optional<String> firstGroup(String pattern, String text) {
        Matcher matcher = Pattern.compile(pattern).matcher(text);
        return matcher.find() ? Optional.of(matcher.group(1)) : Optional.empty();
    }
}
